#pragma once

#include <optional>
#include <utility>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = tanh(gamma x.z + coef0)
struct Sigmoid {
  using Sum = DotProduct;
  std::optional<double> gamma = std::nullopt;
  double coef0 = 0;

  /// The dual is therefore not convex, and the optimum that training finds is a local one.
  static constexpr bool positive_semidefinite = false;
  /// Tuning tries these powers of two times the default gamma. Higher ones saturate the tanh.
  static constexpr std::pair gamma_powers{-6, 0};

  auto profile(Numbers auto product) const { return tanh(*gamma * product + coef0); }

  HINGE_BUILTIN_KERNEL(*this)
};

}  // namespace hinge
