#pragma once

#include <optional>
#include <utility>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = (gamma x.z + coef0)^degree
struct Polynomial {
  using Sum = DotProduct;
  int degree = 3;
  std::optional<double> gamma = std::nullopt;
  double coef0 = 0;

  /// Tuning tries these powers of two times the default gamma. Lower ones leave little but coef0.
  static constexpr std::pair gamma_powers{-2, 2};

  auto profile(Numbers auto product) const { return pow(*gamma * product + coef0, degree); }

  HINGE_BUILTIN_KERNEL(*this)
};

}  // namespace hinge
