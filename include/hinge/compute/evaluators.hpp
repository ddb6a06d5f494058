#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/dense_mixture.hpp"
#include "hinge/compute/panels.hpp"
#include "hinge/compute/point_set.hpp"

namespace hinge::detail {

/// Weighted sums of kernel values between new rows and fixed points.
class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// Adds to the sums, which start at zero, of up to max_streamed rows.
  virtual void add(std::span<const Row> rows, Sums& sums) const = 0;
};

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
    Scratch<double, max_packed> block(fused ? 0 : count * parts_.front().stride());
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

/// Outputs that are linear in the row: linear models, and those of a precomputed kernel.
class LinearEvaluator final : public Evaluator {
 public:
  /// Output m is the product of the row with row m of `forms`.
  explicit LinearEvaluator(const Samples& forms)
      : map_(ColumnMap::of(forms)), mixture_(map_.size(), forms.rows(), [&](const auto& visit) {
          for (Index m = 0; m < forms.rows(); ++m) {
            const Row form = forms.row(m);
            for (Index k = 0; k < form.size; ++k) visit(map_.slot(form.columns[k]), m, form[k]);
          }
        }) {
    if (forms.rows() > 1 || !map_.is_compact()) return;
    weights_.resize(forms.cols());
    for (Index slot = 0; slot < map_.size(); ++slot) {
      mixture_.add(slot, 1, &weights_[map_.columns()[slot]], 1);
    }
  }

  void add(std::span<const Row> rows, Sums& sums) const override {
    for (Index r = 0; r < std::ssize(rows); ++r) {
      double* const out = sums.of(r);
      if (!weights_.empty()) {
        double sum = 0;
        rows[r].for_each([&](Index column, double value) {
          if (column < std::ssize(weights_)) sum += weights_[column] * value;
        });
        *out += sum;
        continue;
      }
      rows[r].for_each([&](Index column, double value) {
        const int slot = map_.slot(column);
        if (slot != ColumnMap::absent && value != 0) mixture_.add(slot, value, out, sums.lanes());
      });
    }
  }

 private:
  ColumnMap map_;
  Mixture mixture_;
  std::vector<double> weights_;  ///< By column, if there is one output and the columns are compact.
};

}  // namespace hinge::detail
