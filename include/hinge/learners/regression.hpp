#pragma once

#include <algorithm>
#include <cmath>

#include "hinge/learners/formulation.hpp"

namespace hinge {
namespace detail {

/// Two variables for each row: one pulls the function up to its target, the other down.
inline Problem tube_problem(const Task& task, double c, double epsilon, int groups) {
  Problem problem{.variables = {}, .groups = groups, .cure = "lower C"};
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
inline Unit tube_unit(const Task& task) {
  return {task.spread > 0 && task.spread < task.unit ? task.spread : task.unit};
}

}  // namespace detail

/// Epsilon-SVR: minimise |w|^2 / 2 + C * (the sum of the errors beyond epsilon).
struct EpsilonSvr {
  double c = 1;
  double epsilon = 0.1;

  static constexpr Goal goal = Goal::Regression;
  Recipe recipe() const { return {.method = Method::EpsilonSvr, .c = c, .epsilon = epsilon}; }

  void check(const detail::Tasks& /*tasks*/) const {
    detail::check_c(c);
    detail::require_non_negative("epsilon", epsilon);
  }

  /// Dividing the targets by a unit is the same as multiplying C and epsilon by it.
  Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) const {
    const double bound = c * task.unit;
    const detail::Problem problem = detail::tube_problem(task, bound, epsilon * task.unit, 1);
    const detail::Solution& solution =
        solver.solve(problem, detail::start_from(earlier, problem, bound), detail::tube_unit(task));
    Machine machine = detail::machine_from(problem, solver, bound, solution.level[0]);
    machine.epsilon = epsilon * task.unit;
    return machine;
  }
};

/// Nu-SVR: epsilon is found, such that at most a share nu of the rows lie outside the tube.
struct NuSvr {
  double c = 1;
  double nu = 0.5;

  static constexpr Goal goal = Goal::Regression;
  Recipe recipe() const { return {.method = Method::NuSvr, .c = c, .nu = nu}; }

  void check(const detail::Tasks& /*tasks*/) const {
    detail::check_c(c);
    detail::check_nu(nu);
  }

  /// The pulls up and down each sum to C nu N / 2; their multipliers are the tube's walls.
  Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) const {
    const double bound = c * task.unit;
    const double share = bound * nu * task.total_weight / 2;
    detail::Problem problem = detail::tube_problem(task, bound, 0, 2);
    problem.sums = {share, -share};
    const auto [up, down] =
        solver.solve(problem, detail::start_from(earlier, problem, bound), detail::tube_unit(task))
            .level;
    Machine machine = detail::machine_from(problem, solver, bound, (up + down) / 2);
    machine.epsilon = std::max(0.0, (down - up) / 2);

    // If the pulls mostly cancel, the tube has closed and their differences have lost digits.
    double used = 0;
    for (const double coefficient : machine.coefficients) used += std::abs(coefficient);
    if (used > share || machine.report.status != Status::Converged) return machine;
    Machine closed = EpsilonSvr{c, 0}.fit(task, solver, &machine);
    closed.report.iterations += machine.report.iterations;
    return closed;
  }
};

}  // namespace hinge
