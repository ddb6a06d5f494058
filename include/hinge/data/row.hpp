#pragma once

#include <concepts>

#include "hinge/core/index.hpp"

namespace hinge::detail {

/// A view of one sample, whatever its storage. Everything past the front door reads samples through
/// it, and so is compiled once.
struct Row {
  const double* doubles = nullptr;
  const float* floats = nullptr;  ///< Used in place of `doubles` by dense single-precision data.
  const int* columns = nullptr;   ///< Ascending; sparse rows only.
  Index size = 0;                 ///< The number of stored values.
  Index stride = 1;
  bool sparse = false;

  /// The column of the k-th stored value.
  Index column(Index k) const { return sparse ? columns[k] : k; }

  /// The k-th stored value.
  double operator[](Index k) const {
    return floats != nullptr ? static_cast<double>(floats[k * stride]) : doubles[k * stride];
  }

  /// Calls visit(column, value) for each stored value, zero or not.
  template <std::invocable<Index, double> Visit>
  void for_each(const Visit& visit) const {
    if (sparse) {
      for (Index k = 0; k < size; ++k) visit(Index{columns[k]}, doubles[k]);
    } else if (floats != nullptr) {
      for (Index k = 0; k < size; ++k) visit(k, double{floats[k * stride]});
    } else {
      for (Index k = 0; k < size; ++k) visit(k, doubles[k * stride]);
    }
  }

  double squared_norm() const {
    double sum = 0;
    for_each([&](Index, double value) { sum += value * value; });
    return sum;
  }
};

}  // namespace hinge::detail
