#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hinge/selection/learner.hpp"

// The values that a search tries where the caller gives none. They stop short of large C with large
// gamma, which is the slowest corner and seldom the best; the search goes there if the scores lead.
namespace hinge::detail {

inline std::vector<double> times(double factor, std::vector<double> values) {
  for (double& value : values) value *= factor;
  return values;
}

/// The default gamma of the scaled data. A search that is stopped first tries no point, so then
/// any value does.
inline double natural_gamma(const Learner& learner, const Targets& targets, const Options& options,
                            Threads threads) {
  double gamma = 1;
  completes([&] {
    const Features scaled = prepare_features(*learner.features, targets, options, threads);
    gamma = default_gamma(scaled.x, targets.weights, threads);
  });
  return gamma;
}

/// C acts through its product with kernel values, and in regression against the targets' spread.
inline std::vector<double> default_c(const Learner& learner, const Targets& targets,
                                     const Tasks& tasks, const Options& options, Threads threads) {
  double unit = 1;
  if (targets.goal == Goal::Regression) {
    if (const Task task = tasks[0]; task.spread > 0) unit = task.spread / task.unit;
  }
  if (learner.builtin && learner.builtin->type == KernelType::Linear) {
    return times(unit * natural_gamma(learner, targets, options, threads), powers_of_two(-5, 7, 2));
  }
  return times(unit, powers_of_two(-3, targets.goal == Goal::Regression ? 5 : 7, 2));
}

/// In multiples of the default. A polynomial's values grow as its power; a sigmoid's level off.
inline std::vector<double> default_gammas(KernelType type) {
  if (type == KernelType::Polynomial) return powers_of_two(-2, 2, 2);
  return powers_of_two(-6, type == KernelType::Sigmoid ? 0 : 2, 2);
}

/// The caller's grid in ascending order, with an axis for every parameter that there is.
inline Grid with_default_axes(Grid grid, const Learner& learner, const Targets& targets,
                              const Tasks& tasks, const Options& options, Threads threads) {
  const Parameters& given = learner.given;
  if (grid.c.empty() && given.c) grid.c = default_c(learner, targets, tasks, options, threads);
  if (grid.nu.empty() && given.nu && !given.c) {
    grid.nu = {0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7};
  }
  if (grid.gamma.empty() && learner.chooses_gamma()) {
    grid.gamma = times(natural_gamma(learner, targets, options, threads),
                       default_gammas(learner.builtin->type));
  }
  for (const Axis& axis : axes) {
    std::vector<double>& values = grid.*axis.values;
    const std::optional<double>& own = given.*axis.value;
    require(values.empty() || own || (&values == &grid.gamma && learner.chooses_gamma()),
            {"the grid has values of ", axis.name, ", but neither formulation nor kernel has one"});
    if (values.empty() && own) values = {*own};
    for (const double value : values) {
      require(is_finite(value), {"the grid's ", axis.name, " must be finite, not ", value});
    }
    values = sorted_distinct(std::move(values));
  }
  for (const double degree : grid.degree) {
    require(!learner.builtin || (degree == std::trunc(degree) && std::abs(degree) < 1e9),
            {"degree must be a whole number, not ", degree});
  }
  return grid;
}

/// Takes an axis one step past the end at which the best value lies, if it does.
inline void widen(std::vector<double>& values, const std::optional<double>& best) {
  if (values.size() < 2) return;
  const double ratio = values[1] / values[0];
  if (best == values.back()) values.push_back(*best * ratio);
  if (best == values.front()) values.insert(values.begin(), *best / ratio);
}

}  // namespace hinge::detail
