#pragma once

#include <bit>
#include <cstdint>

// Tests of a double that read its bits, so that -ffast-math cannot change their answers.
namespace hinge::detail {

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
