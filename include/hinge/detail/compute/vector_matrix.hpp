#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"

namespace hinge::detail {

/// Some rows of a matrix as points, and the memory behind them.
template <Real T>
class PointSet {
 public:
  PointSet() = default;

  PointSet(const Encoding& encoding, const Samples& x, Indices rows, Threads threads = 1)
      : width_(static_cast<int>(encoding.head())), offsets_(rows.size()) {
    const bool sparse = encoding.form() == Form::Sparse;
    if (sparse) extents_.resize(rows.size() + 1);
    for (Index i = 0; sparse && i < std::ssize(rows); ++i) {
      if (i % 4096 == 0) threads.check_deadline();
      const Row row = x.row(rows[i]);
      // Room for the whole of a dense row would be mostly unused.
      Index room = row.sparse ? row.size : 0;
      if (!row.sparse) row.for_each([&](Index, double value) { room += value != 0 ? 1 : 0; });
      extents_[i + 1].start = extents_[i].start + room;
    }
    values_ = Buffer<T>(start(std::ssize(rows)));
    if (sparse) slots_ = Buffer<int>(start(std::ssize(rows)));
    parallel_chunks(std::ssize(rows), x.rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const Point<T> point =
            encoding.encode(x.row(rows[i]), start(i + 1) - start(i), values_.data() + start(i),
                            sparse ? slots_.data() + start(i) : nullptr);
        offsets_[i] = point.offset;
        if (sparse) extents_[i].head = point.head, extents_[i].size = point.size;
      }
    });
  }

  bool empty() const { return offsets_.empty(); }

  Point<T> operator[](Index i) const {
    if (extents_.empty()) return {values_.data() + start(i), nullptr, width_, width_, offsets_[i]};
    return {values_.data() + start(i), slots_.data() + start(i), extents_[i].head, extents_[i].size,
            offsets_[i]};
  }

  std::vector<Point<T>> gather(Indices chosen) const {
    std::vector<Point<T>> points(chosen.size());
    for (std::size_t k = 0; k < chosen.size(); ++k) points[k] = (*this)[chosen[k]];
    return points;
  }

 private:
  struct Extent {
    Index start = 0;
    int head = 0;
    int size = 0;
  };

  Index start(Index i) const { return extents_.empty() ? i * width_ : extents_[i].start; }

  int width_ = 0;
  std::vector<Extent> extents_;  ///< Of sparse points. Dense ones all have the same width.
  std::vector<T> offsets_;
  Buffer<T> values_;
  Buffer<int> slots_;
};

/// Columns packed as Panels. Without `stored` points, rows are encoded as they come.
template <Real T>
class PackedColumns final : public Columns {
 public:
  PackedColumns(const Encoding& encoding, const Samples& x, const PointSet<T>* stored,
                Indices points, Threads threads)
      : Columns(std::ssize(points)),
        encoding_(encoding),
        x_(x),
        stored_(stored),
        panels_(
            encoding,
            stored != nullptr
                ? stored->gather(points)
                : PointSet<T>(encoding, x, points, threads).gather(all_indices(std::ssize(points))),
            threads) {}

  void fill(const Batch& batch, double* out) const override {
    with_points(batch, [&](Points<T> points) { panels_.fill(points, out); });
  }

  void fill_single(const Batch& batch, float* out) const override {
    if constexpr (std::same_as<T, float>) {
      with_points(batch, [&](Points<T> points) { panels_.fill(points, out); });
    } else {
      Columns::fill_single(batch, out);
    }
  }

  void multiply(const Batch& batch, const double* weights, double* out) const override {
    with_points(batch, [&](Points<T> points) { panels_.multiply(points, weights, out); });
  }

 private:
  void with_points(const Batch& batch, FunctionRef<void(Points<T>)> use) const {
    const bool is_stored = stored_ != nullptr && !batch.own.empty();
    const bool sparse = encoding_.form() == Form::Sparse;
    Index room = 0;
    for (Index r = 0; !is_stored && r < batch.size(); ++r)
      room += encoding_.room_for(batch.row(x_, r));
    Scratch<T> values(room);
    Scratch<int> slots(sparse ? room : 0);
    std::array<Point<T>, max_streamed> points;
    for (Index r = 0, at = 0; r < batch.size(); ++r) {
      if (is_stored) {
        points[r] = (*stored_)[batch.own[r]];
        continue;
      }
      const Row row = batch.row(x_, r);
      points[r] = encoding_.encode(row, encoding_.room_for(row), values.data() + at,
                                   slots.data() + (sparse ? at : 0));
      at += encoding_.room_for(row);
    }
    use({points.data(), points.data() + batch.size()});
  }

  const Encoding& encoding_;
  const Samples& x_;
  const PointSet<T>* stored_;
  Panels<T> panels_;
};

/// A SumKernel on vectors, computed in vector code.
class VectorMatrix final : public KernelMatrix {
 public:
  VectorMatrix(Encoding encoding, const Samples& x)
      : KernelMatrix(x), encoding_(std::move(encoding)) {
    set_estimates(encoding_.estimates());
  }

  void self_values(const Batch& batch, double* out) const override {
    encoding_.formula().self_values(
        batch.size(), [&](Index r) { return batch.row(data(), r); }, out);
  }

  std::unique_ptr<Columns> columns(Indices points, const Access& access) const override {
    return access.precision == Precision::Single ? pack(singles_, points, access)
                                                 : pack(doubles_, points, access);
  }

  Entry entry(Index i, Index j) const override {
    const Formula& formula = encoding_.formula();
    const double sum = formula.exact_sum(data().row(i), data().row(j));
    double terms = 0;
    for_each_column(data().row(i), data().row(j),
                    [&](double x, double z, Index) { terms += std::abs(formula.term(x, z)); });
    if (formula.traits.is_distance && encoding_.form() != Form::Direct)
      terms = encoding_.norm_of(data().row(i)) + encoding_.norm_of(data().row(j));
    // The slope is measured over a step long enough for the profile's own rounding not to show.
    const double error = encoding_.double_error(terms);
    const double step = std::max(error, 1e-7 * std::abs(sum));
    std::array values{sum, sum + step};
    formula.profile(values);
    return {values[0], error > 0 ? std::abs(values[1] - values[0]) * (error / step) : 0};
  }

  bool is_beyond_single(const Row& row) const override { return encoding_.is_beyond(row); }

 private:
  /// The samples are encoded once for each precision that is used more than once.
  template <Real T>
  std::unique_ptr<Columns> pack(PointSet<T>& stored, Indices points, const Access& access) const {
    if (!access.once) {
      const std::lock_guard lock(encoding_once_);
      if (stored.empty())
        stored = PointSet<T>(encoding_, data(), all_indices(size()), access.threads);
    }
    return std::make_unique<PackedColumns<T>>(encoding_, data(), access.once ? nullptr : &stored,
                                              points, access.threads);
  }

  Encoding encoding_;
  mutable std::mutex encoding_once_;
  mutable PointSet<float> singles_;
  mutable PointSet<double> doubles_;
};

}  // namespace hinge::detail
