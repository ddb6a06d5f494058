#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/learners/learner.hpp"
#include "hinge/selection/search.hpp"

// The points of a grid, its default axes, and the finer grids around its best point.
namespace hinge::detail {

struct Axis {
  const char* name;
  std::vector<double> Grid::* values;
  std::optional<double> Parameters::* value;
};

/// From the slowest to vary to the fastest: the kernel's parameters, then those of a path.
inline constexpr std::array<Axis, 6> axes{{{"degree", &Grid::degree, &Parameters::degree},
                                           {"coef0", &Grid::coef0, &Parameters::coef0},
                                           {"gamma", &Grid::gamma, &Parameters::gamma},
                                           {"epsilon", &Grid::epsilon, &Parameters::epsilon},
                                           {"nu", &Grid::nu, &Parameters::nu},
                                           {"C", &Grid::c, &Parameters::c}}};

/// Whether a is the more regularised model. Without a C, a greater nu stands for a smaller C.
inline bool simpler(const Parameters& a, const Parameters& b) {
  const auto complexity = [](const Parameters& p) {
    return std::array{p.degree.value_or(0), p.c.value_or(-p.nu.value_or(0)),
                      p.gamma.value_or(0),  -p.epsilon.value_or(0),
                      p.nu.value_or(0),     std::abs(p.coef0.value_or(0))};
  };
  return complexity(a) < complexity(b);
}

/// Every combination of a grid's ascending values. Points of one kernel lie together, in the order
/// in which each is a good start for the next: by rising C, or else by falling nu.
inline std::vector<Parameters> points_of(Grid grid) {
  if (grid.c.empty()) std::ranges::reverse(grid.nu);
  std::vector<Parameters> points(1);
  for (const Axis& axis : axes) {
    const std::vector<double>& values = grid.*axis.values;
    if (values.empty()) continue;
    require(std::ssize(points) * std::ssize(values) <= max_grid_points,
            {"the grid has over the limit of ", max_grid_points, " points"});
    std::vector<Parameters> extended;
    for (Parameters point : points) {
      for (const double value : values) {
        point.*axis.value = value;
        extended.push_back(point);
      }
    }
    points = std::move(extended);
  }
  return points;
}

/// `centre`, and the values that divide the way to each of its neighbours into equal parts: equal
/// ratios, unless a value is not positive.
inline std::vector<double> around(const std::vector<double>& values, double centre, int parts) {
  const auto at = std::ranges::find(values, centre);
  const auto towards = [&](double neighbour, int step) {
    const double share = static_cast<double>(step) / parts;
    return std::min(centre, neighbour) > 0 ? centre * std::pow(neighbour / centre, share)
                                           : centre + (neighbour - centre) * share;
  };
  std::vector<double> finer;
  for (int k = parts - 1; k > 0 && at != values.begin(); --k) finer.push_back(towards(at[-1], k));
  finer.push_back(centre);
  for (int k = 1; k < parts && at + 1 != values.end(); ++k) finer.push_back(towards(at[1], k));
  return finer;
}

/// `centre` and its neighbours.
inline std::vector<double> beside(const std::vector<double>& values,
                                  const std::optional<double>& centre) {
  if (!centre) return {};
  const auto at = std::ranges::find(values, *centre);
  return {at - (at != values.begin() ? 1 : 0), at + (at + 1 != values.end() ? 2 : 1)};
}

/// The part of a grid that lies within one step of one of its points.
inline Grid neighbourhood(Grid grid, const Parameters& point) {
  for (const Axis& axis : axes) grid.*axis.values = beside(grid.*axis.values, point.*axis.value);
  return grid;
}

/// A finer grid around one of a grid's points. C (or the nu in its place) and gamma matter most.
inline Grid refined(const Grid& grid, const Parameters& best) {
  Grid fine;
  if (best.c) fine.c = around(grid.c, *best.c, 3);
  if (best.nu) fine.nu = around(grid.nu, *best.nu, best.c ? 2 : 3);
  if (best.epsilon) fine.epsilon = around(grid.epsilon, *best.epsilon, 2);
  if (best.gamma) fine.gamma = around(grid.gamma, *best.gamma, 3);
  if (best.coef0) fine.coef0 = {*best.coef0};
  if (best.degree) fine.degree = {*best.degree};
  return fine;
}

inline std::vector<double> times(double factor, std::vector<double> values) {
  for (double& value : values) value *= factor;
  return values;
}

/// Takes an axis one step past the end at which the best value lies, if it does.
inline void widen(std::vector<double>& values, const std::optional<double>& best) {
  if (values.size() < 2) return;
  const double ratio = values[1] / values[0];
  if (best == values.back()) values.push_back(*best * ratio);
  if (best == values.front()) values.insert(values.begin(), *best / ratio);
}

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

/// The caller's grid in ascending order, with an axis for every parameter that there is.
inline Grid with_default_axes(Grid grid, const Learner& learner, const TrainingTasks& tasks,
                              Threads threads) {
  const ErasedKernel& kernel = learner.kernel;
  const Parameters given = Parameters::of(learner.formulation.recipe).applied_to(kernel.parameters);
  const bool chooses_gamma = kernel.parts.empty() && kernel.traits.lacks_gamma;
  if (grid.c.empty() && given.c) grid.c = default_c(learner, tasks, threads);
  if (grid.nu.empty() && given.nu && !given.c)
    grid.nu = {0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7};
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
