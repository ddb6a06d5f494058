#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = x.z
struct Linear {
  using Sum = DotProduct;

  static auto profile(Numbers auto product) { return product; }

  HINGE_BUILTIN_KERNEL(*this)
};

}  // namespace hinge
