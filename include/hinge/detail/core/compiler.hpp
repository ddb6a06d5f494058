#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

// What the library asks of the compiler, and how it guards against -ffast-math.

#if __cplusplus <= 202002L && !defined(_MSVC_LANG)
#error "hinge needs C++23: compile with -std=c++23"
#endif

// HINGE_NOINLINE keeps a rare path out of the loop that calls it. HINGE_RARE also spares the
// compiler the time of making it fast.
#if defined(__GNUC__)
#define HINGE_NOINLINE __attribute__((noinline))
#define HINGE_RARE __attribute__((noinline, cold))
#elif defined(_MSC_VER)
#define HINGE_NOINLINE __declspec(noinline)
#define HINGE_RARE HINGE_NOINLINE
#else
#define HINGE_NOINLINE
#define HINGE_RARE
#endif

// Vector code has to be inlined into the function that selects its instruction set.
#if defined(__GNUC__) && !defined(HINGE_NO_VECTOR_EXTENSIONS)
#define HINGE_VECTOR_EXTENSIONS 1
#define HINGE_INLINE [[gnu::always_inline]] inline
#define HINGE_INLINE_LAMBDA __attribute__((always_inline))
#define HINGE_INLINE_CALLEES __attribute__((flatten))
#define HINGE_UNROLL _Pragma("GCC unroll 16")
#else
#define HINGE_INLINE inline
#define HINGE_INLINE_LAMBDA
#define HINGE_INLINE_CALLEES
#define HINGE_UNROLL
#endif

// For the lists of kernels and of formulations, whose entries are a type and its name.
#define HINGE_ENUMERATOR(Type, name) Type,
#define HINGE_NAME(Type, name) name,

namespace hinge::detail {

/// `template <Deferred = void>` makes a template of a function that leads to much code. A program
/// then compiles that code only if it uses it, and compiled.hpp can leave it to another file.
template <class T>
concept Deferred = std::is_void_v<T>;

struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

/// This test and the next ones read a double's bits, so -ffast-math cannot change their answers.
inline bool is_finite(double value) {
  constexpr std::uint64_t exponent = 0x7ff;
  const volatile auto bits = std::bit_cast<std::uint64_t>(value);
  return ((bits >> 52U) & exponent) != exponent;
}

/// Orders doubles by magnitude, with infinity and NaN on top.
inline std::uint64_t magnitude_bits(double value) {
  return std::bit_cast<std::uint64_t>(value) << 1U;
}

inline bool is_nan(double value) { return magnitude_bits(value) > std::uint64_t{0x7ff} << 53U; }

/// Under -ffast-math, NaN and the smallest numbers may compare equal to 0.
inline bool is_zero(double value) { return magnitude_bits(value) == 0; }

}  // namespace hinge::detail
