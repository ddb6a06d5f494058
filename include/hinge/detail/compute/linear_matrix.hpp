#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/detail/compute/vector_matrix.hpp"
#include "hinge/kernels/linear.hpp"

namespace hinge::detail {

/// row . w, for a row of contiguous doubles.
HINGE_INLINE double dot(const Row& row, const double* w) {
  if (!row.sparse) return dot(row.doubles, w, row.size);
  return sum_over(row.size, [&](Index k) { return row.doubles[k] * w[row.columns[k]]; });
}

inline void add_scaled(double factor, const Row& row, double* w) {
  if (!row.sparse) return add_scaled(factor, row.doubles, w, row.size);
  for (Index k = 0; k < row.size; ++k) w[row.columns[k]] += factor * row.doubles[k];
}

/// The linear kernel, whose products go through w = the weighted sum of the points and so cost one
/// pass over the data. Coordinates are numbered by slot.
class LinearMatrix final : public KernelMatrix {
 public:
  /// With `centre`, columns far from zero are measured from their middle. That changes only the
  /// bias of a problem whose coefficients sum to zero, and it keeps kernel values small.
  template <std::same_as<Linear> K = Linear>
  LinearMatrix(const Samples& x, bool centre, Threads threads)
      : KernelMatrix(x),
        map_(ColumnMap::of(x, threads)),
        origin_(centre ? middle(x, map_) : std::vector<double>(map_.size())),
        x_(coordinates(x, threads).weighted(x.weights())),
        encoding_(Formula(K{}), x_, threads) {
    set_estimates({encoding_.estimates().double_cost, encoding_.estimates().double_cost});
  }

  const LinearMatrix* as_linear() const override { return this; }

  Index dimensions() const { return x_.cols(); }

  Index rows_per_chunk() const { return 1 + x_.rows_per_chunk() / 4; }

  Row row(Index point) const { return x_.row(point); }

  void add_to(double* w, WeightedPoints sum) const {
    for (std::size_t j = 0; j < sum.points.size(); ++j) {
      add_scaled(sum.weights[j], row(sum.points[j]), w);
    }
  }

  void self_values(const Batch& batch, double* out) const override {
    for (const Index i : batch.own) *out++ = encoding_.norm_of(row(i));
  }

  void multiply(Indices rows, WeightedPoints sum, double* out, Access access) const override {
    std::vector<double> w(dimensions());
    add_to(w.data(), sum);
    parallel_chunks(std::ssize(rows), rows_per_chunk(), access.threads,
                    [&](Index first, Index count) {
                      for (Index r = first; r < first + count; ++r)
                        out[r] += dot(row(rows[r]), w.data());
                    });
  }

  std::unique_ptr<Columns> columns(Indices points, const Access& access) const override {
    return std::make_unique<PackedColumns<double>>(encoding_, x_, nullptr, points, access.threads);
  }

  /// Calls visit(column, weight, origin) for each non-zero of w, in the caller's columns.
  template <std::invocable<int, double, double> Visit>
  void for_each_weight(const std::vector<double>& w, const Visit& visit) const {
    for (Index slot = 0; slot < map_.size(); ++slot) {
      if (const double weight = w[renumbered_ ? slot : map_.columns()[slot]]; weight != 0) {
        visit(map_.columns()[slot], weight, origin_[slot]);
      }
    }
  }

 private:
  /// The middle of each column whose range is small beside its distance from 0; 0 for the others.
  static std::vector<double> middle(const Samples& x, const ColumnMap& map) {
    std::vector<double> low(map.size(), 1e300);
    std::vector<double> high(map.size(), -1e300);
    std::vector<Index> count(map.size());
    const std::vector<Index> sample = x.sampled_rows();
    for (const Index i : sample) {
      x.row(i).walk([&](Index column, double value) {
        const int slot = map.slot(column);
        low[slot] = std::min(low[slot], value);
        high[slot] = std::max(high[slot], value);
        ++count[slot];
      });
    }
    for (Index slot = 0; slot < map.size(); ++slot) {
      const double centre = (low[slot] + high[slot]) / 2;
      const bool far =
          count[slot] == std::ssize(sample) && std::abs(centre) > high[slot] - low[slot];
      low[slot] = far ? centre : 0;
    }
    return low;
  }

  /// Returns x itself if it is quick to read, and else a copy with a column for each slot.
  Samples coordinates(const Samples& x, Threads threads) {
    std::vector<int> moved;
    for (int slot = 0; slot < map_.size(); ++slot) {
      if (origin_[slot] != 0) moved.push_back(slot);
    }
    const Row first = x.row(0);
    const bool readable = first.sparse ? x.cols() <= 2 * map_.size() + 64
                                       : first.doubles != nullptr && first.stride == 1;
    renumbered_ = !readable || !moved.empty();
    if (!renumbered_) return x;
    if (!first.sparse) {
      return Samples::dense<double>(x.rows(), x.cols(), threads, [&](Index i, double* out) {
        x.row(i).for_each(
            [&](Index column, double value) { out[column] = value - origin_[column]; });
      });
    }
    SparseRows copy;
    x.for_each_row(threads, [&](Index i) {
      auto next = moved.begin();
      x.row(i).walk([&](Index column, double value) {
        const int slot = map_.slot(column);
        for (; next != moved.end() && *next <= slot; ++next) {
          if (*next < slot) copy.add(*next, -origin_[*next]);
        }
        copy.add(slot, value - origin_[slot]);
      });
      for (; next != moved.end(); ++next) copy.add(*next, -origin_[*next]);
      copy.end_row();
    });
    return {std::move(copy), map_.size()};
  }

  ColumnMap map_;
  std::vector<double> origin_;
  bool renumbered_ = false;
  Samples x_;
  Encoding encoding_;
};

}  // namespace hinge::detail
