#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "table/column_roles.hpp"
#include "table/column_values.hpp"

namespace hinge::cli {

/// The columns that training uses, read to the table's end and found sound.
struct TrainingColumns {
  TrainingColumns(Table& table, const ColumnOptions& options, bool needs_labels);

  std::unique_ptr<NumberGrid> feature_numbers;
  std::unique_ptr<NumberGrid> other_numbers =
      std::make_unique<NumberGrid>(2);  ///< The label's and the weight's.
  std::vector<ColumnValues> features;   ///< At least one.
  std::optional<ColumnValues> label;
  std::optional<ColumnValues> weight;
  std::vector<Index> lines;        ///< Where each row starts.
  std::vector<std::string> notes;  ///< What was left out, and why.

 private:
  void read_cells(Table& table, const ColumnRoles& roles);
  void check_cells(const Table& table, bool fill_missing) const;
  bool leave_out(const Table& table, const ColumnValues& values, bool is_numeric);
};

}  // namespace hinge::cli
