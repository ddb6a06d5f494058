#pragma once

#include <array>
#include <cstring>
#include <limits>

#include "hinge/compute/pack.hpp"

// Elementary functions on packs, accurate to about one unit in the last place.
namespace hinge::detail {

/// (2^r - 1) / r on [-1/2, 1/2], highest power first: its Taylor series, economised by Chebyshev
/// polynomials to errors of 4e-9 and 7e-18.
template <std::floating_point T>
constexpr auto exp2_series() {
  if constexpr (std::same_as<T, float>) {
    return std::array{1.5461447461e-4F, 1.3390867351e-3F, 9.6180566699e-3F,
                      5.5503571043e-2F, 2.4022650922e-1F, 6.9314718803e-1F};
  } else {
    return std::array{4.4558180309131894e-10, 7.0725862145606216e-09, 1.0178057086967843e-07,
                      1.3215442586429446e-06, 1.5252733841558449e-05, 1.5403530441738847e-04,
                      1.3333558146406469e-03, 9.6181291076068870e-03, 5.5504108664821625e-02,
                      2.4022650695910097e-01, 6.9314718055994530e-01};
  }
}

/// 2^x - Minus in place, for x up to 100. Several packs go in step, to hide the latency of the
/// series. Results stop falling at about 1e-36, so that no product of a few is subnormal, which can
/// be very slow.
template <int Minus = 0, PackType P, std::size_t Count>
HINGE_INLINE void exp2(std::array<P, Count>& values) {
  using T = typename P::Scalar;
  using Unsigned = typename P::Unsigned;
  constexpr Unsigned fraction_bits = std::numeric_limits<T>::digits - 1;
  // Adding this rounds to an integer n, and leaves the exponent field of 2^n in the lowest bits.
  constexpr T rounder =
      T(Unsigned{3} << (fraction_bits - 1)) + std::numeric_limits<T>::max_exponent - 1;
  constexpr auto series = exp2_series<T>();
  std::array<P, Count> scales;
  std::array<P, Count> sums;
  HINGE_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    const P x = max(values[k], P::all(-120));
    P shifted = x + P::all(rounder);
    typename P::Bits bits;
    std::memcpy(&bits, &shifted.v, sizeof bits);
    // The sign bit is clear already, but clearing it stops -ffast-math from cancelling the rounder.
    const typename P::Bits opaque = bits << 1U >> 1U;
    std::memcpy(&shifted.v, &opaque, sizeof bits);
    bits <<= fraction_bits;
    std::memcpy(&scales[k].v, &bits, sizeof bits);
    P whole = shifted - P::all(rounder);
#ifdef __ASSOCIATIVE_MATH__
    whole = min(whole, P::all(128));  // changes nothing, but GCC cannot regroup across it
#endif
    values[k] = x - whole;
    sums[k] = P::all(series[0]);
  }
  HINGE_UNROLL
  for (std::size_t term = 1; term < series.size(); ++term) {
    HINGE_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      sums[k] = mul_add(sums[k], values[k], P::all(series[term]));
    }
  }
  HINGE_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    values[k] =
        mul_add(sums[k] * values[k], scales[k], Minus == 0 ? scales[k] : scales[k] - P::all(Minus));
  }
}

/// tanh(x), given 2 x / ln 2.
template <PackType P>
HINGE_INLINE P tanh_of_doubled_log2(const P& power) {
  std::array growth{min(power, P::all(100))};
  exp2<1>(growth);  // keeps its relative accuracy near zero
  return growth[0] / (growth[0] + P::all(2));
}

template <PackType P>
HINGE_INLINE P integer_power(const P& x, int degree) {
  P result = P::all(1);
  P square = x;
  for (; degree > 1; degree /= 2) {
    if (degree % 2 != 0) result = result * square;
    square = square * square;
  }
  return result * square;
}

}  // namespace hinge::detail
