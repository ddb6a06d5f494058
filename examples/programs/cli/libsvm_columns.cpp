#include "libsvm_columns.hpp"

#include <algorithm>
#include <utility>

#include "table/numbering.hpp"
#include "text.hpp"

namespace hinge::cli {

LibsvmColumns::LibsvmColumns(const SavedModel& saved, std::string file,
                             std::optional<FirstIndex> given)
    : file_(std::move(file)),
      features_(saved.model.layout().features()),
      precomputed_(saved.model.kernel().type == KernelType::Precomputed),
      is_closed_(precomputed_ || !saved.model.layout().sparse || !saved.schema.order.empty()),
      first_(given ? given : saved.model.metadata().first_index),
      may_start_at_one_(!given && first_ == FirstIndex::Zero) {
  for (const Column& column : saved.schema.columns) {
    if (column.categories.empty()) continue;
    refuse("{} is in LIBSVM's format, but the model needs a table with the text column {}", file_,
           cited(column.name));
  }
  // Kernel values count from 1, after a serial number at index 0.
  if (precomputed_ && !given) first_ = FirstIndex::One;
}

void LibsvmColumns::convert(SparseRowMatrix& x, Index rows_before) {
  // The first batch must settle the numbering, since its predictions are written at once.
  if (!first_) first_ = shown_by(x);
  const std::string features =
      fmt::format("the model's features are {} to {}", file_index(0, *first_),
                  file_index(features_ - 1, *first_));
  if (first_ == FirstIndex::One && !precomputed_) {
    if (const std::optional<Index> row = row_with_index_zero(x)) {
      refuse(
          "{}, row {}: it has index 0, but {}; if this file calls the same features 0 to {}, use "
          "--first-index 0; if index 0 is a feature that training lacked, train with that option",
          file_, rows_before + *row + 1, features, features_ - 1);
    }
  }
  may_start_at_one_ = may_start_at_one_ && !row_with_index_zero(x);
  width_ = std::max(width_, x.cols());
  renumber(x, *first_);
  if (!is_closed_) return;
  if (x.cols() > features_) {
    refuse("{} has index {}, but {}", file_, file_index(x.cols() - 1, *first_), features);
  }
  set_width(x, features_);
}

std::vector<std::string> LibsvmColumns::notes() const {
  if (!may_start_at_one_ || width_ != features_ + 1) return {};
  return {
      fmt::format("the model's features are 0 to {}, but {} has index {} and never 0; if it "
                  "numbers them from 1, use --first-index 1",
                  features_ - 1, file_, features_)};
}

/// For a model that the library saved with no first index. One of sparse rows probably came from
/// read_libsvm, whose default is 1. For one of dense rows, the file must use an end of the range.
FirstIndex LibsvmColumns::shown_by(const SparseRowMatrix& x) const {
  if (row_with_index_zero(x)) return FirstIndex::Zero;
  if (!is_closed_ || x.cols() > features_) return FirstIndex::One;
  refuse(
      "{} starts with rows that use neither index 0 nor index {}, so its features may be numbered "
      "from 0 or from 1; say which with --first-index",
      file_, features_);
}

}  // namespace hinge::cli
