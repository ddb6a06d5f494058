#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

#include "hinge/detail/simd/pack.hpp"

// The numbers that a kernel's profile receives, and the elementary functions that it may call on
// them, which are accurate to a few units in the last place.
namespace hinge::detail {

/// The numbers that a kernel's profile receives: several vector registers that act like one double.
/// They advance together, which hides the latency of a long formula such as exp.
template <PackType P>
class Lanes {
 public:
  using Scalar = typename P::Scalar;
  static constexpr int packs = 4;
  static constexpr Index size = packs * P::lanes;

  // NOLINTNEXTLINE(google-explicit-constructor): formulas mix lanes with plain numbers.
  HINGE_INLINE Lanes(double value = 0) {
    // GCC would store a bare broadcast lane by lane, having no wide registers at this point.
    set([&](int)
            HINGE_INLINE_LAMBDA { return P{static_cast<Scalar>(value) + typename P::Native{}}; });
  }

  /// Written out, so that lanes are passed by address whatever the callee's instruction set.
  HINGE_INLINE Lanes(const Lanes& other) {
    set([&](int k) HINGE_INLINE_LAMBDA { return other.v_[k]; });
  }
  Lanes& operator=(const Lanes&) = default;

  HINGE_INLINE static Lanes load(const Scalar* from) {
    return make([&](int k) HINGE_INLINE_LAMBDA { return P::load(from + k * P::lanes); });
  }
  HINGE_INLINE void store(Scalar* to) const {
    HINGE_UNROLL
    for (int k = 0; k < packs; ++k) v_[k].store(to + k * P::lanes);
  }
  HINGE_INLINE double front() const { return v_[0][0]; }

  HINGE_INLINE Lanes with_bits(const auto& change) const {
    return make([&](int k) HINGE_INLINE_LAMBDA { return v_[k].with_bits(change); });
  }

// Defines a function of lanes by its value on pack k.
#define HINGE_BY_PACK(signature, value)                            \
  HINGE_INLINE friend Lanes signature {                            \
    return make([&](int k) HINGE_INLINE_LAMBDA { return value; }); \
  }
  using In = const Lanes&;
  HINGE_BY_PACK(operator+(In a, In b), a.v_[k] + b.v_[k])
  HINGE_BY_PACK(operator-(In a, In b), a.v_[k] - b.v_[k])
  HINGE_BY_PACK(operator*(In a, In b), a.v_[k] * b.v_[k])
  HINGE_BY_PACK(operator/(In a, In b), a.v_[k] / b.v_[k])
  HINGE_BY_PACK(operator-(In a), P{-a.v_[k].v})
  HINGE_BY_PACK(min(In a, In b), min(a.v_[k], b.v_[k]))
  HINGE_BY_PACK(max(In a, In b), max(a.v_[k], b.v_[k]))
  HINGE_BY_PACK(abs(In a), abs(a.v_[k]))
  HINGE_BY_PACK(if_less(In a, In b, In yes, In no), if_less(a.v_[k], b.v_[k], yes.v_[k], no.v_[k]))
#undef HINGE_BY_PACK

  HINGE_INLINE Lanes& operator+=(In other) { return *this = *this + other; }
  HINGE_INLINE Lanes& operator-=(In other) { return *this = *this - other; }
  HINGE_INLINE Lanes& operator*=(In other) { return *this = *this * other; }
  HINGE_INLINE Lanes& operator/=(In other) { return *this = *this / other; }

 private:
  HINGE_INLINE void set(const auto& pack) {
    HINGE_UNROLL
    for (int k = 0; k < packs; ++k) v_[k] = pack(k);
  }
  HINGE_INLINE static Lanes make(const auto& pack) {
    Lanes lanes;
    lanes.set(pack);
    return lanes;
  }

  std::array<P, packs> v_;
};

/// The layout of a floating-point type.
template <PackType P, class T = typename P::Scalar, class Bits = typename P::Unsigned>
struct Format {
  static constexpr bool is_single = sizeof(T) == 4;
  static constexpr Bits fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr Bits bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr Bits one = bias << fraction_bits;
  static constexpr T whole = T(Bits{1} << fraction_bits);  ///< From here on, all values are whole.
};

/// The polynomial with these coefficients, the highest power's first.
template <PackType P>
HINGE_INLINE Lanes<P> horner(const auto& coefficients, const Lanes<P>& x) {
  Lanes<P> sum = coefficients[0];
  HINGE_UNROLL
  for (std::size_t k = 1; k < coefficients.size(); ++k) sum = sum * x + coefficients[k];
  return sum;
}

/// Returns an exponent unchanged. Under -ffast-math, it stops GCC from regrouping sums across it.
template <PackType P>
HINGE_INLINE Lanes<P> as_computed(const Lanes<P>& exponent) {
#ifdef __ASSOCIATIVE_MATH__
  return min(4096, exponent);
#else
  return exponent;
#endif
}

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

/// 2^x - Minus. Powers below about 1e-36 in single precision and 1e-150 in double count as 0,
/// because subnormal products can be very slow. They stop rising just short of overflow.
template <int Minus = 0, PackType P>
HINGE_INLINE Lanes<P> exp2(const Lanes<P>& power) {
  using F = Format<P>;
  // Adding this rounds to an integer n, and leaves the exponent field of 2^n in the lowest bits.
  constexpr double rounder = 1.5 * F::whole + F::bias;
  constexpr auto series = exp2_series<typename P::Scalar>();
  constexpr double least = F::is_single ? -120 : -500;
  // Against a constant, GCC would compare and blend, where one instruction does.
  static const volatile typename P::Scalar most = F::bias;
  const Lanes<P> x =
      if_less(power, least, -double{F::bias}, min(most, power));  // 2^-bias has no bits set
  const Lanes<P> rounded = x + rounder;
  const Lanes<P> scale =
      rounded.with_bits([](auto& bits) HINGE_INLINE_LAMBDA { bits <<= F::fraction_bits; });
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__clang__)
  // It is positive already, but abs stops -ffast-math from cancelling the rounder.
  const Lanes<P> rest = x - as_computed(abs(rounded) - rounder);
#else
  const Lanes<P> rest = x - (rounded - rounder);
#endif
  return horner(series, rest) * rest * scale + (Minus == 0 ? scale : scale - Minus);
}

/// With x = 2^n m and m near 1, it is n + log2 m. That comes from the series of atanh((m-1)/(m+1)).
template <PackType P>
HINGE_INLINE Lanes<P> log2(const Lanes<P>& x) {
  using F = Format<P>;
  using T = typename P::Scalar;
  constexpr auto series = [] {
    std::array<double, F::is_single ? 4 : 10> terms{};
    for (std::size_t k = 0; k < terms.size(); ++k)
      terms[terms.size() - 1 - k] = 2 * std::numbers::log2e / double(2 * k + 1);
    return terms;
  }();
  constexpr auto least_m = std::bit_cast<typename P::Unsigned>(T(std::numbers::sqrt2 / 2));

  const Lanes<P> n = x.with_bits([](auto& bits) HINGE_INLINE_LAMBDA {
    bits = ((bits + (F::one - least_m)) >> F::fraction_bits) |
           std::bit_cast<typename P::Unsigned>(F::whole);
  });
  const Lanes<P> m = x.with_bits([](auto& bits) HINGE_INLINE_LAMBDA {
    bits = ((bits + (F::one - least_m)) & (F::one / F::bias - 1)) + least_m;
  });
  const Lanes<P> r = (m - 1) / (m + 1);
  const Lanes<P> result = horner(series, r * r) * r + as_computed(n - (F::whole + F::bias));
  const Lanes<P> otherwise =
      if_less(x, 0, std::numeric_limits<T>::quiet_NaN(), x + std::numeric_limits<T>::lowest());
  return if_less(std::numeric_limits<T>::min(), x, result, otherwise);
}

template <PackType P>
HINGE_INLINE Lanes<P> exp(const Lanes<P>& x) {
  return exp2(x * std::numbers::log2e);
}

template <PackType P>
HINGE_INLINE Lanes<P> log(const Lanes<P>& x) {
  return log2(x) * std::numbers::ln2;
}

/// Computed from e^2x - 1, which keeps its relative accuracy near zero.
template <PackType P>
HINGE_INLINE Lanes<P> tanh(const Lanes<P>& x) {
  const Lanes<P> growth = exp2<1>(min(100, x * (2 * std::numbers::log2e)));
  return growth / (growth + 2);
}

/// Halving the exponent gives a root within 6%, and each of Heron's steps doubles the digits.
template <PackType P>
HINGE_INLINE Lanes<P> sqrt(const Lanes<P>& x) {
  using F = Format<P>;
  Lanes<P> root = x.with_bits([](auto& bits) HINGE_INLINE_LAMBDA { bits = (bits + F::one) >> 1U; });
  HINGE_UNROLL
  for (int step = 0; step < (F::is_single ? 3 : 4); ++step) root = 0.5 * (root + x / root);
  return if_less(x, 0, std::numeric_limits<double>::quiet_NaN(), root);
}

template <PackType P>
HINGE_INLINE Lanes<P> pow(const Lanes<P>& x, int power) {
  Lanes<P> result = 1;
  Lanes<P> square = x;
  int left = std::abs(power);
  for (; left > 1; left /= 2, square *= square) {
    if (left % 2 != 0) result *= square;
  }
  if (left == 1) result *= square;
  return power < 0 ? 1 / result : result;
}

/// A whole power is taken by multiplying, which is quicker and allows a negative x.
template <PackType P>
HINGE_INLINE Lanes<P> pow(const Lanes<P>& x, double power) {
  if (std::abs(power) <= 1000 && power == static_cast<int>(power))
    return pow(x, static_cast<int>(power));
  return exp2(power * log2(x));
}

}  // namespace hinge::detail
