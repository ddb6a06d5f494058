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

/// Calls body(t, solver) for each task. Large tasks take turns with all the threads, as do those
/// that can share cached rows; the others run side by side, largest first, and divide the cache.
inline void for_each_task(const Gram& gram, const Tasks& tasks, Monitor& monitor,
                          const std::function<void(Index, Solver&)>& body) {
  const int threads = thread_count(monitor.options().threads);
  const Index cache_bytes = monitor.options().cache_bytes();
  std::vector<std::pair<double, Index>> order;  // by falling work
  double work_left = 0;
  for (Index t = 0; t < tasks.size(); ++t) {
    const auto rows = static_cast<double>(tasks.rows_in(t));
    order.emplace_back(-rows * rows, t);
    work_left += rows * rows;
  }
  std::sort(order.begin(), order.end());

  Index next = 0;
  {
    KernelMatrix shared(gram, cache_bytes, threads);
    const bool rows_are_dear = tasks.share_rows() && gram.cost(Precision::Single) > dear_cost;
    for (; next < tasks.size(); ++next) {
      const double work = -order[next].first;
      if (threads > 1 && !rows_are_dear && work * 2 * threads < work_left) break;
      if (threads > 1 && work < 1e7 && next + 1 < tasks.size() && !rows_are_dear) break;
      Solver solver(shared, monitor);
      body(order[next].second, solver);
      work_left -= work;
    }
  }
  parallel_for(tasks.size() - next, threads, [&](Index k) {
    KernelMatrix matrix(gram, cache_bytes / threads, 1);
    Solver solver(matrix, monitor);
    body(order[next + k].second, solver);
  });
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

inline std::vector<Machine> fit_machines(const Fit& fit, const Gram& gram, const Tasks& tasks,
                                         Monitor& monitor,
                                         const std::vector<const Machine*>& earlier) {
  std::vector<Machine> machines(tasks.size());
  for_each_task(gram, tasks, monitor, [&](Index t, Solver& solver) {
    machines[t] = fit_task(fit, tasks, t, tasks[t], solver, earlier.empty() ? nullptr : earlier[t]);
    monitor.finish_problem();
  });
  return machines;
}

}  // namespace hinge::detail
