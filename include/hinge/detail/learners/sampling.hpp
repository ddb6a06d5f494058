#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hinge/core/limits.hpp"

namespace hinge::detail {

/// The weights of a sample that has a `share` of the rows of each stratum, such as a class, evenly
/// spread. Other rows get 0. A larger sample holds each smaller one, and all hold the first row of
/// each stratum. No strata means one.
///
/// A stratum keeps `least` rows if it has them. Their weights are then reduced, so that it is no
/// larger a part of the sample than of the whole.
inline std::vector<double> sample_weights(std::vector<double> weights, std::span<const int> strata,
                                          double share, double least = 0) {
  const auto stratum_of = [&](Index i) { return strata.empty() ? 0 : strata[i]; };
  std::vector<double> sizes(strata.empty() ? 1 : std::ranges::max(strata) + 1);
  for (Index i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] != 0) ++sizes[stratum_of(i)];
  }
  // Steps of the golden ratio round a circle cover it evenly, however many are taken.
  constexpr std::uint32_t golden_step = 0x9e3779b9;
  std::vector<std::uint32_t> positions(sizes.size());
  for (Index i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] == 0) continue;
    const int stratum = stratum_of(i);
    const double kept = std::clamp(least / sizes[stratum], share, 1.0);
    weights[i] *= positions[stratum] * 0x1p-32 < kept ? share / kept : 0;
    positions[stratum] += golden_step;
  }
  return weights;
}

}  // namespace hinge::detail
