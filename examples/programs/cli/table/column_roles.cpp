#include "table/column_roles.hpp"

#include <algorithm>

#include "hinge/core/numbers.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

std::vector<bool> chosen_columns(const Table& table, const std::vector<std::string>& lists) {
  std::vector<bool> chosen(table.columns());
  for (const std::string& list : lists) {
    // Commas part several names, unless they belong to one.
    const char separator = table.find(list) ? '\0' : ',';
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = list.find(separator, start);
      chosen[chosen_column(table, list.substr(start, end - start))] = true;
    }
  }
  return chosen;
}

}  // namespace

std::vector<std::string> ColumnOptions::names() const {
  std::vector<std::string> all{label, weight};
  for (const auto* list : {&ignore, &categorical, &numeric}) {
    all.append_range(*list);
  }
  std::erase_if(all, [](const std::string& name) { return name.empty() || is_number(name); });
  return all;
}

ColumnRoles::ColumnRoles(const Table& table, const ColumnOptions& options, bool needs_labels)
    : categorical(chosen_columns(table, options.categorical)),
      numeric(chosen_columns(table, options.numeric)) {
  if (!options.label.empty()) label = chosen_column(table, options.label);
  if (!options.weight.empty()) weight = chosen_column(table, options.weight);
  if (label && label == weight) refuse("--label and --weight name the same column");
  const std::vector<bool> ignored = chosen_columns(table, options.ignore);
  for (Index column = 0; column < table.columns(); ++column) {
    if (ignored[column] || column == label || column == weight) continue;
    if (!table.is_row_numbers(column)) features.push_back(column);
  }
  if (!label && needs_labels && !features.empty()) {
    label = features.back();
    features.pop_back();
  }
  if (features.empty()) {
    refuse(
        "{} has no column to learn from, only {}; if its cells are not parted by commas, "
        "semicolons or tabs, give --separator",
        table.file(), cited(table.names()));
  }
}

Index chosen_column(const Table& table, const std::string& name) {
  if (const std::optional<Index> column = table.find(name)) return *column;
  const Index number = read_integer(name).value_or(0);
  if (number >= 1 && number <= table.columns()) return number - 1;
  if (!table.has_header()) {
    refuse("{} has no header, so give a number from 1 to {} in place of {}", table.file(),
           table.columns(), cited(name));
  }
  refuse("{} has no column {}; it has {}", table.file(), cited(name), cited(table.names()));
}

}  // namespace hinge::cli
