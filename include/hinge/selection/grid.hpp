#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/core/index.hpp"

namespace hinge {

/// A point of a grid. What the formulation and the kernel do not have is unset.
struct Parameters {
  std::optional<double> c = std::nullopt;
  std::optional<double> nu = std::nullopt;
  std::optional<double> epsilon = std::nullopt;
  std::optional<double> gamma = std::nullopt;
  std::optional<double> coef0 = std::nullopt;
  std::optional<double> degree = std::nullopt;

  bool operator==(const Parameters&) const = default;
};

/// The values to try for each parameter, in any order.
struct Grid {
  std::vector<double> c = {};
  std::vector<double> nu = {};
  std::vector<double> epsilon = {};
  std::vector<double> gamma = {};
  std::vector<double> coef0 = {};
  std::vector<double> degree = {};
};

inline constexpr Index max_grid_points = 1'000'000;

/// 2^first, 2^(first + step), and so on as far as 2^last.
inline std::vector<double> powers_of_two(double first, double last, double step = 1) {
  const double steps = (last - first) / step + 1e-9;
  detail::require(detail::is_finite(steps) && steps >= 0 && steps < max_grid_points,
                  {"steps of ", step, " do not lead from ", first, " to ", last});
  std::vector<double> values;
  for (int k = 0; k <= steps; ++k) values.push_back(std::exp2(first + k * step));
  return values;
}

namespace detail {

struct Axis {
  const char* name;
  std::vector<double> Grid::*values;
  std::optional<double> Parameters::*value;
};

/// From the slowest to vary to the fastest: the kernel's parameters, then those of a path.
inline constexpr std::array<Axis, 6> axes{{{"degree", &Grid::degree, &Parameters::degree},
                                           {"coef0", &Grid::coef0, &Parameters::coef0},
                                           {"gamma", &Grid::gamma, &Parameters::gamma},
                                           {"epsilon", &Grid::epsilon, &Parameters::epsilon},
                                           {"nu", &Grid::nu, &Parameters::nu},
                                           {"C", &Grid::c, &Parameters::c}}};

inline bool same_kernel(const Parameters& a, const Parameters& b) {
  return a.gamma == b.gamma && a.coef0 == b.coef0 && a.degree == b.degree;
}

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
  if (grid.c.empty()) std::reverse(grid.nu.begin(), grid.nu.end());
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
  const auto at = std::find(values.begin(), values.end(), centre);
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
  const auto at = std::find(values.begin(), values.end(), *centre);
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

}  // namespace detail

/// Such as "C = 2, gamma = 0.5".
inline std::string to_string(const Parameters& point) {
  std::string text;
  for (auto axis = detail::axes.rbegin(); axis != detail::axes.rend(); ++axis) {
    const std::optional<double>& value = point.*axis->value;
    if (value) text += detail::join({text.empty() ? "" : ", ", axis->name, " = ", *value});
  }
  return text;
}

}  // namespace hinge
