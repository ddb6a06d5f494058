#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/compute/vector_gram.hpp"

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
class LinearGram final : public Gram {
 public:
  /// With `centre`, columns far from zero are measured from their middle. That changes only the
  /// bias of a problem whose coefficients sum to zero, and it keeps kernel values small.
  LinearGram(const Samples& x, bool centre, Threads threads)
      : map_(ColumnMap::of(x, threads)),
        origin_(centre ? middle(x, map_) : std::vector<double>(map_.size())),
        x_(coordinates(x, threads).weighted(x.weights())),
        encoding_(Linear{}, x_, threads) {
    set_diagonal(encoding_.diagonal());
  }

  const LinearGram* as_linear() const override { return this; }
  double cost(Precision /*precision*/) const override { return 2 * encoding_.cost(); }
  Index dimensions() const { return x_.cols(); }

  Index rows_per_chunk() const { return 1 + x_.rows_per_chunk() / 4; }

  Row row(Index point) const { return x_.row(point); }

  void add_to(double* w, Combination sum) const {
    for (std::size_t j = 0; j < sum.points.size(); ++j) {
      add_scaled(sum.weights[j], row(sum.points[j]), w);
    }
  }

  /// out[r] += w . (point rows[r])
  void project(Indices rows, const double* w, double* out, Threads threads) const {
    parallel_chunks(std::ssize(rows), rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index r = first; r < first + count; ++r) out[r] += dot(row(rows[r]), w);
    });
  }

  void multiply(Indices rows, Combination sum, double* out, Precision /*precision*/,
                Threads threads) const override {
    std::vector<double> w(dimensions());
    add_to(w.data(), sum);
    project(rows, w.data(), out, threads);
  }

  std::unique_ptr<Columns> columns(Indices points, Precision /*precision*/,
                                   Threads threads) const override {
    return std::make_unique<PackedColumns<double>>(encoding_, x_, nullptr, points, threads);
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

  /// The reverse: sets a column's entry of w, and returns the column's origin.
  double set_weight(std::vector<double>& w, int column, double weight) const {
    const int slot = map_.slot(column);
    if (slot == ColumnMap::absent) return 0;
    w[renumbered_ ? slot : column] = weight;
    return origin_[slot];
  }

 private:
  /// Zero but for columns whose range, in a sample, is small beside their distance from 0.
  static std::vector<double> middle(const Samples& x, const ColumnMap& map) {
    std::vector<double> low(map.size(), 1e300);
    std::vector<double> high(map.size(), -1e300);
    std::vector<Index> count(map.size());
    const Index step = 1 + x.rows() / 256;
    Index seen = 0;
    for (Index i = 0; i < x.rows(); i += x.counts(i) ? step : 1) {
      if (!x.counts(i)) continue;
      ++seen;
      x.row(i).for_each([&](Index column, double value) {
        const int slot = map.slot(column);
        low[slot] = std::min(low[slot], value);
        high[slot] = std::max(high[slot], value);
        ++count[slot];
      });
    }
    for (Index slot = 0; slot < map.size(); ++slot) {
      const double centre = (low[slot] + high[slot]) / 2;
      const bool far = count[slot] == seen && std::abs(centre) > high[slot] - low[slot];
      low[slot] = far ? centre : 0;
    }
    return low;
  }

  /// x itself if it can be read quickly as it is, else a copy by slot.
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
      x.row(i).for_each([&](Index column, double value) {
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
