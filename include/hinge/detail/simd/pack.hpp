#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

#include "hinge/core/error.hpp"
#include "hinge/core/limits.hpp"

#if defined(HINGE_VECTOR_EXTENSIONS) && defined(__x86_64__)
#define HINGE_X86_DISPATCH 1
#endif

// Portable vector code. One body is compiled for each instruction set, and one of them is chosen at
// run time. The body and all that it calls are inlined into a wrapper that names the target.
namespace hinge::detail {

/// Baseline is what the compiler targets anyway: SSE2 on x86-64, NEON on 64-bit Arm.
enum class InstructionSet { Baseline, Avx2, Avx512 };

inline InstructionSet widest_instruction_set() {
#ifdef HINGE_X86_DISPATCH
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
               ? InstructionSet::Avx512
               : InstructionSet::Avx2;
  }
#endif
  return InstructionSet::Baseline;
}

inline InstructionSet instruction_set_cap() {
  const char* setting = std::getenv("HINGE_ISA");  // NOLINT(concurrency-mt-unsafe): read once
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "baseline") return InstructionSet::Baseline;
  if (name == "avx2") return InstructionSet::Avx2;
  require(name.empty() || name == "avx512",
          {"HINGE_ISA must be baseline, avx2 or avx512, not '", name, "'"});
  return InstructionSet::Avx512;
}

/// The widest instruction set that the CPU has and the environment variable HINGE_ISA allows.
inline InstructionSet instruction_set() {
  static const InstructionSet chosen = std::min(widest_instruction_set(), instruction_set_cap());
  return chosen;
}

/// A lambda of the form [&]<int Bytes>() HINGE_INLINE_LAMBDA { ... }, Bytes being the vector width.
template <class Body>
concept VectorBody = requires { &Body::template operator()<16>; };

#ifdef HINGE_X86_DISPATCH
// `flatten` also inlines what is not marked for it, such as a user's profile.
template <VectorBody Body>
[[gnu::target("avx2,fma"), gnu::flatten]] auto run_avx2(const Body& body) {
  return body.template operator()<32>();
}

template <VectorBody Body>
[[gnu::target("avx512f,avx512dq,avx2,fma"), gnu::flatten]] auto run_avx512(const Body& body) {
  return body.template operator()<64>();
}

/// A comparison gives a mask register in AVX-512, and a vector elsewhere. GCC decides which where
/// the comparison is written, and compares lane by lane if it is then inlined into the other kind.
template <class Vector>
[[gnu::target("avx512f,avx512dq")]] inline void choose_avx512(const Vector& a, const Vector& b,
                                                              const Vector& yes, const Vector& no,
                                                              Vector& chosen) {
  chosen = a < b ? yes : no;
}
#endif

template <VectorBody Body>
auto vectorised(const Body& body) {
#ifdef HINGE_X86_DISPATCH
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::Avx512) return run_avx512(body);
  if (set == InstructionSet::Avx2) return run_avx2(body);
#endif
  return body.template operator()<16>();
}

/// The most doubles in a vector. Arrays that vector loops sweep are padded to a multiple of it.
inline constexpr Index max_lanes = 8;

/// One vector register of T; a single T where the compiler has no vector types. The wrapping struct
/// keeps bare wide vectors, whose calling convention depends on the target, out of signatures.
template <std::floating_point T, int Bytes>
struct Pack {
  using Scalar = T;
  using Unsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
#ifdef HINGE_VECTOR_EXTENSIONS
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Native __attribute__((vector_size(Bytes)));
  typedef Unsigned Bits __attribute__((vector_size(Bytes)));
  typedef T Unaligned __attribute__((vector_size(Bytes), aligned(alignof(T))));
  // NOLINTEND(modernize-use-using)
#else
  using Native = T;
  using Bits = Unsigned;
  using Unaligned = T;
#endif
  static constexpr Index lanes = sizeof(Native) / sizeof(T);

  Native v;

  HINGE_INLINE static Pack load(const T* from) {
    return {*reinterpret_cast<const Unaligned*>(from)};
  }
  /// Loads values that may be narrower than T. Written lane by lane, it becomes one instruction.
  HINGE_INLINE static Pack widen(const std::floating_point auto* from) {
#ifdef HINGE_VECTOR_EXTENSIONS
    Pack pack{};
    HINGE_UNROLL
    for (int lane = 0; lane < lanes; ++lane) pack.v[lane] = from[lane];
    return pack;
#else
    return {*from};
#endif
  }

  HINGE_INLINE void store(T* to) const { *reinterpret_cast<Unaligned*>(to) = v; }

  /// first, first + step, ... Written lane by lane: the one form that GCC turns into a broadcast
  /// when it is inlined into a wider target.
  HINGE_INLINE static Pack ramp(T first, T step) {
    Pack pack{};
#ifdef HINGE_VECTOR_EXTENSIONS
    HINGE_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      pack.v[lane] = step == 0 ? first : first + T(lane) * step;
    }
#else
    pack.v = first + 0 * step;
#endif
    return pack;
  }
  HINGE_INLINE static Pack all(T value) { return ramp(value, 0); }

  HINGE_INLINE T operator[]([[maybe_unused]] Index lane) const {
#ifdef HINGE_VECTOR_EXTENSIONS
    return v[lane];
#else
    return v;
#endif
  }

  // Like GCC, Clang may then fuse a product with a sum in another function.
  HINGE_INLINE friend Pack operator+(const Pack& a, const Pack& b) {
#ifdef __clang__
#pragma clang fp contract(fast)
#endif
    return {a.v + b.v};
  }
  HINGE_INLINE friend Pack operator-(const Pack& a, const Pack& b) {
#ifdef __clang__
#pragma clang fp reassociate(off)  // under -ffast-math too, a - (b - c) is not (a + c) - b
#endif
    return {a.v - b.v};
  }
  HINGE_INLINE friend Pack operator*(const Pack& a, const Pack& b) {
#ifdef __clang__
#pragma clang fp contract(fast)
#endif
    return {a.v * b.v};
  }
  HINGE_INLINE friend Pack operator/(const Pack& a, const Pack& b) { return {a.v / b.v}; }

  /// a < b ? yes : no, in each lane.
  HINGE_INLINE friend Pack if_less(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
#ifdef HINGE_X86_DISPATCH
    if constexpr (Bytes == 64) {
      Pack chosen;
      choose_avx512(a.v, b.v, yes.v, no.v, chosen.v);
      return chosen;
    }
#endif
    return {a.v < b.v ? yes.v : no.v};
  }
  HINGE_INLINE friend Pack min(const Pack& a, const Pack& b) { return if_less(a, b, a, b); }
  HINGE_INLINE friend Pack max(const Pack& a, const Pack& b) { return if_less(b, a, a, b); }

  HINGE_INLINE friend Pack abs(const Pack& a) {
    return a.with_bits([](Bits& bits) HINGE_INLINE_LAMBDA { bits &= ~Unsigned{0} >> 1U; });
  }
  HINGE_INLINE friend Pack ratio(const Pack& a, const Pack& b) {
    return a / max(b, all(std::numeric_limits<T>::min()));
  }

  /// The pack that results when change(bits) has altered the lanes' bit patterns.
  HINGE_INLINE Pack with_bits(const auto& change) const {
    Bits bits;
    std::memcpy(&bits, &v, sizeof bits);
    change(bits);
    Pack changed;
    std::memcpy(&changed.v, &bits, sizeof bits);
    return changed;
  }

  /// Folds the lanes with `combine`, a function of two packs, by halving.
  template <std::copy_constructible Combine>
  HINGE_INLINE T reduce(const Combine& combine) const {
    if constexpr (lanes == 1) {
      return (*this)[0];
    } else {
      return combine(half<0>(), half<1>()).reduce(combine);
    }
  }
  HINGE_INLINE T sum() const {
    return reduce([](const auto& a, const auto& b) HINGE_INLINE_LAMBDA { return a + b; });
  }
  HINGE_INLINE T smallest() const {
    return reduce([](const auto& a, const auto& b) HINGE_INLINE_LAMBDA { return min(a, b); });
  }
  HINGE_INLINE T largest() const {
    return reduce([](const auto& a, const auto& b) HINGE_INLINE_LAMBDA { return max(a, b); });
  }

 private:
  template <int Which>
  HINGE_INLINE Pack<T, Bytes / 2> half() const {
    Pack<T, Bytes / 2> part;
    std::memcpy(&part.v, reinterpret_cast<const char*>(&v) + Which * Bytes / 2, Bytes / 2);
    return part;
  }
};

template <class P>
concept PackType = std::same_as<decltype(P::all(0)), P>;

/// a / b, or 0 if both are 0.
template <std::floating_point T>
HINGE_INLINE T ratio(T a, T b) {
  return a / std::max(b, std::numeric_limits<T>::min());
}

}  // namespace hinge::detail
