#pragma once

#include "hinge/core/index.hpp"

namespace hinge {

/// The index that a text file gives to its first feature. In memory that feature is always column
/// 0: readers subtract the first index, and writers add it back.
enum class FirstIndex { Zero, One };

/// What a file calls a column.
constexpr Index file_index(Index column, FirstIndex first) {
  return column + static_cast<Index>(first);
}

}  // namespace hinge
