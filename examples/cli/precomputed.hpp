#pragma once

#include "hinge/core/index.hpp"
#include "hinge/data/file_matrix.hpp"

namespace hinge::cli {

/// A precomputed kernel's values against `count` training rows, which files number from 1.
SparseRowMatrix kernel_values(SparseRowMatrix x, Index count);

/// Cuts a training file's rows down to their square matrix of kernel values.
void keep_kernel_matrix(SparseRowMatrix& x);

}  // namespace hinge::cli
