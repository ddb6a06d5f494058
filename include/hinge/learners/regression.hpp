#pragma once

#include <algorithm>
#include <cmath>

#include "hinge/learners/formulation.hpp"

namespace hinge {

/// Epsilon-SVR: minimise |w|^2 / 2 + C * (the sum of the errors beyond epsilon).
struct EpsilonSvr {
  double c = 1;
  double epsilon = 0.1;

  static constexpr Goal goal = Goal::Regression;

  void check(const TrainingTasks& /*tasks*/) const {
    check_c(c);
    require_non_negative("epsilon", epsilon);
  }

  /// Dividing the targets by a unit is the same as multiplying C and epsilon by it.
  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    const double bound = c * task.unit;
    const DualProblem problem = tube_problem(task, bound, epsilon * task.unit, 1);
    const DualSolution& solution =
        solver.solve(problem, start_from(earlier, problem, bound), tube_unit(task));
    Machine machine = machine_from(problem, solver, bound, solution.level[0]);
    machine.epsilon = epsilon * task.unit;
    return machine;
  }

  /// Two variables for each row: one pulls the function up to its target, and the other down.
  static DualProblem tube_problem(const TrainingTask& task, double c, double epsilon, int groups) {
    DualProblem problem{.variables = {}, .groups = groups, .cure = "lower C"};
    problem.variables.reserve(2 * task.size());
    for (Index k = 0; k < task.size(); ++k) {
      const double bound = c * task.weights[k];
      problem.variables.push_back(signed_variable(task.rows[k], 1, epsilon - task.y[k], bound));
      problem.variables.push_back(
          signed_variable(task.rows[k], -1, -epsilon - task.y[k], bound, groups - 1));
    }
    return problem;
  }

  /// The tolerance is in the targets' units, but tighter for targets that vary by less than 1.
  static ToleranceUnit tube_unit(const TrainingTask& task) {
    return {task.spread > 0 && task.spread < task.unit ? task.spread : task.unit};
  }
};

/// Nu-SVR: epsilon is found, such that at most a share nu of the rows lie outside the tube.
struct NuSvr {
  double c = 1;
  double nu = 0.5;

  static constexpr Goal goal = Goal::Regression;

  void check(const TrainingTasks& /*tasks*/) const {
    check_c(c);
    check_nu(nu);
  }

  /// The pulls up and down each sum to C nu N / 2; their multipliers are the tube's walls.
  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    const double bound = c * task.unit;
    const double share = bound * nu * task.total_weight / 2;
    DualProblem problem = EpsilonSvr::tube_problem(task, bound, 0, 2);
    problem.sums = {share, -share};
    const auto [up, down] =
        solver.solve(problem, start_from(earlier, problem, bound), EpsilonSvr::tube_unit(task))
            .level;
    Machine machine = machine_from(problem, solver, bound, (up + down) / 2);
    machine.epsilon = std::max(0.0, (down - up) / 2);

    // If the pulls mostly cancel, the tube has no width and their differences have lost digits. The
    // same problem is then solved directly, with epsilon = 0.
    double used = 0;
    for (const double coefficient : machine.coefficients) used += std::abs(coefficient);
    if (used > share || machine.report.status != Status::Converged) return machine;
    Machine closed = EpsilonSvr{c, 0}.fit(task, solver, &machine);
    closed.report.iterations += machine.report.iterations;
    return closed;
  }
};

}  // namespace hinge
