#pragma once

#include "hinge/learners/formulation.hpp"

namespace hinge {

/// The C-SVM: minimise |w|^2 / 2 + C * (the sum of the slacks), with y g(x) >= 1 - slack.
/// Its dual is to minimise a'Qa / 2 - (the sum of a), with 0 <= a <= C and y'a = 0.
struct SoftMargin {
  double c = 1;

  static constexpr Goal goal = Goal::Classification;

  void check(const TrainingTasks& /*tasks*/) const { check_c(c); }

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    DualProblem problem{.variables = {}, .cure = "lower C"};
    problem.variables.resize(task.size());
    for (Index k = 0; k < task.size(); ++k) {
      problem.variables[k] =
          signed_variable(task.rows[k], task.y[k], -task.y[k], c * task.weights[k]);
    }
    const DualSolution& solution = solver.solve(problem, start_from(earlier, problem, c));
    return machine_from(problem, solver, c, solution.level[0]);
  }
};

}  // namespace hinge
