#pragma once

#include "hinge/core/limits.hpp"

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

/// The index that a text file gives to its first feature. In memory that feature is always column
/// 0: readers subtract the first index, and writers add it back.
enum class FirstIndex { Zero, One };

/// What a file calls a column.
constexpr Index file_index(Index column, FirstIndex first) {
  return column + static_cast<Index>(first);
}

}  // namespace hinge
