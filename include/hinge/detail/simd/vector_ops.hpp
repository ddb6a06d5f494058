#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include "hinge/detail/simd/pack.hpp"

namespace hinge::detail {

HINGE_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// The sum of term(k) for k below `size`, in four chains so that the additions overlap.
template <std::invocable<Index> Term>
HINGE_INLINE double sum_over(Index size, const Term& term) {
  std::array<double, 4> sums{};
  Index k = 0;
  for (; k + 4 <= size; k += 4) {
    HINGE_UNROLL
    for (Index chain = 0; chain < 4; ++chain) sums[chain] += term(k + chain);
  }
  for (; k < size; ++k) sums[0] += term(k);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <PackType P>
HINGE_INLINE double dot(const double* a, const double* b, Index size) {
  P even = P::all(0);
  P odd = P::all(0);
  Index i = 0;
  for (; i + 2 * P::lanes <= size; i += 2 * P::lanes) {
    even = P::load(a + i) * P::load(b + i) + even;
    odd = P::load(a + i + P::lanes) * P::load(b + i + P::lanes) + odd;
  }
  if (i + P::lanes <= size) {
    even = P::load(a + i) * P::load(b + i) + even;
    i += P::lanes;
  }
  double rest = 0;
  for (; i < size; ++i) rest += a[i] * b[i];
  return (even + odd).sum() + rest;
}

inline double dot(const double* a, const double* b, Index size) {
  return vectorised([=]<int Bytes>()
                        HINGE_INLINE_LAMBDA { return dot<Pack<double, Bytes>>(a, b, size); });
}

/// y += factor * x
template <PackType P>
HINGE_INLINE void add_scaled(double factor, const double* x, double* y, Index size) {
  Index i = 0;
  for (; i + P::lanes <= size; i += P::lanes) {
    (P::all(factor) * P::load(x + i) + P::load(y + i)).store(y + i);
  }
  for (; i < size; ++i) y[i] += factor * x[i];
}

inline void add_scaled(double factor, const double* x, double* y, Index size) {
  vectorised([=]<int Bytes>()
                 HINGE_INLINE_LAMBDA { add_scaled<Pack<double, Bytes>>(factor, x, y, size); });
}

/// sums[i] += weights[j] * rows[j][i] for each j in turn. The rows hold T, padded to whole vectors.
template <std::floating_point T>
void accumulate(std::span<const void* const> rows, const double* weights, Index first, Index count,
                double* sums) {
  vectorised([=]<int Bytes>() HINGE_INLINE_LAMBDA {
    using Wide = Pack<double, Bytes>;
    constexpr Index together = 8;  // several streams at once keep memory busy
    for (Index top = 0; top < std::ssize(rows); top += together) {
      const Index end = std::min(top + together, std::ssize(rows));
      for (Index i = first; i < first + count; i += Wide::lanes) {
        Wide total = Wide::load(sums + i);
        for (Index j = top; j < end; ++j)
          total = Wide::all(weights[j]) * Wide::widen(static_cast<const T*>(rows[j]) + i) + total;
        total.store(sums + i);
      }
    }
  });
}

}  // namespace hinge::detail
