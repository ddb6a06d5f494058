#pragma once

#include "hinge/core/error.hpp"
#include "hinge/data/samples.hpp"

namespace hinge {

/// The columns that a model was trained on. A file's features keep their indices, so a one-based
/// file leaves column 0 empty, and a dense row for it starts at column 1.
struct Layout {
  Index columns = 0;
  bool sparse = false;
  bool uses_column_zero = true;

  bool operator==(const Layout&) const = default;

  Index first_feature() const { return sparse && !uses_column_zero && columns > 0 ? 1 : 0; }

  /// The width of a dense row.
  Index features() const { return columns - first_feature(); }
};

namespace detail {

inline bool uses_column_zero(const Samples& x) {
  for (Index i = 0; i < x.rows(); ++i) {
    const Row row = x.row(i);
    if (row.size > 0 && (!row.sparse || row.columns[0] == 0) && row[0] != 0) return true;
  }
  return false;
}

inline Layout layout_of(const Samples& x) { return {x.cols(), x.is_sparse(), uses_column_zero(x)}; }

/// Read in place, since as_samples would copy a matrix that is not compressed.
inline bool uses_column_zero(const SparseRowMatrix& x) {
  for (Index i = 0; i < x.rows(); ++i) {
    const SparseRowMatrix::InnerIterator first(x, i);
    if (first && first.col() == 0 && first.value() != 0) return true;
  }
  return false;
}

/// Whether sparse rows seem to count from 1, for a model of dense rows, which count from 0. Rows of
/// a file are judged by all of it. Others are trusted if they have just the model's width.
inline bool looks_one_based(const Samples& x, const Layout& layout) {
  if (layout.sparse || !layout.uses_column_zero) return false;
  if (x.file() != nullptr) return !uses_column_zero(*x.file());
  return x.cols() != layout.columns && !uses_column_zero(x);
}

/// x with its columns numbered as in training; an error wherever they might be shifted.
inline Samples aligned(const Samples& x, const Layout& layout) {
  if (x.is_sparse()) {
    if (!looks_one_based(x, layout)) return x;
    const bool is_certain = x.file() != nullptr || x.cols() > layout.columns;
    fail({"x looks one-based, with ", x.cols(),
          " columns and the first empty, but the model was trained on ", layout.columns,
          " dense columns; ",
          is_certain ? join({"pass x.rightCols(", x.cols() - 1, ")"})
                     : "give x as many, with the first feature in column 0"});
  }
  if (x.cols() == layout.features()) return x.starting_at(layout.first_feature());
  if (x.cols() == layout.columns && !uses_column_zero(x)) return x;  // a file's matrix made dense
  const char* hint = "";
  if (layout.first_feature() == 1) {
    hint = " (column 0 was empty in training; a sparse x may use it)";
  }
  if (layout.features() == 1 && x.rows() == 1) {
    hint = "; a vector is one sample, so pass several as a matrix of one column";
  }
  fail({"x has ", x.cols(), " columns but the model has ", layout.features(), " features", hint});
}

}  // namespace detail
}  // namespace hinge
