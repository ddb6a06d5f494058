#pragma once

#include <optional>

#include "hinge/core/concepts.hpp"
#include "hinge/data/columns.hpp"

// A LIBSVM file may come through a pipe, and only its rows show whether it uses index 0. So it is
// read with index j as column j, and then renumbered.
namespace hinge::cli {

/// The first row that has a value at index 0.
std::optional<Index> row_with_index_zero(const SparseRowMatrix& x);

/// Makes the file's first feature column 0. Any values before it are dropped.
void renumber(SparseRowMatrix& x, FirstIndex first);

/// Changes the number of columns without copying the values, which must all fit.
void set_width(SparseRowMatrix& x, Index width);

}  // namespace hinge::cli
