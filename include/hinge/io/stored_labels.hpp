#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "hinge/core/bytes.hpp"
#include "hinge/data/labels.hpp"
#include "hinge/io/numbers.hpp"

// Labels are stored as label_text gives them, which reads back exactly in every arithmetic type.
namespace hinge {

/// Enums and bool count as integers.
enum class LabelType { Integer, FloatingPoint, Text };

namespace detail {

template <>
struct Encoded<LabelType> {
  using enum LabelType;
  static constexpr std::array values{Integer, FloatingPoint, Text};
};

template <Label T>
inline constexpr LabelType label_type_of = TextLabel<T>             ? LabelType::Text
                                           : std::floating_point<T> ? LabelType::FloatingPoint
                                                                    : LabelType::Integer;

/// The label whose text this is, if T can hold it.
template <Label T>
std::optional<T> label_from_text(const std::string& text) {
  if constexpr (TextLabel<T>) {
    return text;
  } else if constexpr (std::is_enum_v<T>) {
    const auto value = label_from_text<std::underlying_type_t<T>>(text);
    return value ? std::optional(static_cast<T>(*value)) : std::nullopt;
  } else {
    decltype(+T()) value = 0;  // Promoted, as bool and characters cannot be parsed.
    if (read_whole(text, value) != std::errc()) return std::nullopt;
    const auto label = static_cast<T>(value);
    return label_text(label) == text ? std::optional(label) : std::nullopt;
  }
}

template <Label T>
std::vector<T> labels_from_text(const std::vector<std::string>& texts, LabelType type) {
  require(TextLabel<T> == (type == LabelType::Text),
          {"the model's labels are ", TextLabel<T> ? "numbers, not text" : "text, not numbers"});
  std::vector<T> labels;
  for (const std::string& text : texts) {
    const std::optional<T> label = label_from_text<T>(text);
    require(label && (labels.empty() || labels.back() < *label),
            {"the label type asked for cannot hold the model's label ", text});
    labels.push_back(*label);
  }
  return labels;
}

/// Numbers are compared as doubles, in which two long integers may be equal.
inline void check_labels(const std::vector<std::string>& texts, LabelType type) {
  for (std::size_t k = 0; k < texts.size(); ++k) {
    const std::string& text = texts[k];
    const bool whole = text.find_first_not_of("-0123456789") == std::string::npos;
    require(type == LabelType::Text || (read_number(text) && (whole || type != LabelType::Integer)),
            {"label ", k, " is not a number of the stated type"});
    require(
        k == 0 || (type == LabelType::Text
                       ? texts[k - 1] < text
                       : texts[k - 1] != text && read_number(texts[k - 1]) <= read_number(text)),
        {"the labels do not ascend"});
  }
}

}  // namespace detail
}  // namespace hinge
