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
  Precision precision() const { return access_.precision; }

  /// T is the type of its precision.
  template <Real T = double>
  const T* row(Index v) {
    return static_cast<const T*>(any_row(v));
  }

  double at(Index v, Index column) {
    return with_type(precision(), [&]<Real T>(T) -> double { return row<T>(v)[column]; });
  }

  /// out += the sum of weights[k] times the row of variables[k], for the first `size` columns.
  void add_rows(Indices variables, const double* weights, double* out, Index size) {
    Scratch<const void*> rows(std::ssize(variables));
    std::ranges::transform(variables, rows.data(), [&](Index v) { return any_row(v); });
    with_type(precision(), [&]<Real T>(T) {
      accumulate<T>({rows.data(), variables.size()}, weights, 0, size, out);
    });
  }

  void check_deadline() const { access_.threads.check_deadline(); }

  /// Makes it the block of these points, with no rows yet. False if it is that already.
  bool reset(Indices points, const Access& access) {
    const bool same = access.precision == access_.precision && std::ranges::equal(points, points_);
    access_ = access;
    if (same) return false;
    const Index size = std::ssize(points);
    points_.assign(points.begin(), points.end());
    stride_ = round_up(size, row_padding);
    if (size * row_bytes() > capacity_) {
      capacity_ = size * row_bytes();
      values_ = Buffer<std::byte>(capacity_);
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
  void* claim(Index v) { return rows_[v] = &values_[row_bytes() * filled_++]; }

  /// Computes all rows that have not been claimed, together, which is more efficient.
  void compute_the_rest() {
    std::vector<Index> known;
    std::vector<Index> missing;
    for (Index v = 0; v < std::ssize(points_); ++v)
      (rows_[v] != nullptr ? known : missing).push_back(v);
    if (missing.empty()) return;

    const std::vector<Index> points = gather(points_, missing);
    std::byte* const out = values_.data() + row_bytes() * filled_;
    if (known.empty() || matrix_.cost(precision()) <= mirror_cost) {
      columns();
      parallel_chunks(std::ssize(points), 4 * tile_rows, access_.threads,
                      [&](Index first, Index count) {
                        fill(Indices(points).subspan(first, count), out + first * row_bytes());
                      });
    } else {
      with_type(precision(), [&]<Real T>(T) {
        fill_by_symmetry(known, missing, points, reinterpret_cast<T*>(out));
      });
    }
    for (const Index v : missing) claim(v);  // only now, as the work may be interrupted
  }

 private:
  /// Computes the missing rows only at the missing columns. The known rows hold the other values.
  template <Real T>
  void fill_by_symmetry(Indices known, Indices missing, Indices points, T* out) const {
    const auto packed = matrix_.columns(points, access_);
    parallel_chunks(std::ssize(points), 4 * tile_rows, access_.threads,
                    [&](Index first, Index count) {
                      Scratch<double> values(count * packed->stride());
                      packed->fill({points.subspan(first, count)}, values.data());
                      T* const top = out + first * stride_;
                      for (Index r = 0; r < count; ++r) {
                        T* const row = top + r * stride_;
                        std::fill(row + points_.size(), row + stride_, T{0});
                        for (Index k = 0; k < std::ssize(missing); ++k)
                          row[missing[k]] = static_cast<T>(values[r * packed->stride() + k]);
                      }
                      for (const Index v : known) {
                        const T* const mirror = static_cast<const T*>(rows_[v]);
                        for (Index r = 0; r < count; ++r)
                          top[r * stride_ + v] = mirror[missing[first + r]];
                      }
                    });
  }

  const Columns& columns() {
    if (!columns_) columns_ = matrix_.columns(points_, access_);
    return *columns_;
  }

  Index row_bytes() const { return stride_ * value_bytes(precision()); }

  void fill(Indices points, void* out) {
    precision() == Precision::Single ? columns().fill_single({points}, static_cast<float*>(out))
                                     : columns().fill({points}, static_cast<double*>(out));
  }

  const void* any_row(Index v) { return rows_[v] != nullptr ? rows_[v] : compute_row(v); }

  /// A lone row has one thread. Once many have been read, the threads compute the rest together.
  HINGE_NOINLINE const void* compute_row(Index v) {
    const Index threads = access_.threads.count;
    const Index rest = std::ssize(points_) - filled_;
    const bool is_worth_sharing =
        threads_for(matrix_.cost(precision()) * double(rest * stride_), access_.threads).count > 1;
    if (is_worth_sharing && 2 * threads * filled_ > rest) {
      compute_the_rest();
    } else {
      fill({&points_[v], 1}, claim(v));
    }
    return rows_[v];
  }

  const KernelMatrix& matrix_;
  std::vector<Index> points_;
  Access access_;
  Index stride_ = 0;
  Index capacity_ = 0;
  Index filled_ = 0;
  Buffer<std::byte> values_;
  std::vector<void*> rows_;
  std::vector<double> diagonal_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace hinge::detail
