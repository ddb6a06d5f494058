#pragma once

#include <algorithm>
#include <cmath>

#include "hinge/learners/formulation.hpp"

namespace hinge {

/// The one-class SVM: the hyperplane farthest from the origin with at most a share nu of the rows
/// on the origin's side. Its multipliers lie in [0, 1] and sum to nu N.
struct OneClass {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Novelty;

  void check(const TrainingTasks& /*tasks*/) const { check_nu(nu); }

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    // The origin stands for all that is novel, but centring makes it the most ordinary point.
    if (task.centred) {
      throw NoSolution(
          "with this kernel a one-class SVM separates the data from the origin, and this scaling "
          "puts the origin in their midst; use SVDD or the RBF kernel");
    }
    const double total = nu * task.total_weight;
    const DualProblem problem = problem_of(task, solver, total, 0);
    const double reach = total * detail::largest_kernel_value(solver.matrix(), problem);
    const auto measure = [&](const DualSolution& solution) {
      return unit(std::abs(solution.level[0]), reach);
    };
    const DualSolution& solution =
        solver.solve(problem, start_from(earlier, problem, 1), {.measure = measure});
    // |w|^2 / total is the mean of w.x over the support vectors. Within the tolerance of 0, what is
    // left of w is noise.
    if (solution.report.status == Status::Converged &&
        std::abs(solution.quadratic) / total <= solution.target &&
        std::abs(solution.level[0]) <= vanishing * reach) {
      throw NoSolution(
          join({"at nu = ", nu,
                " no hyperplane separates the data from the origin, which they surround; ",
                "use SVDD or the RBF kernel"}));
    }
    Machine machine = machine_from(problem, solver, 1, enclosing_level(solution));
    machine.rho = -machine.bias;
    return machine;
  }

 private:
  friend struct Svdd;

  /// Decision values vanish if they are below this share of the terms that make them up.
  static constexpr double vanishing = 1e-6;

  /// Multipliers from 0 to the rows' weights that sum to `total`, each with a linear term of
  /// `self_factor` times its own kernel value.
  static DualProblem problem_of(const TrainingTask& task, const DualSolver& solver, double total,
                                double self_factor) {
    DualProblem problem{{}, 1, {total, 0}};
    problem.variables.reserve(task.size());
    for (Index k = 0; k < task.size(); ++k) {
      problem.variables.push_back(
          {task.rows[k], self_factor * solver.diagonal(task.rows[k]), 0, task.weights[k]});
    }
    return problem;
  }

  /// Decision values shrink with nu, so below 1 the tolerance is relative to their size. If they
  /// vanish, it is relative to `reach`, the size of the terms that cancel.
  static double unit(double size, double reach) {
    return std::min(1.0, std::max(size, vanishing * reach));
  }

  /// Rows on the boundary are within the tolerance of it, on either side. Drawing it just outside
  /// them all leaves only rows at their bound to be rejected, so that nu bounds the share exactly.
  static double enclosing_level(const DualSolution& solution) {
    return std::min(solution.level[0], solution.lowest[0]) - solution.target / 4;
  }
};

/// Support vector data description: the smallest ball with at most a share nu of the rows outside
/// it; for nu up to 1 / N, the smallest enclosing ball. g(x) = R^2 - |x - centre|^2, and the
/// coefficients are twice the centre's.
struct Svdd {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Novelty;

  void check(const TrainingTasks& /*tasks*/) const { check_nu(nu); }

  /// With the centre at b / (2 half), a row's gradient is half * (|centre|^2 - its distance^2).
  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    const double half = nu * task.total_weight / 2;
    const DualProblem problem = OneClass::problem_of(task, solver, 2 * half, -half);
    const auto squared_radius = [&](const DualSolution& solution, double level) {
      return std::max(0.0, solution.quadratic / (4 * half * half) - level / half);
    };
    const double reach = detail::largest_kernel_value(solver.matrix(), problem);
    const auto measure = [&](const DualSolution& solution) {
      return half * OneClass::unit(squared_radius(solution, solution.level[0]), reach);
    };
    const DualSolution& solution =
        solver.solve(problem, start_from(earlier, problem, 1), {half, measure});
    const double level = OneClass::enclosing_level(solution);
    Machine machine = machine_from(problem, solver, 1, level, half);
    machine.self_weight = -1;
    machine.radius = std::sqrt(squared_radius(solution, level));
    machine.report.objective /= 2;  // to |centre|^2 - (the weighted mean of K(x, x))
    machine.report.duality_gap /= 2;
    return machine;
  }
};

}  // namespace hinge
