#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/core/error.hpp"

namespace hinge::detail {

/// A constant that is exactly this value, and is never taken for an integer.
template <std::floating_point T>
std::string c_number(T value) {
  std::string text = number_text(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::same_as<T, float> ? text + 'f' : text;
}

/// A string of exactly these bytes, spelt in ASCII without anything that a compiler would act on.
inline std::string c_string(std::string_view text) {
  require(text.find('\0') == std::string_view::npos,
          {"a label or a name holds a zero byte, which would cut a C string short"});
  const bool literal = text.size() <= 4095;  // C99 promises no longer string literal.
  std::string source = literal ? "\"" : "(const char[]){";
  for (const char letter : text) {
    const int byte = static_cast<unsigned char>(letter);
    if (!literal) source += "\n'";
    if (byte >= ' ' && byte <= '~' && std::string_view("\"'\\?*").find(letter) == text.npos) {
      source += letter;
    } else {
      source += join({"\\", byte / 64, byte / 8 % 8, byte % 8});
    }
    if (!literal) source += "',";
  }
  return source + (literal ? "\"" : " 0}");
}

/// Writes C in which every name has a prefix.
class CWriter {
 public:
  CWriter(std::ostream& stream, std::string_view prefix) : stream_(stream), prefix_(prefix) {
    bool valid = !prefix.empty();
    for (const char letter : prefix) {
      const bool small = letter >= 'a' && letter <= 'z';
      const bool joins = letter == '_' || (letter >= '0' && letter <= '9');
      valid &= small || (letter >= 'A' && letter <= 'Z') || (joins && !capitals_.empty());
      capitals_ += small ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    require(valid, {"the prefix must be a letter and then letters, digits or underscores, not \"",
                    prefix, "\""});
  }

  /// The library's own text, in which @ stands for the prefix and $ for it in capitals.
  void code(MessageParts parts) {
    for (const char letter : join(parts)) {
      if (letter == '@' || letter == '$') {
        stream_ << (letter == '@' ? prefix_ : capitals_) << '_';
      } else {
        stream_.put(letter);
      }
    }
  }

  void text(std::string_view bytes) { stream_ << c_string(bytes); }

  void array(std::string_view name, const std::vector<std::string>& texts) {
    list("char *const", name, texts, c_string);
  }

  /// In the narrower of two types that holds them all.
  void array(std::string_view name, const std::vector<int>& indices) {
    const bool narrow =
        std::all_of(indices.begin(), indices.end(), [](int i) { return i < 65536; });
    list(narrow ? "unsigned short" : "long", name, indices, number_text<int>);
  }

  void array(std::string_view name, const std::vector<double>& values) {
    const auto fits = [](double value) {
      return std::abs(value) <= std::numeric_limits<float>::max() && float(value) == value;
    };
    if (std::all_of(values.begin(), values.end(), fits)) {
      list("float", name, values, [](double value) { return c_number(float(value)); });
    } else {
      list("double", name, values, c_number<double>);
    }
  }

  template <class T, std::invocable<const T&> Spell>
  void list(std::string_view type, std::string_view name, const std::vector<T>& values,
            const Spell& spell) {
    code({"static const ", type, " @", name, "[] = {\n"});
    std::string line = values.empty() ? "  0" : " ";  // C has no empty arrays.
    for (const T& value : values) {
      const std::string item = spell(value);
      if (line.size() > 1 && line.size() + item.size() > 98) {
        stream_ << line << '\n';
        line.resize(1);
      }
      line.append(" ").append(item).append(",");
    }
    stream_ << line << "\n};\n";
  }

 private:
  std::ostream& stream_;
  std::string prefix_;
  std::string capitals_;
};

}  // namespace hinge::detail
