#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include "hinge/core/noinline.hpp"

namespace hinge {

/// Everything that hinge throws. The message names the argument and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input is well formed, but these parameters give no model on it. A search skips such points.
class NoSolution : public Error {
 public:
  using Error::Error;

  /// Says which part of a larger job failed.
  void prefix(const std::string& part) { Error::operator=(Error(part + ": " + what())); }
};

namespace detail {

/// Reads the exponent's bits, because -ffast-math turns std::isfinite into `true`.
inline bool is_finite(double value) {
  constexpr std::uint64_t exponent = 0x7ff;
  const volatile auto bits = std::bit_cast<std::uint64_t>(value);
  return ((bits >> 52U) & exponent) != exponent;
}

/// Text, or a number that is formatted (without the locale) only if the message is needed.
class MessagePart {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a message is a braced list of mixed parts.
  MessagePart(const char* text) : text_(text) {}
  MessagePart(std::string_view text) : text_(text) {}
  MessagePart(const std::string& text) : text_(text) {}
  MessagePart(double number) : number_(number), digits_(6) {}
  MessagePart(std::integral auto count) : number_(static_cast<double>(count)), digits_(17) {}
  // NOLINTEND(google-explicit-constructor)

  void append_to(std::string& message) const {
    if (digits_ == 0) {
      message += text_;
      return;
    }
    std::array<char, 32> buffer{};
    char* const first = buffer.data();
    const auto written =
        std::to_chars(first, first + buffer.size(), number_, std::chars_format::general, digits_);
    message.append(first, written.ptr);
  }

 private:
  std::string_view text_;
  double number_ = 0;
  int digits_ = 0;
};

using Message = std::initializer_list<MessagePart>;

HINGE_NOINLINE inline std::string join(Message parts) {
  std::string message;
  for (const MessagePart& part : parts) part.append_to(message);
  return message;
}

[[noreturn]] HINGE_NOINLINE inline void fail(Message parts) { throw Error(join(parts)); }

inline void require(bool condition, Message parts) {
  if (!condition) fail(parts);
}

inline void require_positive(std::string_view name, double value) {
  require(is_finite(value) && value > 0, {name, " must be positive and finite, not ", value});
}

inline void require_non_negative(std::string_view name, double value) {
  require(is_finite(value) && value >= 0, {name, " must be finite and at least 0, not ", value});
}

}  // namespace detail
}  // namespace hinge
