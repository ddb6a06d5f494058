#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "hinge/compute/gram.hpp"
#include "hinge/compute/point_set.hpp"

namespace hinge::detail {

/// Columns packed for the block engine. Without `stored` points, rows are encoded as they come.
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

  void fill(Indices rows, double* out) const override { stream(rows, nullptr, out); }

  void multiply(Indices rows, const double* weights, double* out) const override {
    stream(rows, weights, out);
  }

 private:
  void stream(Indices rows, const double* weights, double* out) const {
    if (stored_ == nullptr) {
      panels_.sweep(PointSet<T>(encoding_, x_, rows).points(), weights, out);
      return;
    }
    std::array<Point<T>, max_streamed> points;
    for (std::size_t r = 0; r < rows.size(); ++r) points[r] = stored_->points()[rows[r]];
    panels_.sweep({points.data(), rows.size()}, weights, out);
  }

  const Encoding& encoding_;
  const Samples& x_;
  const PointSet<T>* stored_;
  Panels<T> panels_;
};

/// A built-in kernel on vectors. The samples are encoded once for each precision that is used.
class VectorGram final : public Gram {
 public:
  VectorGram(const BuiltinKernel& kernel, Samples x, Threads threads)
      : x_(std::move(x)), encoding_(kernel, x_, threads) {
    set_diagonal(encoding_.diagonal());
  }

  double cost(Precision precision) const override {
    return encoding_.cost() * (precision == Precision::Single ? 1 : 2);
  }

  double single_precision_error() const override { return encoding_.single_precision_error(); }

  double sensitivity() const override { return encoding_.sensitivity(); }
  double sensitivity_at(Index i, Index j, double value) const override {
    return encoding_.sensitivity_at(x_, i, j, value);
  }

  std::unique_ptr<Columns> columns(Indices points, Precision precision,
                                   Threads threads) const override {
    return precision == Precision::Single ? pack(singles_, points, threads)
                                          : pack(doubles_, points, threads);
  }

  void multiply_once(Indices rows, Combination sum, double* out, Threads threads) const override {
    multiply_by_parts(rows, sum, out, threads, [&](Indices part) {
      return std::make_unique<PackedColumns<double>>(encoding_, x_, nullptr, part, threads);
    });
  }

 private:
  template <Real T>
  std::unique_ptr<Columns> pack(PointSet<T>& stored, Indices points, Threads threads) const {
    {
      const std::lock_guard lock(encoding_once_);
      if (stored.points().empty()) {
        stored = PointSet<T>(encoding_, x_, all_indices(size()), threads);
      }
    }
    return std::make_unique<PackedColumns<T>>(encoding_, x_, &stored, points, threads);
  }

  Samples x_;
  Encoding encoding_;
  mutable std::mutex encoding_once_;
  mutable PointSet<float> singles_;
  mutable PointSet<double> doubles_;
};

}  // namespace hinge::detail
