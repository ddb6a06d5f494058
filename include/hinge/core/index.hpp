#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace hinge {

/// Sizes and positions, signed and 64 bits wide like Eigen's.
using Index = std::ptrdiff_t;

namespace detail {

using Indices = std::span<const Index>;

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }

constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

/// 0, 1, ..., count - 1.
inline std::vector<Index> all_indices(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

/// The values at the given positions.
template <std::copyable T>
std::vector<T> gather(const std::vector<T>& values, Indices positions) {
  std::vector<T> chosen(positions.size());
  for (Index k = 0; k < std::ssize(positions); ++k) chosen[k] = values[positions[k]];
  return chosen;
}

/// Where the value first is, or the size if it is absent.
template <std::equality_comparable T>
Index position_of(const std::vector<T>& values, const T& value) {
  return std::find(values.begin(), values.end(), value) - values.begin();
}

/// The values in ascending order, each once.
template <std::totally_ordered T>
std::vector<T> sorted_distinct(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace detail
}  // namespace hinge
