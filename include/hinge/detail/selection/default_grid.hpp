#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/learners/learner.hpp"
#include "hinge/detail/selection/grid.hpp"

// The values that a search tries where the caller lists none.
namespace hinge::detail {

/// The default gamma of the scaled data. If the call is stopped, no point is tried, so 1 will do.
inline double natural_gamma(const Learner& learner, Threads threads) {
  const std::vector<double>& weights = learner.targets.weights;
  double gamma = 1;
  completes([&] {
    gamma = default_gamma(learner.scaled(weights, threads).x, weights,
                          learner.kernel.traits.distance, threads);
  });
  return gamma;
}

/// C acts through its product with kernel values, and in regression against the targets' spread.
/// The largest values are slow and seldom best, so they are tried only if the scores lead there.
inline std::vector<double> default_c(const Learner& learner, const TrainingTasks& tasks,
                                     Threads threads) {
  const bool regresses = learner.targets.goal == Goal::Regression;
  double unit = 1;
  if (regresses) {
    if (const TrainingTask task = tasks[0]; task.spread > 0) unit = task.spread / task.unit;
  }
  // A built-in kernel with no gamma grows with the data, so C makes up for their spread.
  const BuiltinKernel& kernel = learner.kernel.description;
  if (kernel.is_listed() && !kernel.uses_gamma() && learner.kernel.traits.distance != nullptr) {
    return times(unit * natural_gamma(learner, threads), powers_of_two(-5, 7, 2));
  }
  return times(unit, powers_of_two(-3, regresses ? 5 : 7, 2));
}

/// Shares of the largest feasible nu. They crowd at the top, as classes that overlap have no margin
/// until nu passes the share of rows that lie in the overlap.
inline std::vector<double> default_nu(const Learner& learner, const TrainingTasks& tasks) {
  const bool has_ceiling = learner.formulation.recipe.method == Method::NuSvm;
  return times(has_ceiling ? largest_nu(tasks).first : 1,
               {0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95});
}

/// The caller's grid in ascending order, with an axis for every parameter that there is.
inline Grid with_default_axes(Grid grid, const Learner& learner, const TrainingTasks& tasks,
                              Threads threads) {
  const ErasedKernel& kernel = learner.kernel;
  const Parameters given = Parameters::of(learner.formulation.recipe).applied_to(kernel.parameters);
  const bool chooses_gamma = kernel.parts.empty() && kernel.traits.lacks_gamma;
  if (grid.c.empty() && given.c) grid.c = default_c(learner, tasks, threads);
  if (grid.nu.empty() && given.nu && !given.c) grid.nu = default_nu(learner, tasks);
  if (grid.gamma.empty() && chooses_gamma) {
    const auto [low, high] = kernel.traits.gamma_powers;
    grid.gamma = times(natural_gamma(learner, threads), powers_of_two(low, high, 2));
  }
  for (const Axis& axis : axes) {
    std::vector<double>& values = grid.*axis.values;
    const std::optional<double>& own = given.*axis.value;
    require(values.empty() || own || (&values == &grid.gamma && chooses_gamma),
            {"the grid has values of ", axis.name, ", but neither formulation nor kernel has one"});
    if (values.empty() && own) values = {*own};
    for (const double value : values)
      require(is_finite(value), {"the grid's ", axis.name, " must be finite, not ", value});
    values = sorted_distinct(std::move(values));
  }
  for (const double degree : grid.degree) {
    require(kernel.type() == KernelType::Custom ||
                (degree == std::trunc(degree) && std::abs(degree) < 1e9),
            {"degree must be a whole number, not ", degree});
  }
  return grid;
}

}  // namespace hinge::detail
