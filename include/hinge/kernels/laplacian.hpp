#pragma once

#include <optional>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = exp(-gamma * the sum of |x[i] - z[i]|)
struct Laplacian {
  using Sum = AbsoluteDistance;
  std::optional<double> gamma = std::nullopt;

  auto profile(Numbers auto distance) const { return exp(-*gamma * distance); }

  HINGE_BUILTIN_KERNEL(*this)
};

}  // namespace hinge
