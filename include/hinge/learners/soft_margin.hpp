#pragma once

#include "hinge/learners/formulation.hpp"

namespace hinge {

/// The C-SVM: minimise |w|^2 / 2 + C * (the sum of the slacks), with y g(x) >= 1 - slack.
/// Its dual is to minimise a'Qa / 2 - (the sum of a), with 0 <= a <= C and y'a = 0.
struct SoftMargin {
  double c = 1;

  static constexpr Goal goal = Goal::Classification;
  Recipe recipe() const { return {.method = Method::SoftMargin, .c = c}; }
  void check(const detail::Tasks& /*tasks*/) const { detail::check_c(c); }

  Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) const {
    detail::Problem problem{.variables = {}, .cure = "lower C"};
    problem.variables.resize(task.size());
    for (Index k = 0; k < task.size(); ++k) {
      problem.variables[k] =
          detail::signed_variable(task.rows[k], task.y[k], -task.y[k], c * task.weights[k]);
    }
    const detail::Solution& solution =
        solver.solve(problem, detail::start_from(earlier, problem, c));
    return detail::machine_from(problem, solver, c, solution.level[0]);
  }
};

}  // namespace hinge
