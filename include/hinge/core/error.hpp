#pragma once

#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include "hinge/core/numbers.hpp"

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

using MessageParts = std::initializer_list<MessagePart>;

HINGE_NOINLINE inline std::string join(MessageParts parts) {
  std::string message;
  for (const MessagePart& part : parts) part.append_to(message);
  return message;
}

[[noreturn]] HINGE_RARE inline void fail(MessageParts parts) { throw Error(join(parts)); }

/// Throws an Error unless the condition holds, as in require(n > 0, {"n is ", n}).
inline void require(bool condition, MessageParts parts) {
  if (!condition) fail(parts);
}

inline void require_positive(std::string_view name, double value) {
  require(detail::is_finite(value) && value > 0,
          {name, " must be positive and finite, not ", value});
}

inline void require_non_negative(std::string_view name, double value) {
  require(detail::is_finite(value) && value >= 0,
          {name, " must be finite and at least 0, not ", value});
}

/// Quotes `text` for a message. It is cut short, and bytes other than plain ASCII are escaped, so
/// that a terminal does not act on them and a look-alike space or minus sign shows.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string shown = "\"";
  for (const char c : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      shown += c;
    } else {
      shown += {'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
    }
  }
  return shown + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace hinge
