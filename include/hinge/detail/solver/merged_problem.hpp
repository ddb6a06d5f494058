#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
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
    // A counting sort by row leaves little for the sort by group and linear term.
    const auto row_of = [&](Index v) { return first_copies[posed.variables[v].point]; };
    const auto kind_of = [&](int v) {
      return std::tuple(posed.variables[v].group, posed.variables[v].linear, v);
    };
    std::vector<int> ends(first_copies.size() + 1);
    for (Index v = 0; v < std::ssize(merged_as_); ++v) ++ends[row_of(v) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<int> order(merged_as_.size());
    for (int v = 0; v < std::ssize(order); ++v) order[ends[row_of(v)]++] = v;

    std::vector<DualVariable>& merged = problem_.variables;
    for (Index row = 0, begin = 0; begin < std::ssize(order); begin = ends[row++]) {
      const std::span copies(order.begin() + begin, order.begin() + ends[row]);
      if (!std::ranges::is_sorted(copies, {}, kind_of)) std::ranges::sort(copies, {}, kind_of);
      for (const int v : copies) {
        const auto& [point, linear, lower, upper, group] = posed.variables[v];
        if (v == copies.front() || merged.back().group != group || merged.back().linear != linear)
          merged.push_back({row, linear, 0, 0, group});
        merged.back().lower = std::max(merged.back().lower + lower, -unbounded);
        merged.back().upper = std::min(merged.back().upper + upper, unbounded);
        merged_as_[v] = static_cast<int>(merged.size() - 1);
      }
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
  double within(Index v, double value) const {
    return std::clamp(value, posed_.variables[v].lower, posed_.variables[v].upper);
  }

  const DualProblem& posed_;
  DualProblem problem_;
  std::vector<int> merged_as_;
};

}  // namespace hinge::detail
