#include "table/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>

#include "table/number_reader.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

/// How often each value occurs in a column, below the first row.
std::map<std::string_view, Index> values_below(std::span<const HeadRow> rows, std::size_t column) {
  std::map<std::string_view, Index> counts;
  for (const HeadRow& row : rows.subspan(1)) {
    if (column < row.cells.size() && !row.cells[column].empty()) ++counts[row.cells[column]];
  }
  return counts;
}

/// How many cells count 0, 1, 2, ..., as pandas names columns that have no names.
Index counted_names(const std::vector<std::string>& cells) {
  Index next = 0;
  for (const std::string& cell : cells) {
    if (is_number(cell) && cell != std::to_string(next++)) return 0;
  }
  return next;
}

bool is_year(double value) { return value >= 1800 && value <= 2200 && value == std::trunc(value); }

}  // namespace

bool has_expected_names(std::span<const HeadRow> rows, const std::vector<std::string>& expected) {
  std::set<std::string> wanted;
  for (const std::string& name : expected) wanted.insert(folded(name));
  const std::vector<std::string>& cells = rows.front().cells;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (wanted.erase(folded(cells[column])) == 0 || is_number(cells[column])) continue;
    if (!values_below(rows, column).contains(cells[column])) return true;
  }
  return wanted.empty() && expected.size() > 1;
}

std::optional<bool> looks_like_header(std::span<const HeadRow> rows) {
  const std::vector<std::string>& cells = rows.front().cells;
  Index names = 0;    // Words that stand above numbers, or above a few often repeated words.
  Index numbers = 0;  // Numbers above numbers.
  Index repeats = 0;  // Words that occur again below.
  Index words_above_numbers = 0;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string& cell = cells[column];
    if (cell.empty()) continue;
    const auto below = values_below(rows, column);
    Index numeric = 0;
    for (const auto& [value, count] : below) numeric += is_number(value) ? count : 0;
    const bool is_stray = 5 * numeric > 4 * std::ssize(rows);  // Even if it occurs again.
    const auto is_common = [](const auto& value) { return value.second >= 3; };
    if (is_number(cell)) {
      ++numbers;
    } else if ((below.contains(cell) && !is_stray) || is_missing(cell)) {
      ++repeats;
    } else if (numeric > 0) {
      ++words_above_numbers;
    } else if (rows.size() > 10 && std::ranges::all_of(below, is_common)) {
      ++names;
    }
  }
  names += words_above_numbers;
  if (numbers == 0 && (words_above_numbers > 0 || repeats == 0)) return true;
  const Index counted = counted_names(cells);
  if (counted >= 2 && (names > 0 || cells.front().empty())) return true;
  if (names > 0 || counted >= 3) return std::nullopt;
  return false;
}

bool has_numbers_as_names(std::span<const HeadRow> rows) {
  if (rows.size() <= 5) return false;  // Too few to show a column's range.
  std::vector<double> names;
  bool all_far = true;
  bool all_years = true;
  for (std::size_t column = 0; column < rows.front().cells.size(); ++column) {
    const std::optional<double> name = number_with_either_mark(rows.front().cells[column]);
    std::set<double> below;
    for (const auto& [cell, count] : values_below(rows, column)) {
      if (const std::optional<double> value = number_with_either_mark(cell)) below.insert(*value);
    }
    if (!name || below.empty()) continue;
    if (below.contains(*name)) return false;
    const double range = *below.rbegin() - *below.begin();
    all_far = all_far && (*name < *below.begin() - range || *name > *below.rbegin() + range);
    all_years = all_years && is_year(*name) && !std::ranges::all_of(below, is_year);
    names.push_back(*name);
  }
  bool even = names.size() >= 3 && names[1] != names[0];
  for (std::size_t k = 2; even && k < names.size(); ++k) {
    even = names[k] - names[k - 1] == names[1] - names[0];
  }
  return even || ((all_far || all_years) && names.size() >= 2);
}

}  // namespace hinge::cli
