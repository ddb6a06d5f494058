#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"

namespace hinge::detail {

/// The kernel matrix of a working set. A row that the cache lacks is computed when first read.
class Block {
 public:
  explicit Block(const KernelMatrix& matrix) : matrix_(matrix) {}

  const double* diagonal() const { return diagonal_.data(); }
  const double* row(Index v) { return rows_[v] != nullptr ? rows_[v] : compute_row(v); }
  void check_deadline() const { access_.threads.check_deadline(); }

  /// Makes it the block of these points, with no rows yet. False if it is that already.
  bool reset(Indices points, const Access& access) {
    const bool same = access.precision == access_.precision && std::ranges::equal(points, points_);
    access_ = access;
    if (same) return false;
    const Index size = std::ssize(points);
    points_.assign(points.begin(), points.end());
    stride_ = round_up(size, row_padding);
    if (size * stride_ > capacity_) {
      capacity_ = size * stride_;
      values_ = Buffer<double>(capacity_);
    }
    filled_ = 0;
    rows_.assign(size, nullptr);
    columns_.reset();
    diagonal_.assign(stride_, 0);
    for (Index v = 0; v < size; ++v) diagonal_[v] = matrix_.diagonal()[points[v]];
    return true;
  }

  Index stride() const { return stride_; }

  /// Gives row v the next free memory, for the caller to fill.
  double* claim(Index v) { return rows_[v] = &values_[stride_ * filled_++]; }

  /// Computes all rows that have not been claimed, together, which is more efficient.
  void compute_the_rest() {
    double* const out = values_.data() + stride_ * filled_;
    std::vector<Index> missing;
    for (Index v = 0; v < std::ssize(points_); ++v) {
      if (rows_[v] == nullptr) claim(v), missing.push_back(points_[v]);
    }
    if (missing.empty()) return;
    const Columns& packed = columns();
    parallel_chunks(std::ssize(missing), 4 * tile_rows, access_.threads,
                    [&](Index first, Index count) {
                      packed.fill({Indices(missing).subspan(first, count)}, out + first * stride_);
                    });
  }

 private:
  const Columns& columns() {
    if (!columns_) columns_ = matrix_.columns(points_, access_);
    return *columns_;
  }

  HINGE_NOINLINE const double* compute_row(Index v) {
    columns().fill({{&points_[v], 1}}, claim(v));
    return rows_[v];
  }

  const KernelMatrix& matrix_;
  std::vector<Index> points_;
  Access access_;
  Index stride_ = 0;
  Index capacity_ = 0;
  Index filled_ = 0;
  Buffer<double> values_;
  std::vector<double*> rows_;
  std::vector<double> diagonal_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace hinge::detail
