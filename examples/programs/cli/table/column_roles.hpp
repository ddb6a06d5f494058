#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace hinge::cli {

/// Columns, each by its name or by its number from 1.
struct ColumnOptions {
  std::string label;  ///< Empty for the last column, or for none if labels are not needed.
  std::string weight;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  bool fill_missing = false;

  bool operator==(const ColumnOptions&) const = default;

  /// The columns that are mentioned by name.
  std::vector<std::string> names() const;
};

/// The same options, as positions in one table.
struct ColumnRoles {
  ColumnRoles(const Table& table, const ColumnOptions& options, bool needs_labels);

  std::optional<Index> label;
  std::optional<Index> weight;
  std::vector<Index> features;
  std::vector<bool> categorical;  ///< For each of the table's columns.
  std::vector<bool> numeric;
};

/// The column that the user means by a name or a number; an error lists those there are.
Index chosen_column(const Table& table, const std::string& name);

}  // namespace hinge::cli
