#pragma once

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// x holds kernel values: x(i, j) = K(sample i, training sample j), in training and prediction.
struct Precomputed {
  template <KernelDescription D>
  operator D() const {  // NOLINT(google-explicit-constructor)
    return D::of(*this);
  }
};

}  // namespace hinge
