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

/// A constant column says nothing, so every method sends it to zero.
inline ColumnScale scale_column(Scale method, int column, const Moments& values) {
  const double range = values.max() - values.min();
  if (!(values.deviation() > 1e-140)) return {column, 0, 0};
  switch (method) {
    case Scale::Range:
      return {column, values.min() + range / 2, 2 / range};
    case Scale::UnitRange:
      return {column, values.min(), 1 / range};
    case Scale::MaxAbs:
      return {column, 0, 1 / std::max(-values.min(), values.max())};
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
    sizes.push_back(std::max(-column.moments.min(), column.moments.max()));
    thin += column.filled < 0.25 ? 1 : 0;
  }
  if (thin < 100 || 2 * thin < std::ssize(sizes)) return 0;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::nth_element(sizes.begin(), median, sizes.end());
  return *median;
}

/// Rows of weight zero play no part.
inline Scaling fit_scaling(Scale method, const Samples& x, std::span<const double> weights) {
  if (method == Scale::None) return {};
  const ColumnMap map = ColumnMap::of(x);
  const std::vector<ColumnStatistics> columns = column_statistics(x, map, weights);
  const double term_weight = method == Scale::Auto ? typical_term_weight(columns) : 0;
  std::vector<ColumnScale> scales;
  for (Index slot = 0; slot < map.size(); ++slot) {
    const ColumnStatistics& column = columns[slot];
    if (column.filled == 0) continue;
    ColumnScale scale = scale_column(method, map.columns()[slot], column.moments);
    if (term_weight > 0) {
      // Among terms, only a measurement large enough to drown them is brought to their size.
      if (column.filled < 0.5 || column.moments.deviation() < 100 * term_weight) continue;
      scale.factor *= term_weight;
    } else if (method == Scale::Auto && column.indicator && scale.factor != 0) {
      scale = {.column = scale.column};
    }
    scales.push_back(scale);
  }
  return {std::move(scales), term_weight > 0};
}

}  // namespace detail
}  // namespace hinge
