#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/solver/options.hpp"
#include "hinge/solver/problem.hpp"

namespace hinge::detail {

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
  bool refined = false;  ///< Whether single precision did only with a correction in double.
  Report report;
};

/// Finds one group's multiplier and violation, and adds its share of the other figures.
inline void summarise_group(const Problem& problem, int group, Solution& solution) {
  constexpr double none = 1e300;
  double low = none;
  double high = -none;
  double free_sum = 0;
  double free_count = 0;
  double quadratic = 0;
  double linear = 0;
  Index at_limit = 0;
  // Masks are multiplied in, since branches on a variable's state would be guessed wrong.
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const Variable& variable = problem.variables[v];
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

/// Fills in what follows from the values and the gradient, but for the duality gap.
inline void summarise(const Problem& problem, Solution& solution) {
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
inline double duality_gap(const Problem& problem, const Solution& solution) {
  double gap = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const Variable& variable = problem.variables[v];
    const double slope = solution.gradient[v] - solution.level[variable.group];
    const double down = variable.lower > -unbounded ? solution.values[v] - variable.lower : 0;
    const double up = variable.upper < unbounded ? solution.values[v] - variable.upper : 0;
    gap += std::max(slope * down, slope * up);
  }
  return gap;
}

}  // namespace hinge::detail
