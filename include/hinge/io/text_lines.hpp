#pragma once

#include <cmath>
#include <istream>
#include <string_view>

#include "hinge/core/error.hpp"
#include "hinge/io/scanner.hpp"
#include "hinge/io/text_blocks.hpp"

namespace hinge::detail {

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

  [[noreturn]] HINGE_NOINLINE void refuse(Message cause) const {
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
