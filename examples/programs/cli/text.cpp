#include "text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "hinge/core/numbers.hpp"

namespace hinge::cli {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::optional<std::string> mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(bytes_of(text), std::ssize(text), &result, utf8proc_option_t(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) return std::nullopt;
  return std::string(result, result + size);
}

/// Removes the first character and returns its bytes. A stray byte has a negative `code`.
std::string_view take_character(std::string_view& text, utf8proc_int32_t& code) {
  const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  const std::string_view character = text.substr(0, std::max<Index>(size, 1));
  text.remove_prefix(character.size());
  return character;
}

bool is_printable(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool outside_xml = code == 0xFFFE || code == 0xFFFF;
  return code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !reorders && !outside_xml;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::optional<std::string> composed(std::string_view text) {
  return mapped(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  constexpr int options = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  std::string key = mapped(text, options).value_or(std::string(text));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '\0'; });
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}

Positions positions_of(const std::vector<std::string>& texts) {
  Positions positions;
  for (std::size_t k = 0; k < texts.size(); ++k) positions.emplace(texts[k], static_cast<int>(k));
  return positions;
}

std::optional<int> find_text(const Positions& positions, std::string_view text) {
  auto at = positions.find(text);
  if (at == positions.end()) at = positions.find(composed(text).value_or(std::string(text)));
  return at == positions.end() ? std::nullopt : std::optional(at->second);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (utf8proc_int32_t code = 0; !text.empty();) {
    const std::string_view character = take_character(text, code);
    if (is_printable(code)) {
      shown += character;
    } else if (code == '\n') {
      shown += "\\n";
    } else {
      for (const char c : character) {
        shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
      }
    }
  }
  return shown;
}

Index display_width(std::string_view text) {
  Index width = 0;
  for (utf8proc_int32_t code = 0; !text.empty(); width += utf8proc_charwidth(code)) {
    take_character(text, code);
  }
  return width;
}

std::string shortened(std::string_view text, Index width) {
  std::string shown = printable(text.substr(0, 8 * width));
  if (display_width(shown) <= width) return shown;
  std::string_view rest = shown;
  for (utf8proc_int32_t code = 0; width > 1; width -= utf8proc_charwidth(code)) {
    take_character(rest, code);
  }
  return shown.substr(0, shown.size() - rest.size()) + "…";
}

std::string cited(std::string_view text) { return '"' + shortened(text, 50) + '"'; }

std::string cited_cell(std::string_view cell) {
  return cell.empty() ? "the empty cell" : cited(cell);
}

std::string listed(const std::vector<std::string>& texts, std::string (*show)(std::string_view)) {
  constexpr Index most = 12;
  std::string list;
  for (Index k = 0; k < std::min(std::ssize(texts), most); ++k) {
    list += (k > 0 ? ", " : "") + show(texts[k]);
  }
  if (std::ssize(texts) > most) list += fmt::format(" and {} more", std::ssize(texts) - most);
  return list;
}

std::string cited(const std::vector<std::string>& texts) { return listed(texts, cited); }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  const std::string_view start = trimmed(cell);
  if (start.size() > 1 && start.find_first_of("=+-@") == 0 && !read_number(start)) {
    cell.insert(0, "'");
  }
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace hinge::cli
