#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"
#include "hinge/solver/problem.hpp"

// What follows from a problem and its variables' values.
namespace hinge::detail {

/// A weight for each of some points. Adjacent variables on one point add up to one weight.
class PointWeights {
 public:
  void add(Index point, double weight) {
    if (weight == 0) return;
    if (points.empty() || points.back() != point) {
      points.push_back(point);
      weights.push_back(weight);
      return;
    }
    weights.back() += weight;
    if (weights.back() == 0) {
      points.pop_back();
      weights.pop_back();
    }
  }

  operator WeightedPoints() const {  // NOLINT(google-explicit-constructor)
    return {points, weights};
  }

  std::vector<Index> points;
  std::vector<double> weights;
};

inline PointWeights weights_of(const DualProblem& problem, const std::vector<double>& values) {
  PointWeights sum;
  const auto count = std::ranges::count_if(values, [](double value) { return value != 0; });
  sum.points.reserve(count);
  sum.weights.reserve(count);
  for (Index v = 0; v < std::ssize(values); ++v) sum.add(problem.variables[v].point, values[v]);
  return sum;
}

inline std::vector<Index> points_of(const DualProblem& problem) {
  std::vector<Index> points(problem.variables.size());
  for (std::size_t v = 0; v < points.size(); ++v) points[v] = problem.variables[v].point;
  return points;
}

inline std::vector<double> linear_terms(const DualProblem& problem) {
  std::vector<double> terms(problem.variables.size());
  for (std::size_t v = 0; v < terms.size(); ++v) terms[v] = problem.variables[v].linear;
  return terms;
}

inline double largest_bound(const DualProblem& problem) {
  double largest = 0;
  for (const DualVariable& variable : problem.variables) {
    largest = std::max(largest, variable.upper - variable.lower);
  }
  return largest;
}

inline double largest_kernel_value(const KernelMatrix& matrix, const DualProblem& problem) {
  double largest = 0;
  for (const DualVariable& variable : problem.variables) {
    largest = std::max(largest, std::abs(matrix.diagonal()[variable.point]));
  }
  return largest;
}

/// Moves values into the box and onto the equalities, disturbing as few as it can.
inline void make_feasible(const DualProblem& problem, std::vector<double>& values) {
  std::array<double, 2> missing = problem.sums;
  double largest = 0;
  for (Index v = 0; v < std::ssize(values); ++v) {
    const DualVariable& variable = problem.variables[v];
    values[v] = std::clamp(values[v], variable.lower, variable.upper);
    missing[variable.group] -= values[v];
    largest = std::max(largest, std::abs(values[v]));
  }
  const double rounding = 1e-13 * (largest + std::abs(problem.sums[0]));
  const auto worst = [&] { return std::max(std::abs(missing[0]), std::abs(missing[1])); };
  // Free variables take up the difference first, then any that is not zero, then the rest.
  for (int choice = 0; choice < 3 && worst() > rounding; ++choice) {
    for (Index v = 0; v < std::ssize(values); ++v) {
      const DualVariable& variable = problem.variables[v];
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

inline double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// Finds one group's multiplier and violation, and adds its share of the other figures.
inline void summarise_group(const DualProblem& problem, int group, DualSolution& solution) {
  constexpr double none = 1e300;
  double low = none;
  double high = -none;
  double free_sum = 0;
  double free_count = 0;
  double quadratic = 0;
  double linear = 0;
  Index at_limit = 0;
  // Conditions are multiplied in, since branches on them would often be mispredicted.
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const DualVariable& variable = problem.variables[v];
    if (variable.group != group) continue;
    const double value = solution.values[v];
    const double gradient = solution.gradient[v];
    const int rises = value < variable.upper ? 1 : 0;
    const int falls = value > variable.lower ? 1 : 0;
    low = std::min(low, gradient + (1 - rises) * none);
    high = std::max(high, gradient - (1 - falls) * none);
    free_sum += (rises & falls) * gradient;
    free_count += rises & falls;
    at_limit += (value != 0 ? 1 : 0) - (rises & falls);
    quadratic += value * (gradient - variable.linear);
    linear += value * variable.linear;
  }
  if (low >= none) low = high <= -none ? 0 : high;
  if (high <= -none) high = low;
  solution.lowest[group] = low;
  solution.level[group] = free_count > 0 ? free_sum / free_count : (low + high) / 2;
  solution.at_limit += at_limit;
  solution.quadratic += quadratic;
  solution.report.objective += linear;
  solution.report.violation = std::max(solution.report.violation, high - low);
}

/// Fills in all that follows from the values and the gradient, except the duality gap.
inline void summarise(const DualProblem& problem, DualSolution& solution) {
  solution.report = {};
  solution.level = {};
  solution.quadratic = 0;
  solution.at_limit = 0;
  for (int group = 0; group < problem.groups; ++group) summarise_group(problem, group, solution);
  const std::vector<double>& w = solution.w;
  if (!w.empty()) solution.quadratic = dot(w.data(), w.data(), std::ssize(w));
  solution.report.objective += solution.quadratic / 2;
}

/// What the objective's tangent could still gain if each variable went to its better bound.
inline double duality_gap(const DualProblem& problem, const DualSolution& solution) {
  double gap = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const DualVariable& variable = problem.variables[v];
    const double slope = solution.gradient[v] - solution.level[variable.group];
    const double down = variable.lower > -unbounded ? solution.values[v] - variable.lower : 0;
    const double up = variable.upper < unbounded ? solution.values[v] - variable.upper : 0;
    gap += std::max(slope * down, slope * up);
  }
  return gap;
}

}  // namespace hinge::detail
