#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/learners/formulation.hpp"
#include "hinge/learners/workload.hpp"

// From tasks to machines: where each starts, and what it gives.
namespace hinge::detail {

/// A formulation's `fit`, with its type erased.
using Fit = std::function<Machine(const Task&, Solver&, const Machine* earlier)>;

template <Formulation F>
Fit fit_of(const F& formulation) {
  return [formulation](const Task& task, Solver& solver, const Machine* earlier) {
    return formulation.fit(task, solver, earlier);
  };
}

/// One task's machine. A side can be empty in a fold; the machine then always takes the other.
inline Machine fit_task(const Fit& fit, const Tasks& tasks, Index t, const Task& task,
                        Solver& solver, const Machine* earlier) {
  const Sides sides = tasks.sides(t);
  const auto [positive, negative] =
      sides.positive >= 0 ? tasks.side_weights(t) : std::pair(1.0, 1.0);
  Machine machine;
  if (positive > 0 && negative > 0) {
    solver.threads().check_deadline();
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
  // A class that is gone, or that the earlier model does not name, gets the number of classes.
  const auto renumbered = [&](int old) {
    if (old < 0) return old;
    if (old >= std::ssize(warm.classes)) return classes.count();
    return static_cast<int>(position_of(classes.names, warm.classes[old]));
  };
  // Both lists of machines ascend by (negative, positive).
  Index t = 0;
  const auto key = [&](Index task) {
    return std::pair(tasks.sides(task).negative, tasks.sides(task).positive);
  };
  for (const Machine& machine : warm.expansion->machines()) {
    const std::pair wanted(renumbered(machine.negative), renumbered(machine.positive));
    if (std::max(wanted.first, wanted.second) == classes.count()) continue;
    while (t < tasks.size() && key(t) < wanted) ++t;
    if (t < tasks.size() && key(t) == wanted) earlier[t] = &machine;
  }
  return earlier;
}

template <Deferred = void>
std::vector<Machine> fit_machines(const Fit& fit, const Gram& gram, const Targets& targets,
                                  const Tasks& tasks, const Options& options, Monitor& monitor) {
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
