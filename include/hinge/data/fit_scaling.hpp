#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hinge/data/scaling.hpp"
#include "hinge/data/statistics.hpp"

namespace hinge {

enum class Scale {
  None,
  Auto,       ///< Standardises measurements; leaves 0/1 columns and sparse text as they are.
  Standard,   ///< To mean 0 and variance 1.
  Range,      ///< To [-1, 1].
  UnitRange,  ///< To [0, 1].
  MaxAbs,     ///< Divides by the largest size, so sparse data stay sparse.
};

namespace detail {

/// A column that is constant in training cannot tell classes or targets apart, so it is dropped.
/// A novelty detector keeps it, since any other value there is news.
enum class ConstantColumns { Drop, Keep };

/// Whether a column varies by no more than rounding does, as a sum of shares that should be 1.
/// That is the last three digits of a double, of which spreadsheets keep one, or the last of a
/// float. Whole numbers are exact for as long as the type holds them all.
inline bool is_constant(const ColumnStatistics& column, bool floats) {
  const Moments& values = column.moments;
  if (!(values.deviation() > 1e-140)) return true;
  if (column.whole && values.largest_size() <= (floats ? 0x1p24 : 0x1p53)) return false;
  return values.max() - values.min() <= (floats ? 1e-6 : 1e-13) * values.largest_size();
}

/// With no spread to measure by, a change is measured in the column's own units. For huge values,
/// the unit is raised until their rounding does not show.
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

/// Many thinly filled columns are term weights, whose relative sizes carry meaning. Returns their
/// typical size, or 0 if the data are not of that kind.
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

/// Rows of weight zero play no part.
inline Scaling fit_scaling(Scale method, const Samples& x, std::span<const double> weights,
                           ConstantColumns constants = ConstantColumns::Drop, Threads threads = 1) {
  if (method == Scale::None) return {};
  const ColumnMap map = ColumnMap::of(x, threads);
  const std::vector<ColumnStatistics> columns = column_statistics(x, map, weights, threads);
  const double term_weight = method == Scale::Auto ? typical_term_weight(columns) : 0;
  std::vector<ColumnScale> scales;
  for (Index slot = 0; slot < map.size(); ++slot) {
    const ColumnStatistics& column = columns[slot];
    if (column.filled == 0) continue;
    ColumnScale scale{map.columns()[slot], 0, 0};
    if (!is_constant(column, x.from_floats())) {
      scale = scale_column(method, scale.column, column.moments);
    } else if (constants == ConstantColumns::Keep) {
      scale = scale_constant(method, scale.column, column.moments);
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
  return {std::move(scales), term_weight > 0 || constants == ConstantColumns::Keep};
}

/// Whether the scaling that a method has fitted moves the origin into the midst of the data.
inline bool centres(Scale method, const Scaling& scaling) {
  const auto moves = [](const ColumnScale& scale) {
    return scale.offset != 0 || scale.factor != 1;
  };
  if (method != Scale::Auto) return method == Scale::Standard || method == Scale::Range;
  return std::any_of(scaling.columns().begin(), scaling.columns().end(), moves);
}

}  // namespace detail
}  // namespace hinge
