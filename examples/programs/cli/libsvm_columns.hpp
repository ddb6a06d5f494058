#pragma once

#include <optional>
#include <string>
#include <vector>

#include "saved_model.hpp"

namespace hinge::cli {

/// Turns the indices of a LIBSVM file into a model's columns, one batch of rows after another.
class LibsvmColumns {
 public:
  /// `given` is the first index that the user named, which overrules the model's.
  LibsvmColumns(const SavedModel& saved, std::string file, std::optional<FirstIndex> given);

  /// x has index j as column j, and comes after `rows_before` other rows.
  void convert(SparseRowMatrix& x, Index rows_before);

  /// After the last batch: any doubt that the file is numbered as the model expects.
  std::vector<std::string> notes() const;

 private:
  FirstIndex shown_by(const SparseRowMatrix& x) const;

  std::string file_;
  Index features_;
  bool precomputed_;
  bool is_closed_;  // Whether the model has no place for a feature past those of training.
  std::optional<FirstIndex> first_;
  bool may_start_at_one_;  // Whether it is taken to start at 0 unasked, and has not yet used 0.
  Index width_ = 0;
};

}  // namespace hinge::cli
