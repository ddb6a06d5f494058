#pragma once

#include <any>
#include <cmath>
#include <concepts>

#include "hinge/detail/simd/vector_ops.hpp"

namespace hinge::detail {

/// A view of one sample, whatever its storage. The library reads all samples through it, and so is
/// compiled once for every kind of input.
struct Row {
  const double* doubles = nullptr;
  const float* floats = nullptr;  ///< Used in place of `doubles` by dense single-precision data.
  const int* columns = nullptr;   ///< Ascending; sparse rows only.
  Index size = 0;                 ///< The number of stored values.
  Index stride = 1;
  bool sparse = false;
  const std::any* object = nullptr;  ///< In place of values, for a sample that is not a vector.

  static Row of(const double* values, Index size) { return {.doubles = values, .size = size}; }
  static Row of(const float* values, Index size) { return {.floats = values, .size = size}; }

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

  /// The same in one loop for every kind of storage, which is slower but a third of the code.
  template <std::invocable<Index, double> Visit>
  void walk(const Visit& visit) const {
    for (Index k = 0; k < size; ++k) visit(column(k), (*this)[k]);
  }

  /// The sum of term(value) over the stored values.
  template <std::invocable<double> Term>
  double sum(const Term& term) const {
    const auto over = [&](const auto* values) {
      return sum_over(size, [&](Index k) { return term(values[k * stride]); });
    };
    return floats != nullptr ? over(floats) : over(doubles);
  }
};

/// Calls visit(a's value, b's value, column) for each column that either row stores.
template <std::invocable<double, double, Index> Visit>
void for_each_column(const Row& a, const Row& b, const Visit& visit) {
  for (Index j = 0, k = 0; j < a.size || k < b.size;) {
    const bool in_a = k == b.size || (j < a.size && a.column(j) <= b.column(k));
    const bool in_b = j == a.size || (k < b.size && b.column(k) <= a.column(j));
    visit(in_a ? a[j] : 0, in_b ? b[k] : 0, in_a ? a.column(j) : b.column(k));
    j += in_a ? 1 : 0;
    k += in_b ? 1 : 0;
  }
}

/// a.b as if in twice the precision: each product's and each sum's rounding error is found exactly,
/// and added at the end. `volatile` keeps the compiler from fusing or regrouping the steps.
HINGE_NOINLINE inline double exact_dot(const Row& a, const Row& b) {
  double sum = 0;
  double errors = 0;
  for_each_column(a, b, [&](double x, double z, Index) {
    if (x == 0 || z == 0) return;
    const volatile double product = x * z;
    const volatile double next = sum + product;
    const bool sum_leads = std::abs(sum) > std::abs(product);
    const volatile double added = next - (sum_leads ? sum : product);
    const volatile double lost = (sum_leads ? product : sum) - added;
    errors += lost + std::fma(x, z, -product);
    sum = next;
  });
  return sum + errors;
}

}  // namespace hinge::detail
