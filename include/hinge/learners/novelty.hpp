#pragma once

#include <algorithm>
#include <cmath>

#include "hinge/learners/formulation.hpp"

namespace hinge {
namespace detail {

/// Multipliers from 0 to the rows' weights that sum to `total`, each with a linear term of
/// `self_factor` times its own kernel value.
inline Problem novelty_problem(const Task& task, const Gram& gram, double total,
                               double self_factor) {
  Problem problem{{}, 1, {total, 0}};
  problem.variables.reserve(task.size());
  for (Index k = 0; k < task.size(); ++k) {
    problem.variables.push_back(
        {task.rows[k], self_factor * gram.diagonal()[task.rows[k]], 0, task.weights[k]});
  }
  return problem;
}

/// Decision values vanish if they are below this share of the terms that make them up.
inline constexpr double vanishing = 1e-6;

/// Decision values shrink with nu, so below 1 the tolerance is relative to their size; and where
/// they vanish, to `reach`, the size of the terms that cancel.
inline double novelty_unit(double size, double reach) {
  return std::min(1.0, std::max(size, vanishing * reach));
}

/// Rows on the boundary are within the tolerance of it, on either side. Drawing it just outside
/// them all leaves only rows at their bound to be rejected, so that nu bounds the share exactly.
inline double enclosing_level(const Solution& solution) {
  return std::min(solution.level[0], solution.lowest[0]) - solution.target / 4;
}

}  // namespace detail

/// The one-class SVM: the hyperplane farthest from the origin with at most a share nu of the rows
/// on the origin's side. Its multipliers lie in [0, 1] and sum to nu N.
struct OneClass {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Novelty;
  Recipe recipe() const { return {.method = Method::OneClass, .nu = nu}; }
  void check(const detail::Tasks& /*tasks*/) const { detail::check_nu(nu); }

  /// The origin stands for all that is novel. With a kernel of products x.z, centring would make
  /// that the most ordinary point of all.
  static void check_origin(KernelType kernel, bool centred) {
    if (kernel == KernelType::Rbf || !centred) return;
    throw NoSolution(
        "with this kernel a one-class SVM separates the data from the origin, and this scaling "
        "puts the origin in their midst; use SVDD or the RBF kernel");
  }

  Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) const {
    const double total = nu * task.total_weight;
    const detail::Problem problem = detail::novelty_problem(task, solver.gram(), total, 0);
    const double reach = total * detail::largest_kernel_value(solver.gram(), problem);
    const auto measure = [&](const detail::Solution& solution) {
      return detail::novelty_unit(std::abs(solution.level[0]), reach);
    };
    const detail::Solution& solution =
        solver.solve(problem, detail::start_from(earlier, problem, 1), {.measure = measure});
    // |w|^2 / total is the mean of w.x over the support vectors. Within the tolerance of 0, what is
    // left of w is noise.
    if (solution.report.status == Status::Converged &&
        std::abs(solution.quadratic) / total <= solution.target &&
        std::abs(solution.level[0]) <= detail::vanishing * reach) {
      throw NoSolution(
          detail::join({"at nu = ", nu,
                        " no hyperplane separates the data from the origin, which they surround; ",
                        "use SVDD or the RBF kernel"}));
    }
    Machine machine = detail::machine_from(problem, solver, 1, detail::enclosing_level(solution));
    machine.rho = -machine.bias;
    return machine;
  }
};

/// Support vector data description: the smallest ball with at most a share nu of the rows outside
/// it; for nu up to 1 / N, the smallest enclosing ball. g(x) = R^2 - |x - centre|^2, and the
/// coefficients are twice the centre's.
struct Svdd {
  double nu = 0.5;

  static constexpr Goal goal = Goal::Novelty;
  Recipe recipe() const { return {.method = Method::Svdd, .nu = nu}; }
  void check(const detail::Tasks& /*tasks*/) const { detail::check_nu(nu); }

  /// With the centre at b / (2 half), a row's gradient is half * (|centre|^2 - its distance^2).
  Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) const {
    const double half = nu * task.total_weight / 2;
    const detail::Problem problem = detail::novelty_problem(task, solver.gram(), 2 * half, -half);
    const auto squared_radius = [&](const detail::Solution& solution, double level) {
      return std::max(0.0, solution.quadratic / (4 * half * half) - level / half);
    };
    const double reach = detail::largest_kernel_value(solver.gram(), problem);
    const auto measure = [&](const detail::Solution& solution) {
      return half * detail::novelty_unit(squared_radius(solution, solution.level[0]), reach);
    };
    const detail::Solution& solution =
        solver.solve(problem, detail::start_from(earlier, problem, 1), {half, measure});
    const double level = detail::enclosing_level(solution);
    Machine machine = detail::machine_from(problem, solver, 1, level, half);
    machine.self_weight = -1;
    machine.radius = std::sqrt(squared_radius(solution, level));
    machine.report.objective /= 2;  // to |centre|^2 - (the weighted mean of K(x, x))
    machine.report.duality_gap /= 2;
    return machine;
  }
};

}  // namespace hinge
