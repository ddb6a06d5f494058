#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "hinge/compute/kernel_matrix.hpp"

namespace hinge::detail {

/// The kernel matrix of a working set. Rows come from the cache, or are computed together, where
/// the arithmetic is efficient; or, if they are cheap and few will be needed, when first asked for.
class Block {
 public:
  explicit Block(KernelMatrix& matrix) : matrix_(matrix) {}

  /// The points must be in the matrix's focus. Loading the same ones again keeps their rows.
  void load(Indices points, double needed_share) {
    if (precision_ == matrix_.precision() &&
        std::equal(points.begin(), points.end(), points_.begin(), points_.end())) {
      return;
    }
    const Index size = std::ssize(points);
    points_.assign(points.begin(), points.end());
    precision_ = matrix_.precision();
    stride_ = round_up(size, row_padding);
    if (size * stride_ > capacity_) {
      capacity_ = size * stride_;
      values_ = Buffer<double>(capacity_);
    }
    filled_ = 0;
    rows_.assign(size, nullptr);
    columns_.reset();
    diagonal_.assign(stride_, 0);
    for (Index v = 0; v < size; ++v) diagonal_[v] = matrix_.gram().diagonal()[points[v]];
    // A row computed alone costs about twice as much, and has one thread.
    const bool mostly_needed = 2 * needed_share * matrix_.threads().count > 1;
    if (matrix_.cost() > dear_cost || mostly_needed) fetch_all();
  }

  void check_deadline() const { matrix_.threads().check_deadline(); }

  const double* diagonal() const { return diagonal_.data(); }

  const double* row(Index v) { return rows_[v] != nullptr ? rows_[v] : fetch(v); }

 private:
  double* claim(Index v) { return rows_[v] = &values_[stride_ * filled_++]; }

  const Columns& columns() {
    if (!columns_) {
      columns_ = matrix_.gram().columns(points_, matrix_.precision(), matrix_.threads());
    }
    return *columns_;
  }

  HINGE_NOINLINE const double* fetch(Index v) {
    columns().fill({&points_[v], 1}, claim(v));
    return rows_[v];
  }

  void fetch_all() {
    std::vector<Index> missing;
    std::vector<Index> held;
    for (const bool is_held : {false, true}) {
      for (Index v = 0; v < std::ssize(points_); ++v) {
        if (matrix_.holds(points_[v]) != is_held) continue;
        claim(v);
        (is_held ? held : missing).push_back(points_[v]);
      }
    }
    if (!held.empty()) {
      matrix_.copy_rows(held, points_, &values_[std::ssize(missing) * stride_], stride_);
    }
    if (missing.empty()) return;
    const Columns& packed = columns();
    parallel_chunks(
        std::ssize(missing), 4 * tile_rows, matrix_.threads(), [&](Index first, Index count) {
          packed.fill(Indices(missing).subspan(first, count), &values_[first * stride_]);
        });
  }

  KernelMatrix& matrix_;
  std::vector<Index> points_;
  Precision precision_ = Precision::Double;
  Index stride_ = 0;
  Index capacity_ = 0;
  Index filled_ = 0;
  Buffer<double> values_;
  std::vector<double*> rows_;
  std::vector<double> diagonal_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace hinge::detail
