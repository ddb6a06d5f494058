#pragma once

#include <algorithm>
#include <utility>

#include "hinge/detail/learners/nearest_points.hpp"

// The parts of the nu-SVM that a search for nu also needs.
namespace hinge::detail {

/// The largest nu that every task allows, and the task that sets it.
inline std::pair<double, Index> largest_nu(const TrainingTasks& tasks) {
  std::pair<double, Index> tightest{1, 0};
  for (Index t = 0; t < tasks.size(); ++t) {
    const auto [positive, negative] = tasks.side_weights(t);
    const double feasible = 2 * std::min(positive, negative) / (positive + negative);
    if (feasible > 0 && feasible < tightest.first) tightest = {feasible, t};
  }
  return tightest;
}

/// A nu-SVM's machine. See NearestPoints::give_up_beyond for `stiffest`.
inline Machine fit_nu(double nu, const TrainingTask& task, DualSolver& solver,
                      const Machine* earlier, double stiffest = unbounded) {
  NearestPoints hulls(task, solver, nu * task.total_weight / 2, true);
  hulls.give_up_beyond(stiffest);
  if (!hulls.solve(earlier, 1)) {
    throw NoSolution(
        join({"there is ", stiffest < unbounded ? "little or " : "", "no margin at nu = ", nu,
              ", as the classes overlap too much; raise nu"}));
  }
  Machine machine = hulls.machine();
  machine.rho = 1 / (machine.c * task.total_weight);
  return machine;
}

}  // namespace hinge::detail
