#pragma once

#include <optional>

#include "hinge/kernels/kernel.hpp"

// Kernels as a user would write them.
namespace hinge::test {

struct RationalQuadratic {
  using Sum = SquaredDistance;
  double alpha = 1.5;
  std::optional<double> gamma = std::nullopt;

  auto profile(Numbers auto sum) const { return pow(1 + *gamma / alpha * sum, -alpha); }
};

/// exp(-|x - z|), whose slope is infinite at distance 0.
struct Exponential {
  using Sum = SquaredDistance;

  static auto profile(Numbers auto sum) { return exp(-sqrt(sum)); }
};

}  // namespace hinge::test
