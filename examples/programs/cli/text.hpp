#pragma once

#include <fmt/core.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/core/limits.hpp"

// Users' text, made comparable on the way in and harmless on the way out.
namespace hinge::cli {

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// Without spaces at its ends, no-break ones included.
std::string_view trimmed(std::string_view text);

/// With accents composed, so that text which looks equal is equal. Nothing if it is not UTF-8.
std::optional<std::string> composed(std::string_view text);

/// What is left when case, letter width, spaces, underscores and a final period are set aside.
std::string folded(std::string_view text);

/// Looks text up without copying it.
using Positions = std::map<std::string, int, std::less<>>;

Positions positions_of(const std::vector<std::string>& texts);

/// Finds `text` as it is, or else composed.
std::optional<int> find_text(const Positions& positions, std::string_view text);

/// One line of valid UTF-8 with nothing that a terminal would act on; the rest is escaped.
std::string printable(std::string_view text);

/// How many columns of a terminal printable text takes.
Index display_width(std::string_view text);

/// Printable, and cut to about `width` columns.
std::string shortened(std::string_view text, Index width);

/// For a message: shortened, in quotes.
std::string cited(std::string_view text);

/// The same, or "the empty cell".
std::string cited_cell(std::string_view cell);

/// For a message: the first few, and how many more there are.
std::string listed(const std::vector<std::string>& texts,
                   std::string (*show)(std::string_view) = printable);

/// The same, each cited.
std::string cited(const std::vector<std::string>& texts);

/// As a word of a shell command, for a message that suggests one.
std::string shell_word(std::string_view text);

/// As one cell of one line of CSV, which a spreadsheet will not take for a formula.
std::string csv_cell(std::string_view text);

}  // namespace hinge::cli
