#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "hinge/detail/compute/linear_matrix.hpp"
#include "hinge/learners/tasks.hpp"
#include "hinge/solver/solver.hpp"

// What a formulation is, and the steps from a task to the dual QP to a machine that all share.
namespace hinge {

/// A formulation poses one machine's problem. Its `fit` lists the variables of a DualProblem, calls
/// solver.solve, and hands the solution to machine_from. `earlier` is a machine to start from, or
/// null. An optional check(const TrainingTasks&) refuses bad parameters before training.
template <class F>
concept Formulation =
    std::copy_constructible<F> && requires(const F& formulation, const TrainingTask& task,
                                           DualSolver& solver, const Machine* earlier) {
      { F::goal } -> std::convertible_to<Goal>;
      { formulation.fit(task, solver, earlier) } -> std::same_as<Machine>;
    };

template <class F>
concept ClassifierFormulation = Formulation<F> && (F::goal == Goal::Classification);

template <class F>
concept NoveltyFormulation = Formulation<F> && (F::goal == Goal::Novelty);

/// One that learns from labels: classes or quantities.
template <class F>
concept SupervisedFormulation = Formulation<F> && !NoveltyFormulation<F>;

inline void check_c(double c) {
  require(detail::is_finite(c) && c > 0 && c <= max_c,
          {"C must be above 0 and at most 1e30, not ", c});
}

inline void check_nu(double nu) {
  require(detail::is_finite(nu) && nu > 0 && nu <= 1,
          {"nu must be above 0 and at most 1, not ", nu});
}

/// An earlier machine's coefficients, as the start of a problem whose bound at weight 1 is `c`.
/// They are scaled with the bound, so that those at it stay at it. If none was at it, a larger
/// bound changes nothing.
inline std::vector<double> start_from(const Machine* earlier, const DualProblem& problem,
                                      double c) {
  std::vector<double> start(problem.variables.size());
  if (earlier == nullptr || !(earlier->c > 0)) return start;
  const bool unaffected = earlier->at_bound == 0 && problem.sums[0] == 0 && c > earlier->c;
  const double growth = unaffected ? 1 : c / earlier->c;
  std::size_t j = 0;
  for (Index v = 0; v < std::ssize(start); ++v) {
    const DualVariable& variable = problem.variables[v];
    while (j < earlier->rows.size() && earlier->rows[j] < variable.point) ++j;
    if (j == earlier->rows.size() || earlier->rows[j] != variable.point) continue;
    start[v] = growth * earlier->coefficients[j];
    // Rounding must not free a variable that was at its bound.
    if (std::abs(start[v]) > (1 - 1e-14) * (variable.upper - variable.lower)) start[v] *= 2;
  }
  return start;
}

/// The machine g(x) = (the solution's kernel expansion - level) / divisor.
inline Machine machine_from(const DualProblem& problem, const DualSolver& solver, double c,
                            double level, double divisor = 1) {
  const DualSolution& solution = solver.solution();
  detail::PointWeights sum = detail::weights_of(problem, solution.values);
  Machine machine;
  machine.rows = std::move(sum.points);
  machine.coefficients = std::move(sum.weights);
  for (double& coefficient : machine.coefficients) coefficient /= divisor;
  machine.bias = -level / divisor;
  if (const auto* linear = solver.matrix().as_linear())
    detail::keep_weights(machine, *linear, solution.w, divisor);
  machine.squared_norm = std::max(0.0, solution.quadratic) / divisor / divisor;
  machine.c = c / divisor;
  machine.at_bound = solution.at_limit;
  machine.single_precision =
      (solution.arithmetic == DualSolution::Arithmetic::Single &&
       solution.report.status == Status::Converged) ||
      detail::single_error_bound(solver.matrix(), solution.values) <= solution.target / 4;
  machine.report = solution.report;
  machine.report.objective /= divisor * divisor;
  machine.report.duality_gap /= divisor * divisor;
  machine.report.violation /= divisor;
  return machine;
}

}  // namespace hinge
