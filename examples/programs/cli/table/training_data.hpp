#pragma once

#include <string>
#include <vector>

#include "hinge/io/dataset.hpp"
#include "table/column_roles.hpp"
#include "table/schema.hpp"

namespace hinge::cli {

/// A table or a LIBSVM file, read whole.
struct TrainingData {
  TrainingData(Input& input, const DialectOptions& dialect, const ColumnOptions& options,
               bool needs_labels, bool precomputed);

  /// For a message, such as "lines 4, 9". A LIBSVM file's rows are counted instead, from 1.
  std::string cite_rows(const std::vector<Index>& positions) const;

  std::string file;
  Dataset rows;
  FirstIndex first_index =
      FirstIndex::One;               ///< A table's features count from 1, as its columns do.
  std::vector<std::string> classes;  ///< If the labels are text: ascending, and y is a position.
  std::vector<double> weights;
  std::vector<Index> lines;        ///< Where each row of a table starts.
  Schema schema;                   ///< Empty for a LIBSVM file.
  std::vector<std::string> notes;  ///< What was decided on the user's behalf.
};

}  // namespace hinge::cli
