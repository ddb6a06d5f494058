#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>

#include "hinge/core/error.hpp"
#include "hinge/core/index.hpp"
#include "hinge/core/number_text.hpp"

// Numbers from text, whatever the locale.

namespace hinge::detail {

/// Reads all of `text` into `value`. Unlike std::from_chars, it allows a plus sign.
std::errc read_whole(std::string_view text, Arithmetic auto& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const last = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), last, value);
  return stop == last ? error : std::errc::invalid_argument;
}

/// The nearest double, if all of `text` is a finite decimal number in its range.
inline std::optional<double> read_number(std::string_view text) {
  double value = 0;
  if (read_whole(text, value) != std::errc() || !is_finite(value)) return std::nullopt;
  return value;
}

/// The value, if all of `text` is a decimal integer that fits.
inline std::optional<Index> read_integer(std::string_view text) {
  Index value = 0;
  if (read_whole(text, value) != std::errc()) return std::nullopt;
  return value;
}

/// Why read_number refused `text`, in words that follow "the value" or "the label".
inline const char* number_fault(std::string_view text) {
  if (text.empty()) return "is missing";
  double value = 0;
  const std::errc error = read_whole(text, value);
  if (error == std::errc::result_out_of_range) return "is outside the range of a double";
  if (error == std::errc()) return "is not a finite number";
  if (text.find(',') != std::string_view::npos) {
    return "has a comma; write a decimal point, and put only spaces between features";
  }
  return "is not a number";
}

}  // namespace hinge::detail
