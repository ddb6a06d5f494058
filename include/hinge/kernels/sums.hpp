#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "hinge/detail/simd/pack.hpp"

// A kernel on vectors starts from a sum over the features. Each type here gives one feature's term,
// which is 0 where both values are 0, so that sparse rows can skip it.
namespace hinge {

/// What a formula is written for: a double, or several numbers in vector registers.
template <class T>
concept Numbers = std::copy_constructible<T> && requires(const T& a, const T& b) {
  { (a - b) * a + a / b } -> std::convertible_to<T>;
};

/// What the library may assume of a sum.
struct SumTraits {
  bool is_distance = false;      ///< It is 0 for equal rows, and never negative.
  bool shift_invariant = false;  ///< Adding one vector to both rows does not change it.
  bool non_negative = false;     ///< It takes no negative values.
  double cost = 1;               ///< Of one term, where a product costs 1.
};

/// The sum of (x[i] - z[i])^2.
struct SquaredDistance {
  static constexpr SumTraits traits{.is_distance = true, .shift_invariant = true};
  using Distance = SquaredDistance;  ///< What measures the spread of the data, for a default gamma.

  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    return (x - z) * (x - z);
  }
};

/// The sum of x[i] z[i].
struct DotProduct {
  static constexpr SumTraits traits{};
  using Distance = SquaredDistance;

  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    return x * z;
  }
};

/// The sum of |x[i] - z[i]|.
struct AbsoluteDistance {
  static constexpr SumTraits traits{.is_distance = true, .shift_invariant = true, .cost = 2};
  using Distance = AbsoluteDistance;

  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    using std::abs;
    return abs(x - z);
  }
};

/// The sum of (x[i] - z[i])^2 / (x[i] + z[i]), where 0 / 0 counts as 0.
struct ChiSquaredDistance {
  static constexpr SumTraits traits{.is_distance = true, .non_negative = true, .cost = 8};
  using Distance = ChiSquaredDistance;

  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    using detail::ratio;
    return (x - z) * ratio(x - z, x + z);
  }
};

/// The sum of min(x[i], z[i]).
struct SumOfMinima {
  static constexpr SumTraits traits{.non_negative = true, .cost = 2};
  using Distance = AbsoluteDistance;

  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    using std::min;
    return min(x, z);
  }
};

}  // namespace hinge
