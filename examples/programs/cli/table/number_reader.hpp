#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "hinge/core/numbers.hpp"

namespace hinge::cli {

/// The cell's value if `mark` is the decimal mark. Besides plain numbers it reads what spreadsheets
/// show: 1,234.5 and 1 234,5; −5, (5) and 5-; $5 and 5 €; 5%, which is 0.05.
std::optional<double> number_with_mark(std::string_view cell, char mark);

/// The cell's value with a decimal point, or failing that with a decimal comma.
std::optional<double> number_with_either_mark(std::string_view cell);

/// Whether the cell is a number under either decimal mark.
bool is_number(std::string_view cell);

/// Whether the cell is empty, or one of the words for "no value": NA, NaN, ? and the like.
bool is_missing(std::string_view cell);

/// The currency sign in a number, if any.
std::string_view currency_of(std::string_view cell);

/// Reads one file's numbers, all with the same decimal mark.
class NumberReader {
 public:
  /// A `mark` of 0 leaves it to the first cell that can be read in only one way. Until then 1,234
  /// is refused, and so is 1.234 if `doubt_points`.
  NumberReader(char mark, bool doubt_points) : mark_(mark), doubt_points_(doubt_points) {}

  /// The usual case is inline, as returning an optional through calls costs more than the parsing.
  [[gnu::always_inline]] std::optional<double> read(std::string_view cell) {
    double value = 0;
    const bool is_plain = (mark_ == '.' || !std::ranges::contains(cell, '.')) &&
                          read_whole(cell, value) == std::errc() && std::isfinite(value);
    if (!is_plain) {
      const std::optional<double> formatted = read_formatted(cell);
      if (!formatted) return std::nullopt;
      value = *formatted;
    }
    return value;
  }

  /// Why read() refused a cell, in words that follow the cell's text.
  std::string fault(std::string_view cell) const;

 private:
  std::optional<double> read_formatted(std::string_view cell);

  char mark_;
  bool doubt_points_;
};

}  // namespace hinge::cli
