#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <vector>

#include "hinge/solver/problem.hpp"

namespace hinge::detail {

/// A smaller problem with the same optimum. Variables on equal rows, with the same linear term and
/// group, enter the objective and the equalities only through their sum. So one variable stands for
/// that sum, and its bounds are the sums of theirs.
class MergedProblem {
 public:
  /// `first_copies` gives the first row that equals each row. The problem must outlive it.
  MergedProblem(const DualProblem& posed, std::span<const int> first_copies)
      : posed_(posed),
        problem_{{}, posed.groups, posed.sums, posed.cure},
        merged_as_(posed.variables.size()) {
    std::vector<Key> keys(posed.variables.size());
    for (Index v = 0; v < std::ssize(keys); ++v) {
      const DualVariable& variable = posed.variables[v];
      keys[v] = {2 * Index{first_copies[variable.point]} + variable.group, variable.linear, v};
    }
    std::ranges::sort(keys);
    std::vector<DualVariable>& merged = problem_.variables;
    for (const auto& [place, linear, v] : keys) {
      const DualVariable& variable = posed.variables[v];
      if (merged.empty() || 2 * merged.back().point + merged.back().group != place ||
          merged.back().linear != linear) {
        merged.push_back({place / 2, linear, 0, 0, variable.group});
      }
      merged.back().lower = std::max(merged.back().lower + variable.lower, -unbounded);
      merged.back().upper = std::min(merged.back().upper + variable.upper, unbounded);
      merged_as_[v] = std::ssize(merged) - 1;
    }
  }

  const DualProblem& problem() const { return problem_; }

  /// The merged values that stand for the posed problem's, once those are within their bounds.
  std::vector<double> merge(const std::vector<double>& values) const {
    std::vector<double> sums(problem_.variables.size());
    for (Index v = 0; v < std::ssize(values); ++v) sums[merged_as_[v]] += within(v, values[v]);
    return sums;
  }

  /// The posed problem's solution. Each sum fills one variable after another, which leaves the
  /// fewest support vectors.
  DualSolution split(const DualSolution& merged) const {
    DualSolution solution = merged;
    solution.values.assign(merged_as_.size(), 0);
    solution.gradient.resize(merged_as_.size());
    solution.at_limit = 0;
    std::vector<double> left = merge(solution.values);
    for (Index m = 0; m < std::ssize(left); ++m) left[m] = merged.values[m] - left[m];
    for (Index v = 0; v < std::ssize(merged_as_); ++v) {
      const Index m = merged_as_[v];
      const auto& [point, linear, lower, upper, group] = posed_.variables[v];
      // What is left over from subtracting bounds must not make a variable free.
      const double rounding = 1e-12 * std::min(std::abs(merged.values[m]), upper - lower);
      const double wanted = within(v, 0) + (std::abs(left[m]) > rounding ? left[m] : 0);
      double value = within(v, wanted);
      if (merged.values[m] == problem_.variables[m].lower || value - lower < rounding)
        value = lower;
      if (merged.values[m] == problem_.variables[m].upper || upper - value < rounding)
        value = upper;
      left[m] -= value - within(v, 0);
      solution.values[v] = value;
      solution.gradient[v] = merged.gradient[m];
      solution.at_limit += value != 0 && (value == lower || value == upper) ? 1 : 0;
    }
    return solution;
  }

 private:
  using Key = std::tuple<Index, double, Index>;  ///< The row and group, linear term and variable.

  double within(Index v, double value) const {
    return std::clamp(value, posed_.variables[v].lower, posed_.variables[v].upper);
  }

  const DualProblem& posed_;
  DualProblem problem_;
  std::vector<Index> merged_as_;
};

}  // namespace hinge::detail
