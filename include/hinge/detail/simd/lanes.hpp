#pragma once

#include <array>

#include "hinge/detail/simd/pack.hpp"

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

}  // namespace hinge::detail
