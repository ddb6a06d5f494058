#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/detail/compute/block.hpp"
#include "hinge/detail/compute/row_cache.hpp"

namespace hinge::detail {

/// Columns give a line of values for each streamed point, but the cache keeps a row for each
/// packed point. This holds up to max_streamed lines, and writes them out the other way round.
class Transposer {
 public:
  Transposer(const Columns& columns, Index lines)
      : columns_(columns),
        count_(round_up(lines, row_padding)),
        values_((lines + 1) * columns.stride()) {
    std::fill_n(storage(lines), columns.stride(), 0.0);
    for (Index r = 0; r < count_; ++r) lines_[r] = storage(std::min(r, lines));
  }

  /// Fills the storage from its start.
  void compute(Indices points) {
    if (!points.empty()) columns_.fill({points}, storage(0));
  }

  /// Says that line r is the k-th in storage, and returns it.
  double* place(Index r, Index k) { return lines_[r] = storage(k); }

  /// rows[j][first + r] = line r's value j, padded with zeros.
  template <Real T>
  void transpose(std::span<void* const> rows, Index first) const {
    // Lines a power of two apart share cache sets, so only a few are read at a time.
    for (Index top = 0; top < count_; top += 8) {
      for (Index j = 0; j < std::ssize(rows); ++j) {
        T* const out = static_cast<T*>(rows[j]) + first + top;
        HINGE_UNROLL
        for (Index r = 0; r < 8; ++r) out[r] = static_cast<T>(lines_[top + r][j]);
      }
    }
  }

 private:
  double* storage(Index k) { return values_.data() + k * columns_.stride(); }

  const Columns& columns_;
  Index count_;
  Buffer<double> values_;
  std::array<double*, max_streamed> lines_{};
};

/// All that the solver asks of a kernel matrix: the `block` of a working set, and `add_product` for
/// the gradient's change after some steps. Behind those it owns the threads, the precision and,
/// where values are expensive, a cache of rows. Sums are taken in one order whether or not rows are
/// found in the cache, so its size never changes a result.
class KernelCache {
 public:
  KernelCache(const KernelMatrix& matrix, Index cache_bytes, Threads threads)
      : matrix_(matrix), team_(threads), cache_(cache_bytes), block_(matrix) {
    set_precision(Precision::Double, 0);
  }

  const KernelMatrix& matrix() const { return matrix_; }

  Threads threads() const { return team_.threads(); }
  Precision precision() const { return precision_; }
  double cost() const { return matrix_.cost(precision_); }

  /// Prepares for a problem on this many points.
  void set_precision(Precision precision, Index points) {
    if (precision != precision_) cache_.reset({}, 0, 1);
    precision_ = precision;
    caches_ = matrix_.estimates().vectorised ? cost() > least_cached_cost(points)
                                             : matrix_.is_expensive(precision);
  }

  /// Says which distinct points the coming products concern. Shorter rows let more of them fit.
  void focus(Indices points) {
    if (!caches_) return;
    const bool wasteful =
        cache_.has_overflowed() && 3 * points.size() <= 2 * cache_.columns().size();
    if (wasteful || !cache_.covers(points)) return start_afresh(points);
    compact(points);
  }

  /// The kernel matrix of some points in focus, valid until the next call. `needed_share` is a
  /// guess at the share of its rows that will be read.
  Block& block(Indices points, double needed_share) {
    // A row that is computed alone costs about twice as much, and has one thread.
    const bool mostly_needed = 2 * needed_share * threads().count > 1;
    if (block_.reset(points, access()) && (cost() > caching_cost || mostly_needed)) {
      if (caches_) copy_cached(points);
      block_.compute_the_rest();
    }
    return block_;
  }

  /// out[r] += the sum of weights[j] K(rows[r], points[j]), the points being distinct. If it is
  /// interrupted, `out` is as it was.
  void add_product(Indices rows, WeightedPoints sum, double* out) {
    if (sum.points.empty() || rows.empty()) return;
    if (std::ssize(rows) > 4 * max_streamed) team_.check_availability();
    caches_ ? multiply_rows(rows, sum, out) : multiply_uncached(rows, sum, out);
  }

  /// Caches the whole matrix of some distinct points, if it fits, for several problems to share.
  void preload(Indices points, Precision precision) {
    set_precision(precision, 0);
    start_afresh(points);
    if (cache_.capacity() < std::ssize(points)) return;
    parallel_chunks(std::ssize(points), 256, 1,
                    [&](Index first, Index count) { fetch(points.subspan(first, count)); });
  }

 private:
  /// The rows of a middling problem stay in the processor's cache, and each is read many times. As
  /// a problem grows, its rows are read less often, and fresh memory costs more.
  static double least_cached_cost(Index points) {
    if (points > 1024 && points <= 4096) return caching_cost / 2;
    return caching_cost * std::cbrt(std::max(1.0, static_cast<double>(points) / 32768));
  }

  Access access() const { return {precision_, threads()}; }

  /// out[j] = a cached row's value at places[j].
  template <Real Out>
  void read(const void* row, Indices places, Out* out) const {
    with_type(precision_, [&]<Real T>(T) {
      for (const Index place : places) *out++ = static_cast<Out>(static_cast<const T*>(row)[place]);
    });
  }

  void write(const Transposer& lines, std::span<void* const> rows, Index first) const {
    with_type(precision_, [&]<Real T>(T) { lines.transpose<T>(rows, first); });
  }

  void add_rows(std::span<void* const> rows, WeightedPoints sum, RowCache::Stretch part,
                double* sums) const {
    with_type(precision_, [&]<Real T>(T) {
      accumulate<T>(rows, sum.weights.data(), part.first, part.size, sums);
    });
  }

  /// Fills those rows of the block that the cache holds.
  void copy_cached(Indices points) {
    std::vector<std::pair<const void*, void*>> copies;
    std::vector<Index> places;
    for (Index v = 0; v < std::ssize(points); ++v) {
      places.push_back(cache_.column_of(points[v]));
      if (const void* row = cache_.find(points[v])) copies.emplace_back(row, block_.claim(v));
    }
    parallel_for(std::ssize(copies), threads(), [&](Index r) {
      with_type(precision_, [&]<Real T>(T) {
        T* const to = static_cast<T*>(copies[r].second);
        read(copies[r].first, places, to);
        std::fill(to + places.size(), to + block_.stride(), T{0});
      });
    });
  }

  void multiply_uncached(Indices rows, WeightedPoints sum, double* out) const {
    const std::vector<double> before(out, out + (threads().deadline != nullptr ? rows.size() : 0));
    try {
      matrix_.multiply(rows, sum, out, access());
    } catch (const Interrupted&) {
      std::ranges::copy(before, out);
      throw;
    }
  }

  void start_afresh(Indices points) {
    cache_.reset(points, matrix_.size(),
                 round_up(std::ssize(points), row_padding) * value_bytes(precision_));
  }

  /// Reading rows is limited by memory bandwidth. So if the columns in focus are thinly spread,
  /// they are moved together.
  void compact(Indices points) {
    const Index size = std::ssize(points);
    if (size < 1024 || 2 * size > std::ssize(cache_.columns())) return;
    Index spread = 0;
    for (const RowCache::Stretch& stretch : cache_.stretches(points)) spread += stretch.size;
    if (spread < 2 * size) return;
    const std::vector<std::pair<int, int>> swaps = cache_.bring_forward(points);
    change_rows([&] {
      parallel_for(cache_.rows(), threads(), [&](Index slot) {
        with_type(precision_, [&]<Real T>(T) {
          T* const row = static_cast<T*>(cache_.row(slot));
          for (const auto& [front, back] : swaps) std::swap(row[front], row[back]);
        });
      });
    });
  }

  void multiply_rows(Indices rows, WeightedPoints sum, double* out) {
    const bool held = cache_.capacity() >= std::min<Index>(64, std::ssize(sum.points)) &&
                      cache_.covers(rows) && cache_.covers(sum.points);
    const Indices targets = held ? Indices(cache_.columns()) : rows;
    Buffer<double> sums(round_up(std::ssize(targets), row_padding), 0);
    const Index batch = held ? std::min(cache_.capacity(), max_packed) : 512;
    parallel_chunks(std::ssize(sum.points), batch, 1, [&](Index first, Index count) {
      const WeightedPoints part{sum.points.subspan(first, count),
                                sum.weights.subspan(first, count)};
      held ? add_cached(rows, part, sums.data()) : add_computed(rows, part, sums.data());
    });
    for (std::size_t r = 0; r < rows.size(); ++r) {
      out[r] += sums[held ? cache_.column_of(rows[r]) : r];
    }
  }

  void fetch(Indices points) {
    const std::vector<Index> missing = cache_.admit(points);
    if (!missing.empty()) change_rows([&] { fill_missing(missing); });
  }

  /// A change that ends half done would leave wrong rows in the cache.
  void change_rows(FunctionRef<void()> change) {
    try {
      change();
    } catch (...) {
      cache_.reset({}, 0, 1);
      throw;
    }
  }

  void add_cached(Indices targets, WeightedPoints sum, double* sums) {
    fetch(sum.points);
    const std::vector<void*> rows = rows_of(sum.points);
    const std::vector<RowCache::Stretch> parts = cache_.stretches(targets);
    const Threads team = threads_for(double(rows.size() * targets.size()) / 2, threads());
    parallel_for(std::ssize(parts), team, [&](Index k) { add_rows(rows, sum, parts[k], sums); });
  }

  std::vector<void*> rows_of(Indices points) {
    std::vector<void*> rows(points.size());
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = cache_.find(points[k]);
    return rows;
  }

  /// By symmetry, the columns whose own rows are held need not be computed.
  void fill_missing(Indices missing) {
    const Indices columns = cache_.columns();
    const Threads team = threads_for(cost() * double(missing.size() * columns.size()), threads());
    const auto packed = matrix_.columns(missing, {precision_, team});
    const std::vector<void*> rows = rows_of(missing);
    std::vector<void*> mirrors =
        cost() > mirror_cost ? rows_of(columns) : std::vector<void*>(columns.size());
    std::vector<Index> places;
    for (const Index point : missing) {
      places.push_back(cache_.column_of(point));
      mirrors[places.back()] = nullptr;
    }
    parallel_chunks(std::ssize(columns), max_streamed, team, [&](Index first, Index count) {
      Transposer transposer(*packed, count);
      std::vector<Index> unknown;
      for (Index r = 0; r < count; ++r) {
        if (mirrors[first + r] == nullptr) unknown.push_back(columns[first + r]);
      }
      transposer.compute(unknown);
      for (Index r = 0, computed = 0, copied = std::ssize(unknown); r < count; ++r) {
        const void* const mirror = mirrors[first + r];
        double* const line = transposer.place(r, mirror == nullptr ? computed++ : copied++);
        if (mirror != nullptr) read(mirror, places, line);
      }
      write(transposer, rows, first);
    });
  }

  void add_computed(Indices targets, WeightedPoints sum, double* sums) {
    const auto packed = matrix_.columns(sum.points, access());
    parallel_chunks(std::ssize(targets), max_streamed, threads(), [&](Index first, Index count) {
      const Index row_bytes = max_streamed * value_bytes(precision_);
      Buffer<std::byte> memory(std::ssize(sum.points) * row_bytes);
      std::vector<void*> rows(sum.points.size());
      for (Index j = 0; j < std::ssize(rows); ++j) rows[j] = &memory[j * row_bytes];
      Transposer transposer(*packed, count);
      transposer.compute(targets.subspan(first, count));
      write(transposer, rows, 0);
      add_rows(rows, sum, {0, count}, sums + first);
    });
  }

  const KernelMatrix& matrix_;
  Team team_;
  Precision precision_ = Precision::Double;
  bool caches_ = false;
  RowCache cache_;
  Block block_;
};

}  // namespace hinge::detail
