#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/schema.hpp"
#include "table/table.hpp"

namespace hinge::cli {

/// Where a model's columns are in another table.
struct ColumnMatch {
  std::vector<Index> columns;  ///< For each of the schema's.
  std::optional<Index> label;
};

/// By name if both have names, else by position. `label`, unless empty, overrides the schema's.
ColumnMatch match_columns(const Table& table, const Schema& schema, const std::string& label);

}  // namespace hinge::cli
