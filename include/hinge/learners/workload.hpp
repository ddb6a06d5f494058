#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "hinge/learners/tasks.hpp"
#include "hinge/solver/solver.hpp"

// How a model's tasks are shared among threads and processes.
namespace hinge::detail {

/// Roughly, how long a task takes.
inline double work_of(const Tasks& tasks, Index t) {
  const auto rows = static_cast<double>(tasks.rows_in(t));
  return rows * rows;
}

inline std::vector<Index> largest_first(const Tasks& tasks) {
  std::vector<std::pair<double, Index>> sizes;
  for (Index t = 0; t < tasks.size(); ++t) sizes.emplace_back(-work_of(tasks, t), t);
  std::sort(sizes.begin(), sizes.end());
  std::vector<Index> order;
  order.reserve(sizes.size());
  for (const auto& size : sizes) order.push_back(size.second);
  return order;
}

/// Whether one task's cached rows are worth keeping for the next.
inline bool share_cache(const Gram& gram, const Tasks& tasks) {
  return tasks.share_rows() && gram.is_dear();
}

/// Hands one task's matrix on to the next, since fresh memory for a cache can cost as much as the
/// arithmetic that fills it.
class MatrixPool {
 public:
  MatrixPool(const Gram& gram, Index bytes_each) : gram_(gram), bytes_each_(bytes_each) {}

  std::unique_ptr<KernelMatrix> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<KernelMatrix>(gram_, bytes_each_, 1);
    std::unique_ptr<KernelMatrix> matrix = std::move(idle_.back());
    idle_.pop_back();
    return matrix;
  }

  void give_back(std::unique_ptr<KernelMatrix> matrix) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(matrix));
  }

 private:
  const Gram& gram_;
  Index bytes_each_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<KernelMatrix>> idle_;
};

/// Calls body(k, solver) for each task chosen[k], which must fall in size. Large tasks take turns
/// with all the threads, as do those that share a cache; the others run side by side and divide it.
inline void for_each_task(const Gram& gram, const Tasks& tasks, Indices chosen, Index cache_bytes,
                          Monitor& monitor, FunctionRef<void(Index, Solver&)> body) {
  const int threads = thread_count(monitor.options().threads);
  const Index count = std::ssize(chosen);
  double work_left = 0;
  for (const Index t : chosen) work_left += work_of(tasks, t);

  Index next = 0;
  {
    KernelMatrix shared(gram, cache_bytes, threads);
    for (; next < count; ++next) {
      const double work = work_of(tasks, chosen[next]);
      const bool small = work * 2 * threads < work_left || (work < 1e7 && next + 1 < count);
      if (threads > 1 && small && !share_cache(gram, tasks)) break;
      Solver solver(shared, monitor);
      body(next, solver);
      work_left -= work;
    }
  }
  MatrixPool pool(gram, cache_bytes / threads);
  parallel_for(count - next, threads, [&](Index k) {
    std::unique_ptr<KernelMatrix> matrix = pool.take();
    Solver solver(*matrix, monitor);
    body(next + k, solver);
    pool.give_back(std::move(matrix));
  });
}

/// Cuts the ordered tasks into batches. These shrink towards the end, so that processes finish
/// together, unless their tasks share a cache: then each process gets one.
inline std::vector<Indices> batches_of(const Tasks& tasks, Indices order, int processes,
                                       bool one_each) {
  double total = 0;
  for (const Index t : order) total += work_of(tasks, t);
  std::vector<Indices> batches;
  for (double left = total; !order.empty();) {
    const double wanted = (one_each ? total : std::max(left / 3, total / 128)) / processes;
    Index size = 0;
    double work = 0;
    while (size < std::ssize(order) && (work <= 0 || work < wanted || processes == 1)) {
      work += work_of(tasks, order[size++]);
    }
    batches.push_back(order.first(size));
    order = order.subspan(size);
    left -= work;
  }
  return batches;
}

/// train(t, solver) for each task, wherever the scheduler has it run.
inline std::vector<Fitted> train_tasks(const Gram& gram, const Tasks& tasks,
                                       const Scheduler& scheduler, Monitor& monitor,
                                       FunctionRef<Fitted(Index, Solver&)> train) {
  const std::vector<Index> order = largest_first(tasks);
  const std::vector<Indices> batches =
      batches_of(tasks, order, scheduler.processes(), share_cache(gram, tasks));
  const auto run = [&](Index batch) {
    const Indices chosen = batches[batch];
    JobResult result{.fitted = std::vector<Fitted>(chosen.size())};
    for_each_task(gram, tasks, chosen, monitor.options().cache_bytes(), monitor,
                  [&](Index k, Solver& solver) {
                    result.fitted[k] = train(chosen[k], solver);
                    monitor.finish_problem();
                  });
    return result;
  };
  Jobs jobs{.run = run};
  for (const Indices batch : batches) jobs.problems.push_back(std::ssize(batch));
  monitor.expect(tasks.size());
  std::vector<Fitted> fitted(tasks.size());
  auto task = order.begin();
  for (JobResult& result : scheduler.run(jobs, monitor)) {
    for (Fitted& each : result.fitted) fitted[*task++] = std::move(each);
  }
  return fitted;
}

}  // namespace hinge::detail
