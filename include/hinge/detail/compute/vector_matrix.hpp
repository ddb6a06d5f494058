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
      : points_(rows.size()) {
    const bool sparse = encoding.form() == Form::Sparse;
    const bool thinned = sparse && !x.is_sparse();  // room for whole rows would be mostly unused
    std::vector<Index> starts(rows.size() + 1);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      if (i % 4096 == 0) threads.check_deadline();
      const Row row = x.row(rows[i]);
      Index room = thinned ? 0 : encoding.room_for(row);
      if (thinned) row.for_each([&](Index, double value) { room += value != 0 ? 1 : 0; });
      starts[i + 1] = starts[i] + room;
    }
    values_ = Buffer<T>(starts.back());
    if (sparse) slots_ = Buffer<int>(starts.back());
    parallel_chunks(std::ssize(rows), x.rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        points_[i] =
            encoding.encode(x.row(rows[i]), starts[i + 1] - starts[i], values_.data() + starts[i],
                            sparse ? slots_.data() + starts[i] : nullptr);
      }
    });
  }

  const std::vector<Point<T>>& points() const { return points_; }

 private:
  std::vector<Point<T>> points_;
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
        panels_(encoding,
                stored != nullptr ? gather(stored->points(), points)
                                  : PointSet<T>(encoding, x, points, threads).points(),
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
        points[r] = stored_->points()[batch.own[r]];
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
      terms = encoding_.norms()[i] + encoding_.norms()[j];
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
      if (stored.points().empty())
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
