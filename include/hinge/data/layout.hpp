#pragma once

#include "hinge/core/error.hpp"
#include "hinge/data/samples.hpp"

namespace hinge {

/// The shape of the rows that a model was trained on. Column j is feature j, dense or sparse.
struct Layout {
  Index columns = 0;
  bool sparse = false;

  bool operator==(const Layout&) const = default;

  Index features() const { return columns; }

  /// A sparse file shows only the indices that it uses, so its width is not that of the data.
  /// Wherever dense rows are involved, another width is a sign of shifted columns.
  bool takes(Index width, bool sparse_rows) const {
    return width == columns || (sparse && sparse_rows);
  }
};

namespace detail {

inline Layout layout_of(const Samples& x) { return {x.cols(), x.is_sparse()}; }

inline void check_width(const Samples& x, const Layout& layout) {
  if (layout.takes(x.cols(), x.is_sparse())) return;
  const char* hint = "";
  if (x.is_sparse() && x.cols() < layout.columns) {
    hint = "; if the last features are zero in every row, widen x with conservativeResize";
  } else if (layout.columns == 1 && x.rows() == 1) {
    hint = "; a vector is one sample, so pass several as a matrix of one column";
  }
  fail({"x has ", x.cols(), " columns but the model has ", layout.columns, " features", hint});
}

}  // namespace detail
}  // namespace hinge
