#pragma once

#include <array>
#include <charconv>
#include <string>
#include <type_traits>

// Numbers as text, whatever the locale.
namespace hinge::detail {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// Appends the shortest text that reads back as exactly this value, unless `format` holds further
/// arguments for std::to_chars.
void append_number(std::string& text, Arithmetic auto value, auto... format) {
  std::array<char, 48> buffer{};
  char* const first = buffer.data();
  text.append(first, std::to_chars(first, first + buffer.size(), value, format...).ptr);
}

/// Appends what printf's %.{digits}g would, several times faster.
inline void append_rounded(std::string& text, double value, int digits) {
  append_number(text, value, std::chars_format::general, digits);
}

template <Arithmetic T>
std::string number_text(T value) {
  std::string text;
  append_number(text, value);
  return text;
}

}  // namespace hinge::detail
