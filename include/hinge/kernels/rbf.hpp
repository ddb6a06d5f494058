#pragma once

#include <optional>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = exp(-gamma |x - z|^2). Give gamma, or sigma for gamma = 1 / (2 sigma^2), or neither.
struct Rbf {
  using Sum = SquaredDistance;
  std::optional<double> gamma = std::nullopt;
  std::optional<double> sigma = std::nullopt;

  auto profile(Numbers auto distance) const { return exp(-*gamma * distance); }

  HINGE_BUILTIN_KERNEL(with_gamma())

 private:
  Rbf with_gamma() const {
    if (!sigma) return *this;
    require(!gamma, {"give the RBF kernel gamma or sigma, not both"});
    require_positive("sigma", *sigma);
    return {1 / (2 * *sigma * *sigma)};
  }
};

}  // namespace hinge
