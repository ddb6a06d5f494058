#include "table/column_checks.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "text.hpp"

namespace hinge::cli {
namespace {

using Word = ColumnValues::Word;

struct Fault {
  const Word* word;
  std::string cause;  // Follows the word.
};

bool is_feature(Role role) { return role == Role::Feature || role == Role::FilledFeature; }

bool has_fewer_numbers_than(const ColumnValues& values, Index limit) {
  std::set<double> distinct;
  for (Index row = 0; row < values.rows() && std::ssize(distinct) < limit; ++row) {
    if (!values.is_word(row)) distinct.insert(values.number_at(row));
  }
  return std::ssize(distinct) < limit;
}

/// Whether it is a number that would be out of place: numbers are rare, and vary less than words.
bool is_text(const ColumnValues& values) {
  if (values.number_count() == 0) return true;
  const auto is_plain = [](const Word& word) {
    return !is_missing(word.text) && !is_number(word.text);
  };
  return 5 * values.number_count() <= values.rows() &&
         has_fewer_numbers_than(values, std::ranges::count_if(values.words(), is_plain));
}

/// Whether new rows are likely to have only values that these have: they are few, and they repeat.
bool could_be_categories(const ColumnValues& values) {
  const Index most = std::min<Index>(20, values.rows() / 2);
  return has_fewer_numbers_than(values, most + 1 - std::ssize(values.words()));
}

std::optional<Fault> stray_word(const Table& table, const ColumnValues& values, Role role,
                                const std::string& or_else) {
  const bool has_numbers = values.number_count() > 0 || role == Role::Weight;
  for (const Word& word : values.words()) {
    const bool missing = values.all_words() ? word.text.empty() : is_missing(word.text);
    if (missing && !is_feature(role)) {
      return Fault{&word, fmt::format("is a missing {0}; fill it in, delete the row, or choose "
                                      "another column with --{0}{1}",
                                      role == Role::Label ? "label" : "weight",
                                      word.text.empty() ? "" : or_else)};
    }
    if (missing && has_numbers && role == Role::Feature) {
      return Fault{&word,
                   "is a missing number; fill it in, use --fill-missing for the column's mean, or "
                   "--ignore the column"};
    }
    if (missing || values.all_words()) continue;
    if (is_number(word.text)) return Fault{&word, table.number_fault(word.text)};
    if (role == Role::Weight) return Fault{&word, "is not a number, as a weight must be"};
    if (has_numbers) {
      return Fault{&word,
                   fmt::format("is not a number, as {} of the column's {} cells are; correct it{}",
                               values.number_count(), values.rows(), or_else)};
    }
  }
  return std::nullopt;
}

/// As categories, "3 kg" and "4 kg" would be no closer than "3 kg" and "90 kg".
std::optional<Fault> numbers_with_unit(const ColumnValues& values, const std::string& or_else) {
  std::map<std::string_view, Index> units;
  for (const Word& word : values.words()) {
    const std::string_view text = word.text;
    const std::size_t end = text.find_last_of("0123456789") + 1;
    if (!is_number(text.substr(0, end))) continue;
    const Index count = ++units[text.substr(end)];
    if (count >= 3 && 2 * count > std::ssize(values.words())) {
      return Fault{&word, "is a number with a unit; remove the unit from the cells" + or_else};
    }
  }
  return std::nullopt;
}

std::optional<Fault> respelled_word(const ColumnValues& values, const std::string& or_else) {
  std::map<std::string, const Word*> seen;
  for (const Word& word : values.words()) {
    const auto [at, is_new] = seen.emplace(folded(word.text), &word);
    if (is_new) continue;
    const bool is_rarer = word.count <= at->second->count;
    const Word* const usual = is_rarer ? at->second : &word;
    return Fault{is_rarer ? &word : at->second,
                 fmt::format("looks like another spelling of {} on line {}; make them the same{}",
                             cited(usual->text), usual->line, or_else)};
  }
  return std::nullopt;
}

/// Three runs of digits with the same mark between them, and perhaps a time after.
bool is_date(std::string_view text, std::size_t year_digits) {
  std::size_t longest = 0;
  const auto take_digits = [&] {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    longest = std::max(longest, count);
    return count >= 1 && count <= 4;
  };
  if (!take_digits() || text.find_first_of("-./") != 0) return false;
  const char mark = text[0];
  for (int part = 0; part < 2; ++part) {
    if (!text.starts_with(mark)) return false;
    text.remove_prefix(1);
    if (!take_digits()) return false;
  }
  return longest >= year_digits;
}

bool is_named_as_id(const std::string& name) {
  const std::string key = folded(name);
  if (key == "id" || key == "index" || key == "row" || key == "no" || key == "#") return true;
  if (name.size() < 3 || !key.ends_with("id")) return false;
  const auto before = static_cast<unsigned char>(name[name.size() - 3]);
  return std::isalpha(before) == 0 || (std::islower(before) != 0 && name[name.size() - 2] == 'I');
}

}  // namespace

std::optional<std::string> column_fault(const Table& table, const ColumnValues& values, Role role) {
  const std::string name = shell_word(table.names()[values.column()]);
  const std::string or_ignore =
      is_feature(role) ? ", or leave the column out with --ignore " + name : "";
  const std::string or_keep =
      ", or if the cells are categories as written, use --categorical " + name;
  const bool is_words = role != Role::Weight && is_text(values);
  const bool is_free_text = is_words && is_identifier(table, values);
  const bool may_keep = role != Role::Weight && could_be_categories(values);
  const std::string or_else = (may_keep || (is_words && !is_free_text) ? or_keep : "") + or_ignore;

  std::optional<Fault> fault;
  if (!is_words || values.number_count() == 0) fault = stray_word(table, values, role, or_else);
  if (!fault && is_words && !values.all_words()) {
    fault = numbers_with_unit(values, (may_keep ? or_keep : "") + or_ignore);
    if (!fault && !is_free_text && values.number_count() > 0) {
      fault =
          Fault{&values.first_number(),
                fmt::format("is a number, but {} of the column's {} cells are not; correct it{}",
                            values.rows() - values.number_count(), values.rows(), or_else)};
    }
    if (!fault && !is_free_text) fault = respelled_word(values, or_else);
  }
  if (!fault) return std::nullopt;
  const Word& word = *fault->word;
  return fmt::format("{}: {} {}", table.place(word.line, values.column()), cited_cell(word.text),
                     fault->cause);
}

bool is_identifier(const Table& table, const ColumnValues& values) {
  if (values.all_words()) return false;
  if (is_text(values)) {
    Index filled = values.rows() - values.number_count();
    for (const Word& word : values.words()) filled -= word.text.empty() ? word.count : 0;
    const Index distinct = std::ssize(values.words());
    // A few such values may be versions, like 1.2.3, unless they have a year of four digits.
    const auto is_dated = [&](const Word& word) {
      return is_date(word.text, distinct > 12 ? 1 : 4);
    };
    if (2 * std::ranges::count_if(values.words(), is_dated) > distinct) return true;
    return (distinct >= 6 && distinct >= filled) || (distinct > 20 && 2 * distinct > filled);
  }
  if (!is_named_as_id(table.names()[values.column()]) || !values.words().empty()) return false;
  std::set<double> seen;
  for (Index row = 0; row < values.rows(); ++row) {
    const double number = values.number_at(row);
    if (number != std::trunc(number) || !seen.insert(number).second) return false;
  }
  return true;
}

}  // namespace hinge::cli
