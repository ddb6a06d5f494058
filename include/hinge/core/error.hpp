#pragma once

#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include "hinge/core/float_bits.hpp"
#include "hinge/core/noinline.hpp"
#include "hinge/core/number_text.hpp"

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
    } else {
      append_rounded(message, number_, digits_);
    }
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
