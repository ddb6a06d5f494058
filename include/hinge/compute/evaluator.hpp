#pragma once

#include <span>

#include "hinge/compute/mixture.hpp"
#include "hinge/data/row.hpp"

namespace hinge::detail {

/// Weighted sums of kernel values between new rows and fixed points.
class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// Adds to the sums, which start at zero, of up to max_streamed rows.
  virtual void add(std::span<const Row> rows, Sums& sums) const = 0;
};

}  // namespace hinge::detail
