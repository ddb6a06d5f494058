#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = x.z
struct Linear {
  using Sum = DotProduct;

  static auto profile(Numbers auto product) { return product; }

  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return kernel_value(*this, x, z);
  }
  template <KernelDescription D>
  operator D() const {  // NOLINT(google-explicit-constructor)
    return D::of(*this);
  }
};

}  // namespace hinge
