#pragma once

#include <array>
#include <charconv>
#include <string>

namespace svm {

/// Appends what printf's %.{digits}g would, several times faster.
inline void append_rounded(std::string& text, double value, int digits) {
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  const auto format = std::chars_format::general;
  text.append(first, std::to_chars(first, first + buffer.size(), value, format, digits).ptr);
}

}  // namespace svm
