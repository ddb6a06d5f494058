#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "hinge/learners/agenda.hpp"
#include "hinge/solver/solver.hpp"

// How a model's tasks are shared among threads and processes.
namespace hinge::detail {

/// Whether one task's cached rows are worth keeping for the next.
inline bool share_cache(const Gram& gram, const Tasks& tasks) {
  return tasks.share_rows() && gram.is_dear();
}

/// Hands one task's matrix on to the next, since fresh memory for a cache can cost as much as the
/// arithmetic that fills it.
class MatrixPool {
 public:
  MatrixPool(const Gram& gram, Index bytes_each, Threads thread)
      : gram_(gram), bytes_each_(bytes_each), thread_(thread) {}

  std::unique_ptr<KernelMatrix> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<KernelMatrix>(gram_, bytes_each_, thread_);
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
  Threads thread_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<KernelMatrix>> idle_;
};

/// Calls body(k, solver) for each task chosen[k], a stretch of the agenda. Large tasks take turns
/// with all the threads, as do those that share a cache; the others run side by side and divide it.
inline void for_each_task(const Gram& gram, const Agenda& agenda, Indices chosen, Index cache_bytes,
                          Monitor& monitor, FunctionRef<void(Index, Solver&)> body) {
  const int threads = thread_count(monitor.options().threads);
  const auto solve_run = [&](Indices run, KernelMatrix& matrix) {
    const std::vector<Index> rows = agenda.shared_rows(run);
    if (!rows.empty() && monitor.status() == Status::Converged) {
      const Precision precision = precision_to_try(gram, agenda.tasks().rows_in(run[0]));
      completes([&] { matrix.preload(rows, precision); });
    }
    for (const Index& task : run) {
      Solver solver(matrix, monitor);
      body(&task - chosen.data(), solver);
    }
  };

  std::vector<Indices> runs;
  for (Indices rest = chosen; !rest.empty(); rest = rest.subspan(runs.back().size())) {
    runs.push_back(agenda.first_run(rest));
  }
  const Index count = std::ssize(runs);
  Index next = 0;
  {
    KernelMatrix shared(gram, cache_bytes, monitor.threads());
    for (double work_left = agenda.work_of(chosen); next < count; ++next) {
      const double work = agenda.work_of(runs[next]);
      const bool small = work * 2 * threads < work_left || (work < 1e7 && next + 1 < count);
      if (threads > 1 && small && !share_cache(gram, agenda.tasks())) break;
      solve_run(runs[next], shared);
      work_left -= work;
    }
  }
  MatrixPool pool(gram, cache_bytes / threads, monitor.threads().with(1));
  parallel_for(count - next, threads, [&](Index k) {
    std::unique_ptr<KernelMatrix> matrix = pool.take();
    solve_run(runs[next + k], *matrix);
    pool.give_back(std::move(matrix));
  });
}

/// Cuts the agenda into batches. These shrink towards the end, so that processes finish together,
/// unless their tasks share a cache: then each process gets one.
inline std::vector<Indices> batches_of(const Agenda& agenda, int processes, bool one_each) {
  Indices rest = agenda.order();
  if (processes == 1) return {rest};
  const double total = agenda.work_of(rest);
  std::vector<Indices> batches;
  for (double left = total; !rest.empty();) {
    const double wanted = (one_each ? total : std::max(left / 3, total / 128)) / processes;
    std::size_t size = 0;
    double work = 0;
    while (size < rest.size() && (work <= 0 || work < wanted)) {
      const Indices run = agenda.first_run(rest.subspan(size));
      work += agenda.work_of(run);
      size += run.size();
    }
    batches.push_back(rest.first(size));
    rest = rest.subspan(size);
    left -= work;
  }
  return batches;
}

/// The machine of a task that a stopped call did not get to. Its decision value is 0.
inline Machine untrained(const Tasks& tasks, Index t, Status status) {
  Machine machine;
  machine.positive = tasks.sides(t).positive;
  machine.negative = tasks.sides(t).negative;
  machine.single_precision = true;
  machine.report.status = status;
  return machine;
}

inline std::vector<Machine> untrained(const Tasks& tasks, Status status) {
  std::vector<Machine> machines;
  for (Index t = 0; t < tasks.size(); ++t) machines.push_back(untrained(tasks, t, status));
  return machines;
}

/// train(t, solver) for each task, wherever the scheduler has it run.
inline std::vector<Fitted> train_tasks(const Gram& gram, const Tasks& tasks,
                                       const Scheduler& scheduler, Monitor& monitor,
                                       FunctionRef<Fitted(Index, Solver&)> train) {
  const Agenda agenda(gram, tasks);
  const std::vector<Indices> batches =
      batches_of(agenda, scheduler.processes(), share_cache(gram, tasks));
  const auto run = [&](Index batch) {
    const Indices chosen = batches[batch];
    JobResult result{.fitted = std::vector<Fitted>(chosen.size())};
    for_each_task(gram, agenda, chosen, monitor.options().cache_bytes(), monitor,
                  [&](Index k, Solver& solver) {
                    const bool trained = completes([&] {
                      solver.threads().check_deadline();
                      result.fitted[k] = train(chosen[k], solver);
                    });
                    if (!trained)
                      result.fitted[k].machine = untrained(tasks, chosen[k], monitor.status());
                    monitor.finish_problem();
                  });
    return result;
  };
  Jobs jobs{.run = run};
  for (const Indices batch : batches) jobs.problems.push_back(std::ssize(batch));
  monitor.expect(tasks.size());
  std::vector<Fitted> fitted(tasks.size());
  auto task = agenda.order().begin();
  for (JobResult& result : scheduler.run(jobs, monitor)) {
    for (Fitted& each : result.fitted) fitted[*task++] = std::move(each);
  }
  return fitted;
}

}  // namespace hinge::detail
