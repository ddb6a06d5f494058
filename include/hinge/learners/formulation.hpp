#pragma once

#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/learners/tasks.hpp"
#include "hinge/solver/solver.hpp"

// What a formulation is, and the steps between a task, the dual QP and a machine that all share.
namespace hinge {

/// `check` refuses bad parameters before any training. `fit` trains one machine, perhaps starting
/// from an earlier one.
template <class F>
concept Formulation = requires(const F& formulation, const detail::Tasks& tasks,
                               const detail::Task& task, detail::Solver& solver,
                               const Machine* earlier) {
  { F::goal } -> std::convertible_to<Goal>;
  { formulation.recipe() } -> std::same_as<Recipe>;
  formulation.check(tasks);
  { formulation.fit(task, solver, earlier) } -> std::same_as<Machine>;
};

template <class F>
concept ClassifierFormulation = Formulation<F> &&(F::goal == Goal::Classification);

template <class F>
concept NoveltyFormulation = Formulation<F> &&(F::goal == Goal::Novelty);

/// One that learns from labels: classes or quantities.
template <class F>
concept SupervisedFormulation = Formulation<F> && !NoveltyFormulation<F>;

namespace detail {

inline void check_c(double c) {
  require(is_finite(c) && c > 0 && c <= max_c, {"C must be above 0 and at most 1e30, not ", c});
}

inline void check_nu(double nu) {
  require(is_finite(nu) && nu > 0 && nu <= 1, {"nu must be above 0 and at most 1, not ", nu});
}

/// An earlier machine's coefficients as the start of a problem whose bound at weight 1 is `c`. They
/// grow with the bound, so that those at it stay at it, unless none was and they need not.
inline std::vector<double> start_from(const Machine* earlier, const Problem& problem, double c) {
  std::vector<double> start(problem.variables.size());
  if (earlier == nullptr || !(earlier->c > 0)) return start;
  const bool unaffected = earlier->at_bound == 0 && problem.sums[0] == 0 && c > earlier->c;
  const double growth = unaffected ? 1 : c / earlier->c;
  std::size_t j = 0;
  for (Index v = 0; v < std::ssize(start); ++v) {
    const Variable& variable = problem.variables[v];
    while (j < earlier->rows.size() && earlier->rows[j] < variable.point) ++j;
    if (j == earlier->rows.size() || earlier->rows[j] != variable.point) continue;
    start[v] = growth * earlier->coefficients[j];
    // Rounding must not free a variable that was at its bound.
    if (std::abs(start[v]) > (1 - 1e-14) * (variable.upper - variable.lower)) start[v] *= 2;
  }
  return start;
}

/// Gives the machine w / divisor, and moves its bias to the caller's origin.
inline void keep_weights(Machine& machine, const LinearGram& gram, const std::vector<double>& w,
                         double divisor = 1) {
  gram.for_each_weight(w, [&](int column, double weight, double origin) {
    machine.weight_columns.push_back(column);
    machine.weights.push_back(weight / divisor);
    machine.bias -= weight / divisor * origin;
  });
  // A w of zero is kept too: the support vectors might not quite cancel.
  if (machine.weights.empty()) machine.weight_columns = {0}, machine.weights = {0};
}

/// The machine g(x) = (the solution's kernel expansion - level) / divisor.
inline Machine machine_from(const Problem& problem, const Solver& solver, double c, double level,
                            double divisor = 1) {
  const Solution& solution = solver.solution();
  PointWeights sum = weights_of(problem, solution.values);
  Machine machine;
  machine.rows = std::move(sum.points);
  machine.coefficients = std::move(sum.weights);
  for (double& coefficient : machine.coefficients) coefficient /= divisor;
  machine.bias = -level / divisor;
  if (const LinearGram* linear = solver.gram().as_linear()) {
    keep_weights(machine, *linear, solution.w, divisor);
  }
  machine.squared_norm = std::max(0.0, solution.quadratic) / divisor / divisor;
  machine.c = c / divisor;
  machine.at_bound = solution.at_limit;
  machine.single_precision =
      (solution.precision == Precision::Single && !solution.refined &&
       solution.report.status == Status::Converged) ||
      single_error_bound(solver.gram(), solution.values) <= solution.target / 4;
  machine.report = solution.report;
  machine.report.objective /= divisor * divisor;
  machine.report.duality_gap /= divisor * divisor;
  machine.report.violation /= divisor;
  return machine;
}

}  // namespace detail
}  // namespace hinge
