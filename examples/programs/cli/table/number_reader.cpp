#include "table/number_reader.hpp"

#include <algorithm>
#include <array>

#include "text.hpp"

namespace hinge::cli {
namespace {

bool strip_front(std::string_view& text, std::string_view part) {
  if (!text.starts_with(part)) return false;
  text = trimmed(text.substr(part.size()));
  return true;
}

bool strip_back(std::string_view& text, std::string_view part) {
  if (!text.ends_with(part)) return false;
  text = trimmed(text.substr(0, text.size() - part.size()));
  return true;
}

/// Moves the digits that `text` starts with to `digits`, and counts them.
std::size_t take_digits(std::string_view& text, std::string& digits) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  digits += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

/// An unsigned number, perhaps with its thousands grouped.
std::optional<double> grouped_number(std::string_view text, char mark) {
  std::string plain;
  const std::size_t leading = take_digits(text, plain);
  if (leading == 0 && !text.starts_with(mark)) return std::nullopt;
  if (leading >= 1 && leading <= 3 && plain[0] != '0' && !text.empty() && text[0] != mark) {
    for (const std::string_view gap :
         {mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "’"}) {
      if (!text.starts_with(gap)) continue;
      while (text.starts_with(gap)) {
        text.remove_prefix(gap.size());
        if (take_digits(text, plain) != 3) return std::nullopt;
      }
      if (text.find_first_of("eE") != text.npos) return std::nullopt;
      break;
    }
  }
  if (text.starts_with(mark)) {
    plain += '.';
    text.remove_prefix(1);
  } else if (text.starts_with('.')) {
    return std::nullopt;
  }
  return read_number(plain += text);
}

std::optional<double> formatted_number(std::string_view cell, char mark) {
  const auto strip_minus = [&] { return strip_front(cell, "-") || strip_front(cell, "−"); };
  const bool bracketed = cell.ends_with(')') && strip_front(cell, "(") && strip_back(cell, ")");
  bool negative = bracketed || strip_minus() || strip_back(cell, "-");
  if (!negative) strip_front(cell, "+");
  const std::string_view currency = currency_of(cell);
  if (!currency.empty() && (strip_front(cell, currency) || strip_back(cell, currency))) {
    negative = negative || strip_minus();
  }
  const double divisor = strip_back(cell, "%") ? 100 : 1;
  const std::optional<double> size = grouped_number(cell, mark);
  if (!size) return std::nullopt;
  return (negative ? -*size : *size) / divisor;
}

}  // namespace

std::optional<double> number_with_mark(std::string_view cell, char mark) {
  if (mark == '.') {
    if (const auto plain = read_number(cell)) return plain;
  } else if (std::array<char, 32> copy{}; cell.size() <= copy.size()) {
    const auto swap_marks = [](char c) { return c == ',' ? '.' : c == '.' ? ',' : c; };
    std::transform(cell.begin(), cell.end(), copy.begin(), swap_marks);
    if (const auto plain = read_number({copy.data(), cell.size()})) return plain;
  }
  return formatted_number(cell, mark);
}

std::optional<double> number_with_either_mark(std::string_view cell) {
  const std::optional<double> value = number_with_mark(cell, '.');
  return value ? value : number_with_mark(cell, ',');
}

bool is_number(std::string_view cell) { return number_with_either_mark(cell).has_value(); }

bool is_missing(std::string_view cell) {
  constexpr std::array words{"", "na", "n/a", "#n/a", "nan", "null", "?"};
  return cell.size() <= 4 && std::ranges::contains(words, folded(cell));
}

std::string_view currency_of(std::string_view cell) {
  for (const std::string_view sign : {"$", "€", "£", "¥", "₹"}) {
    if (cell.contains(sign)) return sign;
  }
  return {};
}

std::optional<double> NumberReader::read_formatted(std::string_view cell) {
  if (mark_ != 0) return number_with_mark(cell, mark_);
  const std::optional<double> with_point = number_with_mark(cell, '.');
  if (std::ranges::none_of(cell, [](char c) { return c == '.' || c == ','; })) {
    return with_point;
  }
  const std::optional<double> with_comma = number_with_mark(cell, ',');
  if (!with_point && !with_comma) return std::nullopt;
  if (with_point && with_comma && (doubt_points_ || cell.contains(','))) {
    return std::nullopt;
  }
  mark_ = with_point ? '.' : ',';
  return with_point ? with_point : with_comma;
}

std::string NumberReader::fault(std::string_view cell) const {
  const auto with_point = number_with_mark(cell, '.');
  const auto with_comma = number_with_mark(cell, ',');
  if (with_point && with_comma) {
    return fmt::format("may be {} or {}; say which with --decimal point or --decimal comma",
                       *with_point, *with_comma);
  }
  if (!with_point && !with_comma) return "is not a number";
  return fmt::format("has a decimal {}, but the file's numbers are read with a decimal {}",
                     with_point ? "point" : "comma", mark_ == '.' ? "point" : "comma");
}

}  // namespace hinge::cli
