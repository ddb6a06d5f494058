#include "table/column_matching.hpp"

#include <algorithm>

#include "table/column_roles.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

void match_by_name(const Table& table, const Schema& schema, ColumnMatch& match) {
  std::vector<std::string> absent;
  std::vector<bool> taken(table.columns());
  for (const Column& column : schema.columns) {
    const std::optional<Index> found = table.find(column.name);
    // Where the model has both "x" and "X", neither may stand in for the other.
    if (!found || taken[*found]) absent.push_back(column.name);
    if (found) taken[*found] = true;
    match.columns.push_back(found.value_or(0));
  }
  if (!absent.empty()) {
    refuse("{} lacks columns that the model needs: {}; it has {}", table.file(), cited(absent),
           cited(table.names()));
  }
  if (!match.label && !schema.label.empty()) match.label = table.find(schema.label);
  if (match.label && taken[*match.label]) match.label.reset();
}

/// The table may hold the training table's columns, or only the model's; with or without the label.
void match_by_position(const Table& table, const Schema& schema, ColumnMatch& match) {
  std::vector<Index> present;
  for (Index column = 0; column < table.columns(); ++column) {
    if (!table.is_row_numbers(column) && column != match.label) present.push_back(column);
  }
  std::vector<std::string> order = schema.order;
  if (!schema.label.empty() && (match.label || order.size() != present.size())) {
    std::erase(order, schema.label);
  }
  if (!order.empty() && order.size() == present.size()) {
    const Positions place = positions_of(order);
    for (const Column& column : schema.columns) {
      match.columns.push_back(present[place.at(column.name)]);
    }
    if (!schema.label.empty() && place.contains(schema.label)) {
      match.label = present[place.at(schema.label)];
    }
    return;
  }
  if (!match.label && schema.order.empty() && present.size() == schema.columns.size() + 1) {
    match.label = present.back();
    present.pop_back();
  }
  if (present.size() != schema.columns.size()) {
    refuse("{} has {} columns, but the model reads {}, and {} no header to match them by",
           table.file(), table.columns(), schema.columns.size(),
           table.has_header() ? "its training data had" : "there is");
  }
  match.columns = present;
}

}  // namespace

ColumnMatch match_columns(const Table& table, const Schema& schema, const std::string& label) {
  ColumnMatch match;
  if (!label.empty()) match.label = chosen_column(table, label);
  (schema.named && table.has_header() ? match_by_name : match_by_position)(table, schema, match);
  return match;
}

}  // namespace hinge::cli
