#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hinge/core/limits.hpp"

namespace hinge::detail {

using Indices = std::span<const Index>;

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }

constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

/// 0, 1, ..., count - 1.
inline std::vector<Index> all_indices(Index count) {
  std::vector<Index> indices(count);
  std::ranges::iota(indices, Index{0});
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
  return std::ranges::find(values, value) - values.begin();
}

/// The values in ascending order, each once.
template <std::totally_ordered T>
std::vector<T> sorted_distinct(std::vector<T> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// SplitMix64. The standard's shuffle and distributions differ between libraries; this does not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Uniform in [0, count).
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  void shuffle(std::span<Index> items) {
    for (Index i = std::ssize(items) - 1; i > 0; --i) std::swap(items[i], items[below(i + 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace hinge::detail
