#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hinge/learners/formulation.hpp"

// From tasks to machines: which run side by side, and where each starts.
namespace hinge::detail {

/// A formulation's `fit`, with its type erased.
using Fit = std::function<Machine(const Task&, Solver&, const Machine* earlier)>;

template <Formulation F>
Fit fit_of(const F& formulation) {
  return [formulation](const Task& task, Solver& solver, const Machine* earlier) {
    return formulation.fit(task, solver, earlier);
  };
}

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
  return tasks.share_rows() && gram.cost(Precision::Single) > dear_cost;
}

/// Calls body(k, solver) for each task chosen[k], which must fall in size. Large tasks take turns
/// with all the threads, as do those that share a cache; the others run side by side and divide it.
inline void for_each_task(const Gram& gram, const Tasks& tasks, Indices chosen, Index cache_bytes,
                          Monitor& monitor, const std::function<void(Index, Solver&)>& body) {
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
  parallel_for(count - next, threads, [&](Index k) {
    KernelMatrix matrix(gram, cache_bytes / threads, 1);
    Solver solver(matrix, monitor);
    body(next + k, solver);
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
                                       const std::function<Fitted(Index, Solver&)>& train) {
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

/// One task's machine. A side can be empty in a fold; the machine then always takes the other.
inline Machine fit_task(const Fit& fit, const Tasks& tasks, Index t, const Task& task,
                        Solver& solver, const Machine* earlier) {
  const Sides sides = tasks.sides(t);
  const auto [positive, negative] =
      sides.positive >= 0 ? tasks.side_weights(t) : std::pair(1.0, 1.0);
  Machine machine;
  if (positive > 0 && negative > 0) {
    try {
      machine = fit(task, solver, earlier);
    } catch (NoSolution& failure) {
      if (tasks.size() > 1) failure.prefix(tasks.name(t));
      throw;
    }
  } else {
    machine.bias = (positive > 0 ? 1 : 0) - (negative > 0 ? 1 : 0);
    machine.single_precision = true;
  }
  machine.positive = sides.positive;
  machine.negative = sides.negative;
  return machine;
}

/// For each task, the warm start's machine for the same classes, or null.
inline std::vector<const Machine*> earlier_machines(const WarmStart& warm, const Tasks& tasks,
                                                    const Classes& classes) {
  std::vector<const Machine*> earlier(tasks.size());
  if (!warm.expansion) return earlier;
  std::vector<int> renumbered{-1};  // for each old class, from -1 on; classes.count() if it is gone
  for (const std::string& name : warm.classes) {
    const auto at = std::find(classes.names.begin(), classes.names.end(), name);
    renumbered.push_back(static_cast<int>(at - classes.names.begin()));
  }
  // Both lists of machines ascend by (negative, positive).
  Index t = 0;
  const auto key = [&](Index task) {
    return std::pair(tasks.sides(task).negative, tasks.sides(task).positive);
  };
  for (const Machine& machine : warm.expansion->machines()) {
    const std::pair wanted(renumbered[machine.negative + 1], renumbered[machine.positive + 1]);
    if (std::max(wanted.first, wanted.second) == classes.count()) continue;
    while (t < tasks.size() && key(t) < wanted) ++t;
    if (t < tasks.size() && key(t) == wanted) earlier[t] = &machine;
  }
  return earlier;
}

inline std::vector<Machine> fit_machines(const Fit& fit, const Gram& gram, const Targets& targets,
                                         const Tasks& tasks, const Options& options,
                                         Monitor& monitor) {
  const auto earlier = earlier_machines(options.warm_start, tasks, targets.classes);
  const auto train = [&](Index t, Solver& solver) {
    return Fitted{fit_task(fit, tasks, t, tasks[t], solver, earlier[t])};
  };
  std::vector<Machine> machines;
  for (Fitted& fitted : train_tasks(gram, tasks, options.scheduler(), monitor, train)) {
    machines.push_back(std::move(fitted.machine));
  }
  return machines;
}

}  // namespace hinge::detail
