#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hinge/core/limits.hpp"

namespace hinge::cli {

/// A column that a model reads: one feature if it holds numbers, else a 0/1 feature per category.
struct Column {
  std::string name;
  std::vector<std::string> categories = {};
  std::optional<double> mean = std::nullopt;  ///< Of its numbers in training.

  Index features() const { return categories.empty() ? 1 : std::ssize(categories); }
};

/// How a table's rows become a model's features.
struct Schema {
  std::vector<Column> columns;
  std::string label;
  bool named = false;  ///< Whether the names come from a header, and are not just positions.
  std::vector<std::string> order;  ///< The training table's columns, unused ones too.
  bool fills_missing = false;      ///< Whether a missing number stands for its column's mean.

  Index features() const {
    Index count = 0;
    for (const Column& column : columns) count += column.features();
    return count;
  }
};

}  // namespace hinge::cli
