#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// x holds kernel values: x(i, j) = K(sample i, training sample j), in training and prediction.
struct Precomputed {
  template <KernelDescription D>
  operator D() const {
    return D::of(*this);
  }  // NOLINT(google-explicit-constructor)
};

}  // namespace hinge
