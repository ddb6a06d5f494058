#pragma once

#include <algorithm>

#include "hinge/detail/learners/nearest_points.hpp"

namespace hinge {

/// The nu-SVM: minimise |w|^2 / 2 - nu * rho + (the mean slack), with y g(x) >= rho - slack. At
/// most a share nu of the rows are margin errors, and at least that share are support vectors. The
/// model is divided by rho, which its machine keeps, and is then the C-SVM's for C = 1 / (N rho).
struct NuSvm {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Classification;

  void check(const TrainingTasks& tasks) const {
    check_nu(nu);
    double largest = 1;
    Index tightest = 0;
    for (Index t = 0; t < tasks.size(); ++t) {
      const auto [positive, negative] = tasks.side_weights(t);
      const double feasible = 2 * std::min(positive, negative) / (positive + negative);
      if (feasible > 0 && feasible < largest) largest = feasible, tightest = t;
    }
    if (nu <= largest * (1 + 1e-14)) return;
    const auto [positive, negative] = tasks.side_weights(tightest);
    throw NoSolution(join({"nu = ", nu, " is too large for ", tasks.name(tightest),
                           ": the largest feasible nu is ", 2 * std::min(positive, negative), "/",
                           positive + negative, ", about ", largest}));
  }

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    detail::NearestPoints hulls(task, solver, nu * task.total_weight / 2, true);
    if (!hulls.solve(earlier, 1)) {
      throw NoSolution(
          join({"there is no margin at nu = ", nu, ", as the classes overlap too much; raise nu"}));
    }
    Machine machine = hulls.machine();
    machine.rho = 1 / (machine.c * task.total_weight);
    return machine;
  }
};

}  // namespace hinge
