#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/core/indices.hpp"
#include "hinge/selection/search.hpp"

// The points of a grid, and the finer and wider grids around its best point.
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

/// What grows with C. Without a C, a greater nu stands for a smaller one.
inline double freedom(const Parameters& point) { return point.c.value_or(-point.nu.value_or(0)); }

/// Whether a is the more regularised model.
inline bool simpler(const Parameters& a, const Parameters& b) {
  const auto complexity = [](const Parameters& p) {
    return std::array{p.degree.value_or(0),   freedom(p),       p.gamma.value_or(0),
                      -p.epsilon.value_or(0), p.nu.value_or(0), std::abs(p.coef0.value_or(0))};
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

/// Takes an axis that the caller did not list one step past the end at which a point lies, if it
/// does. A default nu already ends just short of its ceiling, so it grows only downwards.
inline void widen(Grid& grid, const Grid& listed, const Axis& axis, const Parameters& point) {
  std::vector<double>& values = grid.*axis.values;
  if (values.size() < 2 || !(listed.*axis.values).empty()) return;
  const double at = *(point.*axis.value);
  const double ratio = values[1] / values[0];
  if (at == values.back() && axis.values != &Grid::nu) values.push_back(at * ratio);
  if (at == values.front()) values.insert(values.begin(), at / ratio);
}

/// Epsilon matters less than C and gamma, so by default only fine grids vary it.
inline std::vector<double> epsilons_around(double epsilon) {
  return sorted_distinct(times(epsilon, {1.0 / 3, 1, 3}));
}

/// The grid with a value half way along each step.
inline Grid with_half_steps(Grid grid) {
  for (const Axis& axis : axes) {
    std::vector<double>& values = grid.*axis.values;
    for (Index k = std::ssize(values) - 1; k > 0; --k)
      values.insert(values.begin() + k, std::sqrt(values[k - 1]) * std::sqrt(values[k]));
  }
  return grid;
}

}  // namespace hinge::detail
