#pragma once

#include <cmath>
#include <concepts>

#include "hinge/core/noinline.hpp"
#include "hinge/data/samples.hpp"
#include "hinge/kernels/builtin.hpp"

// Products of rows so large that plain sums would lose the digits that matter.
namespace hinge::detail {

/// Calls visit(a's value, b's value) for each column that both rows store.
template <std::invocable<double, double> Visit>
void for_each_pair(const Row& a, const Row& b, const Visit& visit) {
  for (Index j = 0, k = 0; j < a.size && k < b.size;) {
    const Index ahead = a.column(j) - b.column(k);
    if (ahead == 0) visit(a[j], b[k]);
    j += ahead <= 0 ? 1 : 0;
    k += ahead >= 0 ? 1 : 0;
  }
}

/// a.b as if in twice the precision: each product's and each sum's rounding error is found exactly,
/// and added at the end. `volatile` keeps the compiler from fusing or regrouping the steps.
HINGE_NOINLINE inline double exact_dot(const Row& a, const Row& b) {
  double sum = 0;
  double errors = 0;
  for_each_pair(a, b, [&](double x, double z) {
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

/// A sigmoid is flat but for a band near x.z = 0. Between very long rows, rounding can decide
/// whether a pair falls in it, and so change a value by as much as 2.
inline bool needs_exact_dot(const BuiltinKernel& kernel, const Samples& x) {
  for (Index i = 0; kernel.type == KernelType::Sigmoid && i < x.rows(); ++i) {
    if (x.counts(i) && *kernel.gamma * x.row(i).squared_norm() > 1e6) return true;
  }
  return false;
}

}  // namespace hinge::detail
