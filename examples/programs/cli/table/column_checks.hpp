#pragma once

#include <optional>
#include <string>

#include "table/column_values.hpp"

// Whether a column is plainly numbers or plainly categories.
namespace hinge::cli {

enum class Role { Feature, FilledFeature, Label, Weight };

/// A message that names the line, the column and the way out; nothing if the column is sound.
std::optional<std::string> column_fault(const Table& table, const ColumnValues& values, Role role);

/// Whether it tells rows apart rather than describes them: names, dates, free text, numeric IDs.
bool is_identifier(const Table& table, const ColumnValues& values);

}  // namespace hinge::cli
