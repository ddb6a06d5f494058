#pragma once

#include <optional>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = exp(-gamma * the sum of |x[i] - z[i]|)
struct Laplacian {
  using Sum = AbsoluteDistance;
  std::optional<double> gamma = std::nullopt;

  auto profile(Numbers auto distance) const { return exp(-*gamma * distance); }

  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return kernel_value(*this, x, z);
  }
  template <KernelDescription D>
  operator D() const {  // NOLINT(google-explicit-constructor)
    return D::of(*this);
  }
};

}  // namespace hinge
