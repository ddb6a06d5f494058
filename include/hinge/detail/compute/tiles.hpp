#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/detail/data/row.hpp"
#include "hinge/detail/simd/lanes.hpp"
#include "hinge/kernels/sums.hpp"

// The innermost loops: sums over the features for a tile of pairs of points, and a profile of those
// sums. Every shape of tile adds the same terms in the same order, so a kernel value does not
// depend on where it falls in a block.
namespace hinge::detail {

/// A sample as vector code reads it: `head` values in frequent columns, then those in rare ones.
template <Real T>
struct Point {
  const T* values;
  const int* slots;  ///< The values' columns, if the point is sparse.
  int head;
  int size;
  T offset;  ///< The part of each sum that depends on this point alone.
};

template <Real T>
using Points = std::span<const Point<T>>;

/// Rows of kernel values, and the weights that multiply them, are padded to a multiple of this.
inline constexpr Index row_padding = 16;

/// The points in a panel. A panel holds their first feature, then their second, and so on.
template <Real T>
inline constexpr Index panel_width = 256 / sizeof(T);

/// How many points meet a panel at once, with their sums held in registers.
inline constexpr int tile_rows = 6;

/// Dense features are summed this many at a time. That much of a panel stays in the first-level
/// cache, and short sums round less than one long one.
inline constexpr Index dense_stretch = 112;

/// Some points against consecutive panels. `values` has room for whole panels and whole tile_rows.
template <Real T>
struct Tile {
  Points<T> points;
  const T* panels = nullptr;
  Index depth = 0;  ///< The features in a panel.
  Index columns = 0;
  T* values = nullptr;
  Index stride = 0;
  const T* earlier = nullptr;  ///< Sums to add, if any: of rare columns, or of earlier features.
  Index earlier_stride = 0;
  const T* offsets = nullptr;  ///< If set, each sum is a distance: `factor` times the terms, plus
  T factor = 1;                ///< both points' offsets.
};

/// An inverted index: for each rare column, the packed points that have a value in it.
template <Real T>
struct RareColumns {
  struct Entry {
    int point;
    int slot;
    T value;
  };

  int mask = 0;  ///< Columns whose slots agree in these bits share a list.
  std::vector<int> starts;
  std::vector<Entry> entries;
};

/// What a feature adds to a distance beyond the two points' own terms: 0 unless both have it.
template <class Sum>
struct Overlap {
  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    return Sum::term(x, z) - Sum::term(x, T{}) - Sum::term(T{}, z);
  }
};

/// Completes and stores row r's sums from column `first` on, by adding the earlier sums and
/// the offsets.
template <PackType P, std::size_t Packs, Real T>
HINGE_INLINE void store_sums(std::array<P, Packs>& sums, const Tile<T>& tile, const Point<T>& point,
                             Index r, Index first) {
  if (tile.earlier != nullptr) {
    const T* const earlier = tile.earlier + r * tile.earlier_stride + first;
    HINGE_UNROLL
    for (std::size_t c = 0; c < Packs; ++c) sums[c] = sums[c] + P::load(earlier + c * P::lanes);
  }
  if (tile.offsets != nullptr) {
    const P offset = P::all(point.offset);
    const P factor = P::all(tile.factor);
    // Rounding must not make a distance negative.
    HINGE_UNROLL
    for (std::size_t c = 0; c < Packs; ++c)
      sums[c] = abs(factor * sums[c] + (offset + P::load(tile.offsets + first + c * P::lanes)));
  }
  HINGE_UNROLL
  for (std::size_t c = 0; c < Packs; ++c)
    sums[c].store(tile.values + r * tile.stride + first + c * P::lanes);
}

/// Some points against some packs of a panel. finish(r, row r's sums) takes the results.
template <class Sum, bool Sparse, PackType P, int Rows, int Packs, Real T>
HINGE_INLINE void sum_in_registers(const Point<T>* points, const T* panel, Index from, Index to,
                                   const auto& finish) {
  std::array<std::array<P, Packs>, Rows> sums;
  HINGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    HINGE_UNROLL
    for (int c = 0; c < Packs; ++c) sums[r][c] = P::all(0);
  }
  for (Index k = from; k < to; ++k) {
    const T* line = panel + (Sparse ? points->slots[k] : k) * panel_width<T>;
    HINGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const P x = P::all(points[r].values[k]);
      HINGE_UNROLL
      for (int c = 0; c < Packs; ++c)
        sums[r][c] = sums[r][c] + Sum::term(x, P::load(line + c * P::lanes));
    }
  }
  HINGE_UNROLL
  for (int r = 0; r < Rows; ++r) finish(r, sums[r]);
}

/// The tile's dense points, a few at once, against columns `first` up to `end`.
template <class Sum, PackType P, Real T>
HINGE_INLINE void sum_rows_together(const Tile<T>& tile, Index first, Index end, Index from,
                                    Index to) {
  // The sums fill 32 or 16 registers. With only 16, any term but a product needs more to spare.
  constexpr bool is_tight = sizeof(P) < 64 && !std::same_as<Sum, DotProduct>;
  constexpr int height = is_tight ? 2 : tile_rows;
  constexpr int packs = sizeof(P) == 64 || is_tight ? 4 : 2;
  const T* const panel = tile.panels + first * tile.depth;
  for (Index top = 0; top < std::ssize(tile.points); top += height) {
    // Repeating the last point costs less than reading the panel once for each.
    const Index rows = std::min<Index>(height, std::ssize(tile.points) - top);
    std::array<Point<T>, height> padded;
    const Point<T>* points = &tile.points[top];
    if (rows < height) {
      for (Index r = 0; r < height; ++r) padded[r] = points[std::min(r, rows - 1)];
      points = padded.data();
    }
    Index c = first;
    const auto finish = [&](int r, auto& sums)
                            HINGE_INLINE_LAMBDA { store_sums(sums, tile, points[r], top + r, c); };
    for (; end - c > (sizeof(P) == 64 ? 2 * P::lanes : 0); c += packs * P::lanes)
      sum_in_registers<Sum, false, P, height, packs>(points, panel + (c - first), from, to, finish);
    if constexpr (sizeof(P) == 64) {
      for (; c < end; c += P::lanes)
        sum_in_registers<Sum, false, P, height, 1>(points, panel + (c - first), from, to, finish);
    }
  }
}

/// The tile's points one at a time, against columns `first` up to `end`.
template <class Sum, bool Sparse, PackType P, Real T>
HINGE_INLINE void sum_rows_alone(const Tile<T>& tile, Index first, Index end, Index from,
                                 Index to) {
  constexpr int packs = std::min<Index>(8, panel_width<T> / P::lanes);
  const T* const panel = tile.panels + first * tile.depth;
  for (Index r = 0; r < std::ssize(tile.points); ++r) {
    const Point<T>& point = tile.points[r];
    for (Index c = 0; c < panel_width<T>; c += packs * P::lanes) {
      const auto finish = [&](int, auto& sums)
                              HINGE_INLINE_LAMBDA { store_sums(sums, tile, point, r, first + c); };
      if (c == 0 || first + c < end)
        sum_in_registers<Sum, Sparse, P, 1, packs>(&point, panel + c, from,
                                                   Sparse ? point.head : to, finish);
    }
  }
}

/// Fills the tile with its sums.
template <class Sum, bool Sparse, Real T>
void sum_tile(const Tile<T>& job) {
  vectorised([&job]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = Pack<T, Bytes>;
    Tile<T> tile = job;  // Stores cannot change a local copy, so it stays in registers.
    const T* const offsets = tile.offsets;
    for (Index first = 0; first < tile.columns; first += panel_width<T>) {
      const Index end = std::min(first + panel_width<T>, tile.columns);
      if constexpr (Sparse) {
        sum_rows_alone<Sum, true, P>(tile, first, end, 0, 0);
      } else {
        for (Index from = 0; from == 0 || from < tile.depth; from += dense_stretch) {
          const Index to = std::min(from + dense_stretch, tile.depth);
          tile.earlier = from > 0 ? tile.values : nullptr;
          tile.earlier_stride = tile.stride;
          tile.offsets = to == tile.depth ? offsets : nullptr;
          tile.points.size() > 1 ? sum_rows_together<Sum, P>(tile, first, end, from, to)
                                 : sum_rows_alone<Sum, false, P>(tile, first, end, from, to);
        }
      }
    }
  });
}

/// Adds the terms of the rare columns to out[r * stride + packed point].
template <class Sum, Real T>
void sum_rare_columns(const RareColumns<T>& index, Points<T> points, T* out, Index stride) {
  for (const Point<T>& point : points) {
    for (int k = point.head; k < point.size; ++k) {
      const int slot = point.slots[k];
      const std::array<T, 2> value{0, point.values[k]};  // a branch would be mispredicted
      const auto* const end = index.entries.data() + index.starts[(slot & index.mask) + 1];
      for (const auto* p = index.entries.data() + index.starts[slot & index.mask]; p < end; ++p) {
        out[p->point] += Sum::term(value[p->slot == slot ? 1 : 0], p->value);
      }
    }
    out += stride;
  }
}

/// Turns a tile's sums into kernel values, in place. It goes on to the end of the last panel.
template <std::copy_constructible K, Real T>
void profile_tile(const void* erased, const Tile<T>& job) {
  vectorised([erased, &job]<int Bytes>() HINGE_INLINE_CALLEES {
    using L = Lanes<Pack<T, Bytes>>;
    const std::conditional_t<std::is_trivially_copyable_v<K>, K, const K&> kernel =
        *static_cast<const K*>(erased);
    const Tile<T> tile = job;
    for (Index r = 0; r < std::ssize(tile.points); ++r) {
      T* const row = tile.values + r * tile.stride;
      for (Index c = 0; c < tile.columns; c += L::size)
        L(kernel.profile(L::load(row + c))).store(row + c);
    }
  });
}

/// Copies a tile's values to `out`, in rows `stride` apart.
template <Real T, Real Out>
void copy_tile(const Tile<T>& job, Out* out, Index stride) {
  vectorised([&job, out, stride]<int Bytes>() HINGE_INLINE_LAMBDA {
    using Wide = Pack<Out, Bytes>;
    const Tile<T> tile = job;
    for (Index r = 0; r < std::ssize(tile.points); ++r) {
      for (Index c = 0; c < tile.columns; c += Wide::lanes)
        Wide::widen(tile.values + r * tile.stride + c).store(out + r * stride + c);
    }
  });
}

/// Adds the weighted values to each row's max_lanes partial sums in `out`. Those are in double, and
/// go panel by panel, so the tile's width does not change them.
template <Real T>
void weigh_tile(const Tile<T>& job, const double* weights, double* out) {
  vectorised([&job, weights, out]<int Bytes>() HINGE_INLINE_LAMBDA {
    using Wide = Pack<double, Bytes>;
    const Tile<T> tile = job;
    for (Index r = 0; r < std::ssize(tile.points); ++r) {
      const T* const row = tile.values + r * tile.stride;
      double* const to = out + r * max_lanes;
      for (Index first = 0; first < tile.columns; first += panel_width<T>) {
        Wide even = Wide::load(to);
        Wide odd = Wide::all(0);
        for (Index c = first; c < std::min(first + panel_width<T>, tile.columns);
             c += 2 * Wide::lanes) {
          even = even + Wide::widen(row + c) * Wide::load(weights + c);
          odd = odd + Wide::widen(row + c + Wide::lanes) * Wide::load(weights + c + Wide::lanes);
        }
        (even + odd).store(to);
      }
    }
  });
}

}  // namespace hinge::detail
