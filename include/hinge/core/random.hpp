#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "hinge/core/index.hpp"

namespace hinge::detail {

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
