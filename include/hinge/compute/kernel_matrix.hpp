#pragma once

#include <algorithm>
#include <vector>

#include "hinge/compute/gram.hpp"
#include "hinge/compute/row_cache.hpp"
#include "hinge/compute/slab.hpp"

namespace hinge::detail {

/// One solver's access to a Gram matrix: a precision, some threads and, where values cost more to
/// compute than to fetch, a cache. Sums are taken in one order whether or not rows are found in the
/// cache, so its size never changes a result.
class KernelMatrix {
 public:
  KernelMatrix(const Gram& gram, Index cache_bytes, Threads threads)
      : gram_(gram), team_(threads), cache_(cache_bytes) {
    set_precision(Precision::Double);
  }

  const Gram& gram() const { return gram_; }
  void call_roll() { team_.call_roll(); }
  Threads threads() const { return team_.threads(); }
  Precision precision() const { return precision_; }
  double cost() const { return gram_.cost(precision_); }

  void set_precision(Precision precision) {
    if (precision != precision_) cache_.reset({}, 0, 1);
    precision_ = precision;
    caches_ = gram_.is_dear(precision);
  }

  /// Says which distinct points the coming products concern. Shorter rows let more of them fit.
  void focus(Indices points) {
    if (!caches_) return;
    const bool wasteful =
        cache_.has_overflowed() && 3 * points.size() <= 2 * cache_.columns().size();
    if (!wasteful && cache_.covers(points)) {
      precision_ == Precision::Single ? compact<float>(points) : compact<double>(points);
      return;
    }
    start_afresh(points);
  }

  /// out[r] += the sum of weights[j] K(rows[r], points[j]), the points being distinct. If it is
  /// interrupted, `out` is as it was.
  void multiply(Indices rows, Combination sum, double* out) {
    if (sum.points.empty() || rows.empty()) return;
    if (!caches_) return multiply_uncached(rows, sum, out);
    precision_ == Precision::Single ? multiply_rows<float>(rows, sum, out)
                                    : multiply_rows<double>(rows, sum, out);
  }

  /// Computes the whole matrix of some distinct points, for problems on parts of them, if it fits.
  void preload(Indices points, Precision precision) {
    set_precision(precision);
    start_afresh(points);
    if (cache_.capacity() < std::ssize(points)) return;
    parallel_chunks(std::ssize(points), 256, 1, [&](Index first, Index count) {
      const Indices part = points.subspan(first, count);
      precision_ == Precision::Single ? fetch<float>(part) : fetch<double>(part);
    });
  }

  /// Whether the cache has the row of a point in focus.
  bool holds(Index point) { return caches_ && cache_.find(point) != nullptr; }

  /// out[r * stride + j] = K(rows[r], columns[j]), all in focus, from rows that the cache holds.
  void copy_rows(Indices rows, Indices columns, double* out, Index stride) {
    std::vector<Index> places;
    for (const Index column : columns) places.push_back(cache_.column_of(column));
    parallel_for(std::ssize(rows), threads(), [&](Index r) {
      const auto copy = [&, to = out + r * stride](const auto* from) {
        for (std::size_t j = 0; j < places.size(); ++j) to[j] = from[places[j]];
        std::fill(to + places.size(), to + stride, 0.0);
      };
      const void* row = cache_.find(rows[r]);
      precision_ == Precision::Single ? copy(static_cast<const float*>(row))
                                      : copy(static_cast<const double*>(row));
    });
  }

 private:
  void multiply_uncached(Indices rows, Combination sum, double* out) const {
    const std::vector<double> before(out, out + (threads().deadline != nullptr ? rows.size() : 0));
    try {
      gram_.multiply(rows, sum, out, precision_, threads());
    } catch (const Interrupted&) {
      std::copy(before.begin(), before.end(), out);
      throw;
    }
  }

  void start_afresh(Indices points) {
    const Index value_bytes = precision_ == Precision::Single ? 4 : 8;
    cache_.reset(points, gram_.size(), round_up(std::ssize(points), row_padding) * value_bytes);
  }

  /// Reading rows is limited by memory, so thinly spread columns in focus are moved together.
  template <Real T>
  void compact(Indices points) {
    const Index size = std::ssize(points);
    if (size < 1024 || 2 * size > std::ssize(cache_.columns())) return;
    Index spread = 0;
    for (const RowCache::Stretch& stretch : cache_.stretches(points)) spread += stretch.size;
    if (spread < 2 * size) return;
    const std::vector<std::pair<int, int>> swaps = cache_.bring_forward(points);
    change_rows([&] {
      parallel_for(cache_.rows(), threads(), [&](Index slot) {
        T* const row = static_cast<T*>(cache_.row(slot));
        for (const auto& [front, back] : swaps) std::swap(row[front], row[back]);
      });
    });
  }

  template <Real T>
  void multiply_rows(Indices rows, Combination sum, double* out) {
    const bool held = cache_.capacity() >= std::min<Index>(64, std::ssize(sum.points)) &&
                      cache_.covers(rows) && cache_.covers(sum.points);
    const Indices targets = held ? Indices(cache_.columns()) : rows;
    Buffer<double> sums(round_up(std::ssize(targets), row_padding), 0);
    const Index batch = held ? std::min(cache_.capacity(), max_packed) : 512;
    parallel_chunks(std::ssize(sum.points), batch, 1, [&](Index first, Index count) {
      const Combination part{sum.points.subspan(first, count), sum.weights.subspan(first, count)};
      held ? add_cached<T>(rows, part, sums.data()) : add_computed<T>(rows, part, sums.data());
    });
    for (std::size_t r = 0; r < rows.size(); ++r) {
      out[r] += sums[held ? cache_.column_of(rows[r]) : r];
    }
  }

  template <Real T>
  void fetch(Indices points) {
    const std::vector<Index> missing = cache_.admit(points);
    if (!missing.empty()) change_rows([&] { fill_missing<T>(missing); });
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

  template <Real T>
  void add_cached(Indices targets, Combination sum, double* sums) {
    fetch<T>(sum.points);
    const std::vector<T*> rows = rows_of<T>(sum.points);
    const std::vector<RowCache::Stretch> parts = cache_.stretches(targets);
    const Threads team = threads_for(double(rows.size() * targets.size()) / 2, threads());
    parallel_for(std::ssize(parts), team, [&](Index k) {
      accumulate<T>(rows, sum.weights.data(), parts[k].first, parts[k].size, sums);
    });
  }

  template <Real T>
  std::vector<T*> rows_of(Indices points) {
    std::vector<T*> rows;
    for (const Index point : points) rows.push_back(static_cast<T*>(cache_.find(point)));
    return rows;
  }

  /// By symmetry, the columns whose own rows are held need not be computed.
  template <Real T>
  void fill_missing(Indices missing) {
    const Indices columns = cache_.columns();
    const Threads team = threads_for(cost() * double(missing.size() * columns.size()), threads());
    const auto packed = gram_.columns(missing, precision_, team);
    const std::vector<T*> rows = rows_of<T>(missing);
    std::vector<const T*> mirrors(columns.size());
    for (std::size_t at = 0; at < columns.size() && cost() > mirror_cost; ++at) {
      mirrors[at] = static_cast<const T*>(cache_.find(columns[at]));
    }
    std::vector<Index> places;
    for (const Index point : missing) {
      places.push_back(cache_.column_of(point));
      mirrors[places.back()] = nullptr;
    }
    parallel_chunks(std::ssize(columns), max_streamed, team, [&](Index first, Index count) {
      Slab slab(*packed, count);
      std::vector<Index> unknown;
      for (Index r = 0; r < count; ++r) {
        if (mirrors[first + r] == nullptr) unknown.push_back(columns[first + r]);
      }
      slab.compute(unknown);
      for (Index r = 0, computed = 0, copied = std::ssize(unknown); r < count; ++r) {
        const T* const mirror = mirrors[first + r];
        double* const line = slab.place(r, mirror == nullptr ? computed++ : copied++);
        for (std::size_t j = 0; mirror != nullptr && j < places.size(); ++j) {
          line[j] = mirror[places[j]];
        }
      }
      slab.transpose(rows, first);
    });
  }

  template <Real T>
  void add_computed(Indices targets, Combination sum, double* sums) {
    const auto packed = gram_.columns(sum.points, precision_, threads());
    parallel_chunks(std::ssize(targets), max_streamed, threads(), [&](Index first, Index count) {
      Buffer<T> memory(std::ssize(sum.points) * max_streamed);
      std::vector<T*> rows(sum.points.size());
      for (Index j = 0; j < std::ssize(rows); ++j) rows[j] = &memory[j * max_streamed];
      Slab slab(*packed, count);
      slab.compute(targets.subspan(first, count));
      slab.transpose(rows, 0);
      accumulate<T>(rows, sum.weights.data(), 0, count, sums + first);
    });
  }

  const Gram& gram_;
  Team team_;
  Precision precision_ = Precision::Double;
  bool caches_ = false;
  RowCache cache_;
};

}  // namespace hinge::detail
