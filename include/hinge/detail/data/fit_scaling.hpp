#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hinge/data/scaling.hpp"
#include "hinge/detail/data/statistics.hpp"

namespace hinge::detail {

/// What a scaling has to respect, besides its method.
struct ScalingNeeds {
  /// A column that is constant in training cannot tell classes or targets apart, so it is usually
  /// dropped. A novelty detector keeps it, since any other value there is novel.
  bool keeps_constants = false;
  bool non_negative = false;  ///< Whether the kernel takes no negative values.
};

/// Whether a column varies by no more than rounding does, as a sum of shares that should be 1.
/// That is the last three digits of a double, of which spreadsheets keep one, or the last of a
/// float. Whole numbers are exact for as long as the type holds them all.
inline bool is_constant(const ColumnStatistics& column, bool floats) {
  const Moments& values = column.moments;
  if (!(values.deviation() > 1e-140)) return true;
  if (column.whole && values.largest_size() <= (floats ? 0x1p24 : 0x1p53)) return false;
  return values.max() - values.min() <= (floats ? 1e-6 : 1e-13) * values.largest_size();
}

/// A constant column has no spread to divide by, so it keeps its own units. If its values are so
/// huge that rounding would show in those, the unit is raised.
inline ColumnScale scale_constant(Scale method, int column, const Moments& values) {
  if (method == Scale::MaxAbs) return {column, 0, 1 / std::max(values.largest_size(), 1e-140)};
  return {column, values.mean(), 1 / std::max(1.0, 1000 * (values.max() - values.min()))};
}

inline ColumnScale scale_column(Scale method, int column, const Moments& values) {
  const double range = values.max() - values.min();
  switch (method) {
    case Scale::Range:
      return {column, values.min() + range / 2, 2 / range};
    case Scale::UnitRange:
      return {column, values.min(), 1 / range};
    case Scale::MaxAbs:
      return {column, 0, 1 / values.largest_size()};
    default:
      return {column, values.mean(), 1 / values.deviation()};
  }
}

/// Data with many mostly empty columns are text, where the relative sizes of the term weights carry
/// meaning. Returns their typical size, or 0 for other data.
inline double typical_term_weight(const std::vector<ColumnStatistics>& columns) {
  std::vector<double> sizes;
  Index thin = 0;
  for (const ColumnStatistics& column : columns) {
    if (column.indicator) continue;
    sizes.push_back(column.moments.largest_size());
    thin += column.filled < 0.25 ? 1 : 0;
  }
  if (thin < 100 || 2 * thin < std::ssize(sizes)) return 0;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::nth_element(sizes.begin(), median, sizes.end());
  return *median;
}

/// A new value may lie below the training range, which this scaling maps to [0, 1].
inline bool clamps(Scale method, bool non_negative) {
  return non_negative && method == Scale::UnitRange;
}

/// Rows of weight zero play no part.
inline Scaling fit_scaling(Scale method, const Samples& x, std::span<const double> weights,
                           ScalingNeeds needs = {}, Threads threads = 1) {
  if (method == Scale::None) return {};
  require(!needs.non_negative || (method != Scale::Standard && method != Scale::Range),
          {"this kernel takes no negative values, and this scaling would make some; ",
           "use the automatic, max-abs or unit-range scaling"});
  const Scale each = method == Scale::Auto && needs.non_negative ? Scale::MaxAbs : method;
  const ColumnMap map = ColumnMap::of(x, threads);
  const std::vector<ColumnStatistics> columns = column_statistics(x, map, weights, threads);
  const double term_weight = method == Scale::Auto ? typical_term_weight(columns) : 0;
  std::vector<ColumnScale> scales;
  for (Index slot = 0; slot < map.size(); ++slot) {
    const ColumnStatistics& column = columns[slot];
    if (column.filled == 0) continue;
    ColumnScale scale{map.columns()[slot], 0, 0};
    if (!is_constant(column, x.from_floats())) {
      scale = scale_column(each, scale.column, column.moments);
    } else if (needs.keeps_constants) {
      scale = scale_constant(each, scale.column, column.moments);
    }
    if (term_weight > 0) {
      // Among terms, only a measurement large enough to drown them is brought to their size.
      if (column.filled < 0.5 || column.moments.deviation() < 100 * term_weight) continue;
      scale.factor *= term_weight;
    } else if (method == Scale::Auto && column.indicator && scale.factor != 0) {
      scale = {.column = scale.column};
    }
    scales.push_back(scale);
  }
  return {std::move(scales), term_weight > 0 || needs.keeps_constants,
          clamps(method, needs.non_negative)};
}

/// Whether the scaling that a method has fitted moves the origin into the midst of the data.
inline bool centres(Scale method, const Scaling& scaling) {
  const auto moves = [](const ColumnScale& scale) {
    return scale.offset != 0 || scale.factor != 1;
  };
  if (method != Scale::Auto) return method == Scale::Standard || method == Scale::Range;
  return std::ranges::any_of(scaling.columns(), moves);
}

}  // namespace hinge::detail
