#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "hinge/detail/data/samples.hpp"

namespace hinge::detail {

/// Numbers the columns in use from 0, as slots, so that indices in the billions cost no memory.
class ColumnMap {
 public:
  static constexpr int absent = -1;

  ColumnMap() = default;

  /// Gives the columns their slots in the order listed.
  explicit ColumnMap(std::vector<int> columns) : columns_(std::move(columns)) {
    Index end = 0;
    for (const int column : columns_) end = std::max(end, Index{column} + 1);
    hashed_ = end > 16 * size() + 4096;
    table_.assign(hashed_ ? std::bit_ceil(4 * columns_.size()) : end, absent);
    for (int slot = 0; slot < size(); ++slot) {
      table_[hashed_ ? probe(columns_[slot]) : columns_[slot]] = slot;
    }
  }

  /// Every column of dense samples; those with an entry in sparse ones. Slots ascend with columns.
  static ColumnMap of(const Samples& x, Threads threads = 1) {
    std::vector<int> columns;
    const auto for_each_entry = [&](const auto& visit) {
      x.for_each_row(threads, [&](Index i) {
        const Row row = x.row(i);
        std::for_each(row.columns, row.columns + row.size, visit);
      });
    };
    if (x.is_sparse() && x.cols() > 8 * x.stored_values()) {
      for_each_entry([&](int column) { columns.push_back(column); });
      columns = sorted_distinct(std::move(columns));
    } else {
      std::vector<char> used(x.cols(), x.is_sparse() ? 0 : 1);
      if (x.is_sparse()) for_each_entry([&](int column) { used[column] = 1; });
      for (int column = 0; column < x.cols(); ++column) {
        if (used[column] != 0) columns.push_back(column);
      }
    }
    return ColumnMap(std::move(columns));
  }

  Index size() const { return std::ssize(columns_); }
  const std::vector<int>& columns() const { return columns_; }
  /// Whether an array indexed by column would be about as small as one indexed by slot.
  bool is_compact() const { return !hashed_; }

  int slot(Index column) const {
    if (hashed_) return table_[probe(column)];
    return column < std::ssize(table_) ? table_[column] : absent;
  }

 private:
  /// Open addressing: where the column is, or would go.
  std::size_t probe(Index column) const {
    const std::size_t mask = table_.size() - 1;
    std::size_t at = (static_cast<std::uint64_t>(column) * 0x9e3779b97f4a7c15U >> 32U) & mask;
    while (table_[at] != absent && columns_[table_[at]] != column) at = (at + 1) & mask;
    return at;
  }

  std::vector<int> columns_;
  std::vector<int> table_;
  bool hashed_ = false;
};

}  // namespace hinge::detail
