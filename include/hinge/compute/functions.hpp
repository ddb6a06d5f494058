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

/// 2^x for x up to 100. Results stop falling at about 1e-36, so that no product of a few of them is
/// subnormal, which some CPUs handle very slowly.
template <PackType P>
HINGE_INLINE P exp2(const P& power) {
  using T = typename P::Scalar;
  using Unsigned = typename P::Unsigned;
  constexpr Unsigned fraction_bits = std::numeric_limits<T>::digits - 1;
  // Adding this rounds to an integer n, and leaves the exponent field of 2^n in the lowest bits.
  constexpr T rounder =
      T(Unsigned{3} << (fraction_bits - 1)) + std::numeric_limits<T>::max_exponent - 1;
  const P x = max(power, P::all(-120));
  P shifted = x + P::all(rounder);
  typename P::Bits bits;
  std::memcpy(&bits, &shifted.v, sizeof bits);
  // The sign bit is clear already, but clearing it stops -ffast-math from cancelling the rounder.
  const typename P::Bits opaque = bits << 1U >> 1U;
  std::memcpy(&shifted.v, &opaque, sizeof bits);
  const P r = x - (shifted - P::all(rounder));

  constexpr auto series = exp2_series<T>();
  P sum = P::all(series[0]);
  HINGE_UNROLL
  for (std::size_t k = 1; k < series.size(); ++k) sum = mul_add(sum, r, P::all(series[k]));
  bits <<= fraction_bits;
  P scale;
  std::memcpy(&scale.v, &bits, sizeof bits);
  return mul_add(sum, r, P::all(1)) * scale;
}

/// tanh(x), given 2 x / ln 2.
template <PackType P>
HINGE_INLINE P tanh_of_doubled_log2(const P& power) {
  const P growth = exp2(min(power, P::all(100)));
  return (growth - P::all(1)) / (growth + P::all(1));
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
