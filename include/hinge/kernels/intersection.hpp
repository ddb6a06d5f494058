#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = the sum of min(x[i], z[i]), for histograms and counts.
struct Intersection {
  using Sum = SumOfMinima;

  static auto profile(Numbers auto overlap) { return overlap; }

  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return kernel_value(*this, x, z);
  }
  template <KernelDescription D>
  operator D() const {  // NOLINT(google-explicit-constructor)
    return D::of(*this);
  }
};

}  // namespace hinge
