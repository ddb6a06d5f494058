#pragma once

#include <deque>
#include <hinge/core/limits.hpp>
#include <memory>
#include <vector>

namespace hinge::cli {

/// A number for each cell of a table, row by row. Rows lie in large blocks, which go back to the
/// system as soon as they are released; small ones would stay with the process.
class NumberGrid {
 public:
  explicit NumberGrid(Index columns) : columns_(columns) {}

  void add_row() {
    const Index row = std::ssize(rows_);
    if (blocks_.empty() || row == blocks_.back().end) {
      const Index cells = Index{1} << (row == 0 ? 16U : 22U);  // Most tables need only the first.
      const Index count = 1 + cells / columns_;
      blocks_.push_back({std::make_unique_for_overwrite<Numbers>(count * columns_), row + count});
      rows_.push_back(blocks_.back().numbers.get());
    } else {
      rows_.push_back(rows_.back() + columns_);
    }
  }

  double& at(Index row, Index column) { return rows_[row][column]; }

  /// Those rows must not be read again.
  void release_before(Index row) {
    while (!blocks_.empty() && blocks_.front().end <= row) blocks_.pop_front();
  }

 private:
  using Numbers = double[];

  struct Block {
    std::unique_ptr<Numbers> numbers;
    Index end;  ///< The row after its last.
  };

  Index columns_;
  std::deque<Block> blocks_;
  std::vector<double*> rows_;
};

}  // namespace hinge::cli
