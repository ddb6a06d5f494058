#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = the sum of min(x[i], z[i]), for histograms and counts.
struct Intersection {
  using Sum = SumOfMinima;

  static auto profile(Numbers auto overlap) { return overlap; }

  HINGE_BUILTIN_KERNEL(*this)
};

}  // namespace hinge
