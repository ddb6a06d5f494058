#pragma once

#include <array>
#include <cfloat>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hinge/core/index.hpp"
#include "hinge/io/numbers.hpp"

namespace hinge::detail {

/// `text` for a message: in quotes, cut short, and with nothing that a terminal would act on or
/// that the eye would take for a space or a minus sign.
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

/// A position in text whose last byte ends a line. That byte stops every loop here, so none of
/// them checks a bound. A line ends in LF, CRLF or CR, and `#` starts a comment.
class Scanner {
 public:
  explicit Scanner(const char* position) : at_(position) {}

  const char* position() const { return at_; }

  /// Skips spaces, and says whether another word follows on this line.
  bool find_word() {
    while (is_space(*at_)) ++at_;
    return !ends_line(*at_) && *at_ != '#';
  }

  /// The word that starts here.
  std::string_view peek_word() const {
    const char* last = at_;
    while (!ends_word(*last)) ++last;
    return {at_, last};
  }

  std::string_view word() {
    const std::string_view text = peek_word();
    at_ += text.size();
    return text;
  }

  /// Skips `text` if it comes next.
  bool skip(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (at_[i] != text[i]) return false;
    }
    at_ += text.size();
    return true;
  }

  /// Moves past the end of this line; `last` is the end of the text.
  void next_line(const char* last) {
    while (!ends_line(*at_)) ++at_;
    if (*at_++ == '\r' && at_ != last && *at_ == '\n') ++at_;
  }

  /// Appends the digits that come next to `value`, and counts them. Past 19 the value wraps.
  Index digits(std::uint64_t& value) {
    const char* const first = at_;
    for (; *at_ >= '0' && *at_ <= '9'; ++at_)
      value = value * 10 + static_cast<unsigned>(*at_ - '0');
    return at_ - first;
  }

  /// Reads a word as read_number does, but faster.
  bool number(double& value) {
    const char* const first = at_;
    if (short_number(value)) return true;
    at_ = first;
    const std::optional<double> parsed = read_number(word());
    value = parsed.value_or(0);
    return parsed.has_value();
  }

 private:
  static bool is_space(char c) { return c == ' ' || c == '\t'; }
  static bool ends_line(char c) { return c == '\n' || c == '\r'; }
  static bool ends_word(char c) { return is_space(c) || ends_line(c) || c == '#'; }

  bool minus_sign() {
    const bool negative = *at_ == '-';
    at_ += static_cast<int>(negative || *at_ == '+');
    return negative;
  }

  /// Integers to 2^53 and powers of ten to 10^22 are exact in a double, so their product or
  /// quotient is rounded once, and correctly. Nearly every number in a data file is of this kind.
  bool short_number(double& value) {
    static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    static constexpr std::array signs{1.0, -1.0};  // A branch on the sign would be mispredicted.
    if (FLT_EVAL_METHOD != 0) return false;        // The x87 unit rounds twice.
    const bool negative = minus_sign();
    std::uint64_t mantissa = 0;
    const Index whole = digits(mantissa);
    const Index decimals = skip(".") ? digits(mantissa) : 0;
    if (whole + decimals == 0 || whole + decimals > 19 || mantissa > 1ULL << 53U) return false;

    Index exponent = -decimals;
    if (skip("e") || skip("E")) {
      const Index sign = minus_sign() ? -1 : 1;
      std::uint64_t size = 0;
      if (const Index count = digits(size); count == 0 || count > 3) return false;
      exponent += sign * static_cast<Index>(size);
    }
    if (!ends_word(*at_) || exponent < -22 || exponent > 22) return false;

    value = static_cast<double>(static_cast<std::int64_t>(mantissa)) * signs[negative ? 1 : 0];
    value = exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
    return true;
  }

  const char* at_;
};

}  // namespace hinge::detail
