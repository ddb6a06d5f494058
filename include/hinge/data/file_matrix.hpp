#pragma once

#include <concepts>

#include "hinge/core/concepts.hpp"

namespace hinge {

using SparseRowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Eigen's view of some rows, known to be of a FileMatrix.
template <SparseExpression Rows>
struct FileRows : Rows {
  explicit FileRows(const Rows& rows) : Rows(rows) {}
  using Rows::operator=;
  const Rows& unmarked() const { return *this; }
};

/// A sparse matrix like any other, known to have a file's indices as its columns. That lets a model
/// trained on dense rows see that a one-based file is a column off.
struct FileMatrix : SparseRowMatrix {
  using SparseRowMatrix::SparseRowMatrix;
  using SparseRowMatrix::operator=;
  FileMatrix() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): any sparse matrix can fill a Dataset.
  FileMatrix(const SparseRowMatrix& x) : SparseRowMatrix(x) {}

  // NOLINTBEGIN(readability-identifier-naming): Eigen's names.
  using SparseRowMatrix::bottomRows;
  using SparseRowMatrix::middleRows;
  using SparseRowMatrix::topRows;
  auto row(std::integral auto i) { return FileRows(SparseRowMatrix::row(i)); }
  auto row(std::integral auto i) const { return FileRows(SparseRowMatrix::row(i)); }
  auto topRows(std::integral auto n) { return FileRows(SparseRowMatrix::topRows(n)); }
  auto topRows(std::integral auto n) const { return FileRows(SparseRowMatrix::topRows(n)); }
  auto bottomRows(std::integral auto n) { return FileRows(SparseRowMatrix::bottomRows(n)); }
  auto bottomRows(std::integral auto n) const { return FileRows(SparseRowMatrix::bottomRows(n)); }
  auto middleRows(Index first, std::integral auto n) {
    return FileRows(SparseRowMatrix::middleRows(first, n));
  }
  auto middleRows(Index first, std::integral auto n) const {
    return FileRows(SparseRowMatrix::middleRows(first, n));
  }
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace hinge
