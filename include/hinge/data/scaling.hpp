#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hinge/data/columns.hpp"
#include "hinge/detail/data/column_map.hpp"

namespace hinge {

enum class Scale {
  None,
  Auto,       ///< Standardises measurements; leaves 0/1 columns and sparse text as they are.
  Standard,   ///< To mean 0 and variance 1.
  Range,      ///< To [-1, 1].
  UnitRange,  ///< To [0, 1].
  MaxAbs,     ///< Divides by the largest size, so sparse data stay sparse.
};

/// What scaling does to one column: x becomes (x - offset) * factor.
struct ColumnScale {
  int column = 0;
  double offset = 0;
  double factor = 1;

  double operator()(double value) const { return (value - offset) * factor; }
  bool operator==(const ColumnScale&) const = default;
};

/// A map from raw features to scaled ones, column by column. By default it changes nothing.
class Scaling {
 public:
  Scaling() = default;

  /// `columns` must ascend. The columns not listed are kept as they are, or else become zero. With
  /// `clamps`, a result below 0 becomes 0.
  Scaling(std::vector<ColumnScale> columns, bool keeps_others, bool clamps = false)
      : columns_(std::move(columns)), keeps_others_(keeps_others), clamps_(clamps) {
    std::vector<int> indices;
    for (const ColumnScale& scale : columns_) {
      require(scale.column > (indices.empty() ? -1 : indices.back()),
              {"scaled columns must ascend from 0, but ", scale.column, " does not"});
      require(detail::is_finite(scale.offset) && detail::is_finite(scale.factor),
              {"the scaling of column ", scale.column, " is not finite"});
      indices.push_back(scale.column);
      if (clamped(scale(0)) != 0) shifted_.push_back(scale);
    }
    map_ = detail::ColumnMap(std::move(indices));
  }

  const std::vector<ColumnScale>& columns() const { return columns_; }
  bool keeps_others() const { return keeps_others_; }
  bool clamps() const { return clamps_; }
  bool is_identity() const { return columns_.empty() && keeps_others_; }

  /// What it does to a column, listed or not.
  ColumnScale of(Index column) const {
    const int slot = map_.slot(column);
    if (slot != detail::ColumnMap::absent) return columns_[slot];
    return {static_cast<int>(column), 0, keeps_others_ ? 1.0 : 0.0};
  }

  double operator()(Index column, double value) const { return clamped(of(column)(value)); }

  /// The most values that scaling this row can give.
  Index room_for(const detail::Row& row) const { return row.size + std::ssize(shifted_); }

  /// The scaled row, kept in the given memory. Sparse rows gain the columns whose zero moves.
  detail::Row apply(const detail::Row& row, double* values, int* columns) const {
    Index size = 0;
    if (!row.sparse) {
      row.for_each([&](Index column, double value) { values[size++] = (*this)(column, value); });
      return {.doubles = values, .size = size};
    }
    const auto add = [&](Index column, double value) {
      columns[size] = static_cast<int>(column);
      values[size++] = value;
    };
    auto next = shifted_.begin();
    row.for_each([&](Index column, double value) {
      for (; next != shifted_.end() && next->column <= column; ++next) {
        if (next->column < column) add(next->column, (*next)(0));
      }
      add(column, (*this)(column, value));
    });
    for (; next != shifted_.end(); ++next) add(next->column, (*next)(0));
    return {.doubles = values, .columns = columns, .size = size, .sparse = true};
  }

  detail::Samples apply(const detail::Samples& x, detail::Threads threads = 1) const {
    if (is_identity() || x.rows() == 0) return x;
    if (!x.is_sparse()) {
      const auto scale_row = [&](Index i, double* out) { apply(x.row(i), out, nullptr); };
      return detail::Samples::dense<double>(x.rows(), x.cols(), threads, scale_row);
    }
    const Index filled = x.rows() * std::ssize(shifted_);
    require(filled <= std::max(Index{1} << 27U, 16 * x.stored_values()),
            {"this scaling would fill sparse data with ", filled,
             " values; use one that only divides, such as max-abs"});
    const Index width =
        std::max(x.cols(), shifted_.empty() ? 0 : Index{shifted_.back().column} + 1);
    if (detail::is_smaller_dense(std::max(filled, x.stored_values()), x.rows(), width)) {
      return detail::Samples::dense<double>(x.rows(), width, threads, [&](Index i, double* out) {
        std::fill_n(out, width, 0.0);
        for (const ColumnScale& scale : shifted_) out[scale.column] = clamped(scale(0));
        x.row(i).walk([&](Index column, double value) { out[column] = (*this)(column, value); });
      });
    }
    detail::SparseRows scaled;
    x.for_each_row(threads, [&](Index i) {
      detail::Scratch<double> values(room_for(x.row(i)));
      detail::Scratch<int> columns(room_for(x.row(i)));
      apply(x.row(i), values.data(), columns.data()).walk([&](Index column, double value) {
        scaled.add(column, value);
      });
      scaled.end_row();
    });
    return {std::move(scaled), width};
  }

 private:
  double clamped(double value) const { return clamps_ && value < 0 ? 0 : value; }

  std::vector<ColumnScale> columns_;
  std::vector<ColumnScale> shifted_;
  detail::ColumnMap map_;
  bool keeps_others_ = true;
  bool clamps_ = false;
};

}  // namespace hinge
