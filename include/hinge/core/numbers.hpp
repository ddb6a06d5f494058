#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "hinge/core/limits.hpp"
#include "hinge/detail/core/compiler.hpp"

// Numbers to and from text, whatever the locale.
namespace hinge {

template <class T>
concept BuiltinNumber = std::is_arithmetic_v<T>;

/// Appends the shortest text that reads back as exactly this value, unless `format` holds further
/// arguments for std::to_chars.
void append_number(std::string& text, BuiltinNumber auto value, auto... format) {
  std::array<char, 48> buffer{};
  char* const first = buffer.data();
  text.append(first, std::to_chars(first, first + buffer.size(), value, format...).ptr);
}

/// Appends what printf's %.{digits}g would, several times faster.
inline void append_rounded(std::string& text, double value, int digits) {
  append_number(text, value, std::chars_format::general, digits);
}

template <BuiltinNumber T>
std::string number_text(T value) {
  std::string text;
  append_number(text, value);
  return text;
}

/// Reads all of `text` into `value`. Unlike std::from_chars, it allows a plus sign.
std::errc read_whole(std::string_view text, BuiltinNumber auto& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const last = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), last, value);
  return stop == last ? error : std::errc::invalid_argument;
}

/// The nearest double, if all of `text` is a finite decimal number in its range.
inline std::optional<double> read_number(std::string_view text) {
  double value = 0;
  if (read_whole(text, value) != std::errc() || !detail::is_finite(value)) return std::nullopt;
  return value;
}

/// The value, if all of `text` is a decimal integer that fits.
inline std::optional<Index> read_integer(std::string_view text) {
  Index value = 0;
  if (read_whole(text, value) != std::errc()) return std::nullopt;
  return value;
}

}  // namespace hinge
