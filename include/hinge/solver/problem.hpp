#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/compute/gram.hpp"

namespace hinge::detail {

/// Stands for an infinite bound, which -ffast-math would not respect.
inline constexpr double unbounded = 1e150;

struct Variable {
  Index point = 0;  ///< Its row of the kernel matrix. Variables that share one are adjacent.
  double linear = 0;
  double lower = 0;
  double upper = 0;
  int group = 0;
};

/// The variable y * alpha, for alpha from 0 to `bound`.
inline Variable signed_variable(Index point, double y, double linear, double bound, int group = 0) {
  return {point, linear, y > 0 ? 0 : -bound, y > 0 ? bound : 0, group};
}

/// The one dual QP, in the signed variables b = y * alpha that take the labels out of the matrix:
///
///   minimise b'Kb / 2 + linear'b,  lower <= b <= upper,  the sum of b over each group given.
///
/// With gradient g = Kb + linear, b is optimal when in each group no variable that can fall has a
/// greater g than one that can rise. The largest such difference is the violation.
struct Problem {
  std::vector<Variable> variables;
  int groups = 1;
  std::array<double, 2> sums{};
  const char* cure = nullptr;  ///< What would make it easier, such as "lower C".
};

/// Weights on points, those of adjacent variables on one point merged.
class PointWeights {
 public:
  void add(Index point, double weight) {
    if (weight == 0) return;
    if (points.empty() || points.back() != point) {
      points.push_back(point);
      weights.push_back(weight);
    } else if ((weights.back() += weight) == 0) {
      points.pop_back();
      weights.pop_back();
    }
  }

  operator Combination() const { return {points, weights}; }  // NOLINT(google-explicit-constructor)

  std::vector<Index> points;
  std::vector<double> weights;
};

inline PointWeights weights_of(const Problem& problem, const std::vector<double>& values) {
  PointWeights sum;
  sum.points.reserve(values.size());
  sum.weights.reserve(values.size());
  for (Index v = 0; v < std::ssize(values); ++v) sum.add(problem.variables[v].point, values[v]);
  return sum;
}

inline std::vector<Index> points_of(const Problem& problem) {
  std::vector<Index> points(problem.variables.size());
  for (std::size_t v = 0; v < points.size(); ++v) points[v] = problem.variables[v].point;
  return points;
}

inline std::vector<double> linear_terms(const Problem& problem) {
  std::vector<double> terms(problem.variables.size());
  for (std::size_t v = 0; v < terms.size(); ++v) terms[v] = problem.variables[v].linear;
  return terms;
}

inline double largest_bound(const Problem& problem) {
  double largest = 0;
  for (const Variable& variable : problem.variables) {
    largest = std::max(largest, variable.upper - variable.lower);
  }
  return largest;
}

inline double largest_kernel_value(const Gram& gram, const Problem& problem) {
  double largest = 0;
  for (const Variable& variable : problem.variables) {
    largest = std::max(largest, std::abs(gram.diagonal()[variable.point]));
  }
  return largest;
}

/// Moves values into the box and onto the equalities, disturbing as few as it can.
inline void make_feasible(const Problem& problem, std::vector<double>& values) {
  std::array<double, 2> missing = problem.sums;
  double largest = 0;
  for (Index v = 0; v < std::ssize(values); ++v) {
    const Variable& variable = problem.variables[v];
    values[v] = std::clamp(values[v], variable.lower, variable.upper);
    missing[variable.group] -= values[v];
    largest = std::max(largest, std::abs(values[v]));
  }
  const double rounding = 1e-13 * (largest + std::abs(problem.sums[0]));
  const auto worst = [&] { return std::max(std::abs(missing[0]), std::abs(missing[1])); };
  // Free variables take up the difference first, then any that is not zero, then the rest.
  for (int choice = 0; choice < 3 && worst() > rounding; ++choice) {
    for (Index v = 0; v < std::ssize(values); ++v) {
      const Variable& variable = problem.variables[v];
      double& wanted = missing[variable.group];
      const bool is_free = values[v] > variable.lower && values[v] < variable.upper;
      if (std::abs(wanted) <= rounding || (is_free ? 0 : values[v] != 0 ? 1 : 2) > choice) continue;
      const double moved = std::clamp(values[v] + wanted, variable.lower, variable.upper);
      wanted -= moved - values[v];
      values[v] = moved;
    }
  }
  require(worst() <= 1e4 * rounding, {"no point within the bounds meets the equality constraint"});
}

}  // namespace hinge::detail
