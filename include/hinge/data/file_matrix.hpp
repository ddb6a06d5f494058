#pragma once

#include "hinge/core/concepts.hpp"

namespace hinge {

using SparseRowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// A sparse matrix like any other, known to have a file's indices as its columns. That lets a model
/// trained on dense rows see that a one-based file is a column off.
struct FileMatrix : SparseRowMatrix {
  using SparseRowMatrix::SparseRowMatrix;
  using SparseRowMatrix::operator=;

  FileMatrix() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): any sparse matrix can fill a Dataset.
  FileMatrix(const SparseRowMatrix& x) : SparseRowMatrix(x) {}
};

}  // namespace hinge
