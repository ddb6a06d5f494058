#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/dense_mixture.hpp"
#include "hinge/compute/evaluator.hpp"
#include "hinge/compute/exact_dot.hpp"
#include "hinge/compute/panels.hpp"
#include "hinge/compute/point_set.hpp"
#include "hinge/core/scratch.hpp"

namespace hinge::detail {

/// A built-in kernel against points that are packed once.
template <Real T>
class KernelEvaluator final : public Evaluator {
 public:
  KernelEvaluator(Encoding encoding, const Samples& points, DenseMixture mixture, int threads)
      : encoding_(std::move(encoding)), mixture_(std::move(mixture)) {
    const std::vector<Index> all = all_indices(points.rows());
    parallel_chunks(points.rows(), max_packed, 1, [&](Index first, Index count) {
      const PointSet<T> part(encoding_, points, Indices(all).subspan(first, count), threads);
      parts_.emplace_back(encoding_, part.points(), threads);
    });
    if (mixture_.outputs() > 1) return;
    weights_ = Buffer<double>(round_up(points.rows(), row_padding), 0);
    mixture_.total_by_input(weights_.data());
  }

  const Encoding& encoding() const { return encoding_; }
  const DenseMixture& mixture() const { return mixture_; }

  void add(std::span<const Row> rows, Sums& sums) const override {
    const Index count = std::ssize(rows);
    const bool sparse = encoding_.form() == Form::Sparse;
    Index room = 0;
    for (const Row& row : rows) room += encoding_.room_for(row);
    Scratch<T> values(room);
    Scratch<int> slots(sparse ? room : 0);
    std::array<Point<T>, max_streamed> points;
    for (Index r = 0, at = 0; r < count; ++r) {
      const Index size = encoding_.room_for(rows[r]);
      points[r] =
          encoding_.encode(rows[r], size, values.data() + at, slots.data() + (sparse ? at : 0));
      at += size;
    }

    const bool fused = mixture_.outputs() == 1;
    Scratch<double> block(fused ? 0 : count * parts_.front().stride());
    Index first = 0;
    for (const Panels<T>& part : parts_) {
      part.sweep({points.data(), rows.size()}, fused ? &weights_[first] : nullptr,
                 fused ? sums.of(0) : block.data());
      if (!fused) mixture_.add(block.data(), part.stride(), count, first, part.size(), sums);
      first += part.size();
    }
  }

 private:
  Encoding encoding_;
  DenseMixture mixture_;
  std::vector<Panels<T>> parts_;
  Buffer<double> weights_;  ///< The coefficients, if there is one output.
};

/// Single precision for kernels whose error grows with the sample: rows longer than every point,
/// which are few, are done again in double.
class GuardedEvaluator final : public Evaluator {
 public:
  GuardedEvaluator(const Encoding& encoding, Samples points, const DenseMixture& mixture,
                   int threads)
      : fast_(encoding, points, mixture, threads), points_(std::move(points)) {}

  void add(std::span<const Row> rows, Sums& sums) const override {
    fast_.add(rows, sums);
    const Index outputs = fast_.mixture().outputs();
    for (Index r = 0; r < std::ssize(rows); ++r) {
      if (rows[r].squared_norm() <= fast_.encoding().largest_norm()) continue;
      Sums again(1, outputs);
      exact().add(rows.subspan(r, 1), again);
      for (Index m = 0; m < outputs; ++m) sums.of(r)[m * sums.lanes()] = again.of(0)[m];
    }
  }

 private:
  const Evaluator& exact() const {
    const std::lock_guard lock(packing_once_);
    if (!exact_) exact_.emplace(fast_.encoding(), points_, fast_.mixture(), 1);
    return *exact_;
  }

  KernelEvaluator<float> fast_;
  Samples points_;
  mutable std::mutex packing_once_;
  mutable std::optional<KernelEvaluator<double>> exact_;
};

/// For a kernel that needs_exact_dot.
class ExactEvaluator final : public Evaluator {
 public:
  ExactEvaluator(const BuiltinKernel& kernel, Samples points, DenseMixture mixture)
      : kernel_(kernel), points_(std::move(points)), mixture_(std::move(mixture)) {}

  void add(std::span<const Row> rows, Sums& sums) const override {
    constexpr Index span = DenseMixture::span;
    Scratch<double> block(std::ssize(rows) * span);
    parallel_chunks(points_.rows(), span, 1, [&](Index first, Index count) {
      for (Index r = 0; r < std::ssize(rows); ++r) {
        for (Index j = 0; j < count; ++j) {
          block[r * span + j] = kernel_.profile(exact_dot(rows[r], points_.row(first + j)));
        }
      }
      mixture_.add(block.data(), span, std::ssize(rows), first, count, sums);
    });
  }

 private:
  BuiltinKernel kernel_;
  Samples points_;
  DenseMixture mixture_;
};

}  // namespace hinge::detail
