#pragma once

#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <istream>
#include <optional>
#include <string_view>
#include <system_error>

#include "hinge/io/text_blocks.hpp"

namespace hinge::detail {

/// Why read_number refused `text`, in words that follow "the value" or "the label".
inline const char* number_fault(std::string_view text) {
  if (text.empty()) return "is missing";
  double value = 0;
  const std::errc error = read_whole(text, value);
  if (error == std::errc::result_out_of_range) return "is outside the range of a double";
  if (error == std::errc()) return "is not a finite number";
  if (text.contains(',')) {
    return "has a comma; write a decimal point, and put only spaces between features";
  }
  return "is not a number";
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
    const char ending = *at_++;
    if (ending == '\r' && at_ != last && *at_ == '\n') ++at_;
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

/// Reads a file that a program wrote, word by word. Every fault is given its line's number.
class TextLines {
 public:
  TextLines(std::istream& stream, std::string_view name) : blocks_(stream, name), name_(name) {}

  std::string_view name() const { return name_; }
  Index line() const { return line_; }

  /// Moves to the next line that has a word, if there is one.
  bool next() {
    do {
      if (rest_.empty()) rest_ = blocks_.next(line_ + 1);
      if (rest_.empty()) return false;
      ++line_;
      scan_ = Scanner(take_lines(rest_, 0).data());
      scan_.skip("\xEF\xBB\xBF");
    } while (!has_word());
    return true;
  }

  bool has_word() { return scan_.find_word(); }

  std::string_view word() {
    scan_.find_word();
    return scan_.word();
  }

  /// From the next word to the end of the line, inclusive.
  std::string_view rest_of_line() {
    scan_.find_word();
    return {scan_.position(), rest_.data()};
  }

  /// `what` names the number in messages.
  double number(std::string_view what) {
    scan_.find_word();
    const Scanner start = scan_;
    double value = 0;
    if (!scan_.number(value)) {
      refuse({excerpt(start.peek_word()), ": ", what, " ", number_fault(start.peek_word())});
    }
    return value;
  }

  int integer(std::string_view what, Index least, Index most) {
    const double value = number(what);
    if (value != std::trunc(value) || value < double(least) || value > double(most)) {
      refuse({what, " must be a whole number from ", least, " to ", most, ", not ",
              number_text(value)});
    }
    return static_cast<int>(value);
  }

  void end_line() {
    if (has_word()) refuse({excerpt(word()), ": expected the end of the line"});
  }

  [[noreturn]] HINGE_NOINLINE void refuse(MessageParts cause) const {
    fail({name_, ", line ", line_, ": ", join(cause)});
  }

 private:
  TextBlocks blocks_;
  std::string_view name_;
  std::string_view rest_;  ///< The block's lines after this one.
  Scanner scan_{"\n"};
  Index line_ = 0;
};

}  // namespace hinge::detail
