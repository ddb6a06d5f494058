#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hinge/detail/data/column_map.hpp"

namespace hinge::detail {

/// Weighted moments and range of a series of values.
class Moments {
 public:
  void add(double value, double weight) {
    if (weight_ == 0) origin_ = min_ = max_ = value;
    const double offset = value - origin_;  // from a typical value, so the squares do not cancel
    weight_ += weight;
    sum_ += weight * offset;
    squares_ += weight * offset * offset;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  double weight() const { return weight_; }
  double min() const { return min_; }
  double max() const { return max_; }
  double largest_size() const { return std::max(-min_, max_); }
  double mean() const { return origin_ + sum_ / weight_; }
  double variance() const { return std::max(0.0, (squares_ - sum_ * (sum_ / weight_)) / weight_); }
  double deviation() const { return std::sqrt(variance()); }

 private:
  double weight_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double min_ = 0;
  double max_ = 0;
};

struct ColumnStatistics {
  Moments moments;
  double filled = 0;      ///< The share of rows, by weight, in which it is not zero.
  bool indicator = true;  ///< Whether every value is 0 or 1.
  bool whole = true;      ///< Whether every value is a whole number.
};

/// Calls visit(column, value, its row's weight) for each value that is not zero and has weight, and
/// returns the rows' total weight. No weights means 1 each.
template <std::invocable<Index, double, double> Visit>
double for_each_weighted(const Samples& x, std::span<const double> weights, Threads threads,
                         const Visit& visit) {
  double total = 0;
  x.for_each_row(threads, [&](Index i) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (weight == 0) return;
    total += weight;
    x.row(i).walk([&](Index column, double value) {
      if (value != 0) visit(column, value, weight);
    });
  });
  return total;
}

/// Statistics by slot. A row of weight k counts as k copies.
inline std::vector<ColumnStatistics> column_statistics(const Samples& x, const ColumnMap& map,
                                                       std::span<const double> weights,
                                                       Threads threads = 1) {
  std::vector<ColumnStatistics> columns(map.size());
  const auto add = [&](Index column, double value, double weight) {
    ColumnStatistics& statistics = columns[map.slot(column)];
    statistics.moments.add(value, weight);
    statistics.indicator &= value == 1;
    statistics.whole = statistics.whole && value == std::trunc(value);
  };
  const double total = for_each_weighted(x, weights, threads, add);
  for (ColumnStatistics& column : columns) {
    const double zeros = total - column.moments.weight();
    column.filled = column.moments.weight() / total;
    if (zeros > 0) column.moments.add(0, zeros);
  }
  return columns;
}

/// What one feature adds to the distance between two values.
using Distance = double (*)(double, double);

/// 1 / (the mean distance of the rows from their mean), or 1 if all rows are the same. For the
/// squared distance, that is 1 / (the sum of the columns' variances).
inline double default_gamma(const Samples& x, std::span<const double> weights, Distance distance,
                            Threads threads = 1) {
  const ColumnMap map = ColumnMap::of(x, threads);
  const std::vector<ColumnStatistics> columns = column_statistics(x, map, weights, threads);
  std::vector<double> means;
  double of_zeros = 0;
  for (const ColumnStatistics& column : columns) {
    of_zeros += (1 - column.filled) * distance(0, means.emplace_back(column.moments.mean()));
  }
  double of_others = 0;
  const auto add = [&](Index column, double value, double weight) {
    of_others += weight * distance(value, means[map.slot(column)]);
  };
  const double total = for_each_weighted(x, weights, threads, add);
  const double mean = of_zeros + of_others / total;
  return mean > 1e-280 ? 1 / mean : 1;
}

}  // namespace hinge::detail
