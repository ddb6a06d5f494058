#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/compute/gram.hpp"
#include "hinge/solver/options.hpp"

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
};

struct Solution {
  std::vector<double> values;
  std::vector<double> gradient;
  std::vector<double> w;           ///< The sum of b[i] x[i], if the Gram matrix is linear.
  std::array<double, 2> level{};   ///< Each group's multiplier: the gradient of its free variables.
  std::array<double, 2> lowest{};  ///< The least gradient among those that can rise.
  double quadratic = 0;            ///< b'Kb
  double target = 0;               ///< The tolerance times its unit.
  Index at_limit = 0;              ///< Variables at a bound other than zero.
  Precision precision = Precision::Double;
  Report report;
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
  for (const Variable& variable : problem.variables)
    largest = std::max(largest, variable.upper - variable.lower);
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
  // Free variables take up the difference first, then any that is not zero, then the rest.
  for (int choice = 0; choice < 3; ++choice) {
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
  const double worst = std::max(std::abs(missing[0]), std::abs(missing[1]));
  require(worst <= 1e4 * rounding, {"no point within the bounds meets the equality constraint"});
}

/// Fills in what follows from the values and the gradient.
inline void summarise(const Problem& problem, Solution& solution) {
  constexpr double none = 1e300;
  std::array<double, 2> highest{-none, -none};
  std::array<double, 2> free_count{};
  solution.lowest = {none, none};
  solution.level = {};
  solution.quadratic = 0;
  solution.at_limit = 0;
  double linear = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const auto& [point, p, lower, upper, group] = problem.variables[v];
    const double value = solution.values[v];
    const double gradient = solution.gradient[v];
    solution.lowest[group] = std::min(solution.lowest[group], value < upper ? gradient : none);
    highest[group] = std::max(highest[group], value > lower ? gradient : -none);
    if (value == 0 && (lower == 0 || upper == 0)) continue;
    const bool is_free = value > lower && value < upper;
    solution.level[group] += is_free ? gradient : 0;
    free_count[group] += is_free ? 1 : 0;
    solution.at_limit += is_free ? 0 : 1;
    solution.quadratic += value * (gradient - p);
    linear += value * p;
  }
  if (!solution.w.empty())
    solution.quadratic = dot(solution.w.data(), solution.w.data(), std::ssize(solution.w));

  Report& report = solution.report;
  report.objective = solution.quadratic / 2 + linear;
  report.violation = 0;
  for (int group = 0; group < problem.groups; ++group) {
    double& low = solution.lowest[group];
    double& high = highest[group];
    if (low == none) low = high == -none ? 0 : high;
    if (high == -none) high = low;
    report.violation = std::max(report.violation, high - low);
    solution.level[group] =
        free_count[group] > 0 ? solution.level[group] / free_count[group] : (low + high) / 2;
  }
  report.duality_gap = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const Variable& variable = problem.variables[v];
    const double slope = solution.gradient[v] - solution.level[variable.group];
    const double best = slope > 0 ? variable.lower : variable.upper;
    if (std::abs(best) < unbounded) report.duality_gap += slope * (solution.values[v] - best);
  }
}

}  // namespace hinge::detail
