#pragma once

#include <string>
#include <vector>

#include "hinge/io/dataset.hpp"
#include "table/schema.hpp"
#include "table/table.hpp"
#include "text.hpp"

namespace hinge::cli {

/// Which cells to take, of those that the model may have no value for.
struct Leniency {
  bool fill_missing = false;
  bool allow_unseen = false;
  bool allow_negative = true;
};

/// Turns a table's rows into the features that a model was trained on.
class RowEncoder {
 public:
  /// The schema's k-th column is the table's `positions[k]`.
  RowEncoder(Table& table, const Schema& schema, std::vector<Index> positions, Leniency leniency);

  /// Appends the table's current row.
  void encode(DatasetRows& rows);

  /// How many cells were treated leniently, in words.
  std::vector<std::string> notes() const;

 private:
  double number_in(Index k);
  std::optional<int> category_in(Index k);

  Table& table_;
  const Schema& schema_;
  std::vector<Index> positions_;
  std::vector<Positions> categories_;
  Leniency leniency_;
  Index filled_ = 0;
  Index unseen_ = 0;
};

}  // namespace hinge::cli
