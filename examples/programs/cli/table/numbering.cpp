#include "table/numbering.hpp"

#include <algorithm>
#include <span>

namespace hinge::cli {

std::optional<Index> row_with_index_zero(const SparseRowMatrix& x) {
  for (Index row = 0; row < x.rows(); ++row) {
    if (const SparseRowMatrix::InnerIterator first(x, row); first && first.col() == 0) return row;
  }
  return std::nullopt;
}

void renumber(SparseRowMatrix& x, FirstIndex first) {
  if (first == FirstIndex::Zero || x.cols() == 0) return;
  if (row_with_index_zero(x)) x.prune([](Index, Index column, double) { return column > 0; });
  for (int& column : std::span(x.innerIndexPtr(), x.nonZeros())) --column;
  set_width(x, x.cols() - 1);
}

void set_width(SparseRowMatrix& x, Index width) {
  SparseRowMatrix resized(x.rows(), width);
  std::copy_n(x.outerIndexPtr(), x.rows() + 1, resized.outerIndexPtr());
  resized.data().swap(x.data());
  x.swap(resized);
}

}  // namespace hinge::cli
