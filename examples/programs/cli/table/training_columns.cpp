#include "table/training_columns.hpp"

#include <algorithm>
#include <utility>

#include "table/column_checks.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

/// Labels such as 007, or too long for a double, would not come back as they were written.
bool is_code(std::string_view cell) {
  const bool digits = cell.find_first_not_of("0123456789") == cell.npos;
  return digits && (cell.size() > 15 || (cell.size() > 1 && cell[0] == '0'));
}

void check_name(const Table& table, Index column) {
  if (table.names()[column].empty()) {
    refuse("{0}: column {1} has values but no name; name it, or leave it out with --ignore {1}",
           table.file(), column + 1);
  }
  table.find(table.names()[column]);  // Refuses a name that two columns have.
}

void check_label(const Table& table, const ColumnValues& values) {
  check_name(table, values.column());
  if (!values.words().empty() && is_identifier(table, values)) {
    refuse(
        "{}: the label column, {}, has {} different values in {} rows, so it looks like an ID "
        "or free text; choose another with --label",
        table.file(), cited(table.names()[values.column()]), values.words().size(), values.rows());
  }
}

}  // namespace

TrainingColumns::TrainingColumns(Table& table, const ColumnOptions& options, bool needs_labels) {
  if (table.title_lines() > 0) {
    notes.push_back(
        fmt::format("lines skipped as a title above the table: {}", table.title_lines()));
  }
  const ColumnRoles roles(table, options, needs_labels);
  read_cells(table, roles);
  check_cells(table, options.fill_missing);
  std::erase_if(features, [&](const ColumnValues& values) {
    return leave_out(table, values, roles.numeric[values.column()]);
  });
  if (features.empty()) {
    refuse("{} has no column to learn from: {}", table.file(),
           notes.empty() ? "those that are left are empty" : notes.back());
  }
  if (label) check_label(table, *label);
}

void TrainingColumns::read_cells(Table& table, const ColumnRoles& roles) {
  feature_numbers = std::make_unique<NumberGrid>(std::max<Index>(1, std::ssize(roles.features)));
  features.reserve(roles.features.size());
  for (const Index column : roles.features)
    features.emplace_back(column, roles.categorical[column], *feature_numbers,
                          std::ssize(features));
  if (roles.weight) weight.emplace(*roles.weight, false, *other_numbers, 1);
  std::optional<ColumnValues> label_as_text;
  if (roles.label) {
    label.emplace(*roles.label, roles.categorical[*roles.label], *other_numbers, 0);
    label_as_text.emplace(*roles.label, true, *other_numbers, 0);
  }
  if (!table.next()) refuse("{} has a header but no rows", table.file());
  for (bool more = true; more; more = table.next()) {
    lines.push_back(table.line());
    feature_numbers->add_row();
    other_numbers->add_row();
    for (ColumnValues& values : features) values.add(table);
    if (weight) weight->add(table);
    if (label) label->add(table);
    if (label_as_text) label_as_text->add(table);
    if (label_as_text && std::ssize(label_as_text->words()) > max_classes) label_as_text.reset();
  }
  if (label_as_text && label->words().empty() && !roles.numeric[*roles.label] &&
      std::ranges::any_of(label_as_text->words(),
                          [](const auto& word) { return is_code(word.text); })) {
    label = std::move(label_as_text);
  }
}

/// Reports the first fault of each column at once, so that one round of editing mends them.
void TrainingColumns::check_cells(const Table& table, bool fill_missing) const {
  std::string faults;
  Index count = 0;
  const auto check = [&](const ColumnValues& values, Role role) {
    const std::optional<std::string> fault = column_fault(table, values, role);
    if (fault && ++count <= 8) faults += (count > 1 ? "\n" : "") + *fault;
  };
  for (const ColumnValues& values : features) {
    check(values, fill_missing ? Role::FilledFeature : Role::Feature);
  }
  if (label) check(*label, Role::Label);
  if (weight) check(*weight, Role::Weight);
  if (count > 8) faults += fmt::format("\n{} more columns have such faults", count - 8);
  if (count > 0) throw Error(faults);
}

bool TrainingColumns::leave_out(const Table& table, const ColumnValues& values, bool is_numeric) {
  const std::string& name = table.names()[values.column()];
  const bool has_numbers = values.number_count() > 0;
  if (!has_numbers && values.words().size() == 1 && is_missing(values.words()[0].text)) {
    if (!name.empty()) notes.push_back("column " + cited(name) + " has no values and is left out");
    return true;
  }
  check_name(table, values.column());
  const bool has_words = !values.words().empty();
  if ((is_numeric && !has_words) || !is_identifier(table, values)) return false;
  if (is_numeric) refuse("{}: --numeric names {}, which holds words", table.file(), cited(name));
  // As categories, dates and names would give a model that knows nothing of any new row.
  notes.push_back(
      has_words
          ? fmt::format(
                "column {} is left out, as it looks like IDs, dates or free text; to learn from "
                "it, add a column of numbers or of a few categories, such as the weekday",
                cited(name))
          : fmt::format("column {} is left out, as it looks like IDs; if it is a measurement, "
                        "--numeric {} keeps it",
                        cited(name), shell_word(name)));
  return true;
}

}  // namespace hinge::cli
