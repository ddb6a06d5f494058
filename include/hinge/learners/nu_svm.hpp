#pragma once

#include <algorithm>

#include "hinge/detail/learners/nu_machine.hpp"

namespace hinge {

/// The nu-SVM: minimise |w|^2 / 2 - nu * rho + (the mean slack), with y g(x) >= rho - slack. At
/// most a share nu of the rows are margin errors, and at least that share are support vectors. The
/// model is divided by rho, which its machine keeps, and is then the C-SVM's for C = 1 / (N rho).
struct NuSvm {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Classification;

  void check(const TrainingTasks& tasks) const {
    check_nu(nu);
    const auto [largest, tightest] = detail::largest_nu(tasks);
    if (nu <= largest * (1 + 1e-14)) return;
    const auto [positive, negative] = tasks.side_weights(tightest);
    throw NoSolution(join({"nu = ", nu, " is too large for ", tasks.name(tightest),
                           ": the largest feasible nu is ", 2 * std::min(positive, negative), "/",
                           positive + negative, ", about ", largest}));
  }

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    return detail::fit_nu(nu, task, solver, earlier);
  }
};

}  // namespace hinge
