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

/// Some points against consecutive panels. `values` has room for whole panels and whole tile_rows.
template <Real T>
struct Tile {
  Points<T> points;
  const T* panels;
  Index depth;  ///< The features in a panel.
  Index columns;
  T* values;
  Index stride;
  const T* rare = nullptr;  ///< The rare columns' sums, if there are any.
  Index rare_stride = 0;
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

template <class Sum, bool Sparse, PackType P, int Rows, int Packs, Real T>
HINGE_FLATTENED void sum_in_registers(const Point<T>* points, const T* panel, T* out,
                                      Index stride) {
  std::array<std::array<P, Packs>, Rows> sums;
  HINGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    HINGE_UNROLL
    for (int c = 0; c < Packs; ++c) sums[r][c] = P::all(0);
  }
  const Index depth = points->head;
  for (Index k = 0; k < depth; ++k) {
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
  for (int r = 0; r < Rows; ++r) {
    HINGE_UNROLL
    for (int c = 0; c < Packs; ++c) sums[r][c].store(out + r * stride + c * P::lanes);
  }
}

/// Up to tile_rows dense points against the first `width` points of a panel.
template <class Sum, PackType P, Real T>
HINGE_FLATTENED void sum_rows_together(Points<T> points, const T* panel, Index width, T* out,
                                       Index stride) {
  // Repeating the last point costs less than reading the panel once for each.
  std::array<Point<T>, tile_rows> padded;
  const Point<T>* first = points.data();
  if (std::ssize(points) < tile_rows) {
    for (Index r = 0; r < tile_rows; ++r) padded[r] = points[std::min(r, std::ssize(points) - 1)];
    first = padded.data();
  }
  constexpr int packs = sizeof(P) == 64 ? 4 : 2;  // fills 32 or 16 registers
  Index c = 0;
  for (; width - c > packs / 2 * P::lanes; c += packs * P::lanes) {
    sum_in_registers<Sum, false, P, tile_rows, packs>(first, panel + c, out + c, stride);
  }
  if constexpr (packs * P::lanes > row_padding) {
    for (; c < width; c += P::lanes)
      sum_in_registers<Sum, false, P, tile_rows, 1>(first, panel + c, out + c, stride);
  }
}

/// Adds the rare columns' sums and the offsets to one row's sums, from column `first` up to `end`.
template <PackType P, Real T>
HINGE_INLINE void complete_row(const Tile<T>& tile, Index r, Index first, Index end) {
  T* const row = tile.values + r * tile.stride;
  for (Index c = first; tile.rare != nullptr && c < end; c += P::lanes) {
    (P::load(row + c) + P::load(tile.rare + r * tile.rare_stride + c)).store(row + c);
  }
  if (tile.offsets == nullptr) return;
  const P offset = P::all(tile.points[r].offset);
  const P factor = P::all(tile.factor);
  for (Index c = first; c < end; c += P::lanes) {
    // Rounding must not make a distance negative.
    abs(factor * P::load(row + c) + (offset + P::load(tile.offsets + c))).store(row + c);
  }
}

/// Fills the tile with its sums.
template <class Sum, bool Sparse, Real T>
void sum_tile(const Tile<T>& job) {
  vectorised([&job]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = Pack<T, Bytes>;
    constexpr int packs = std::min<Index>(8, panel_width<T> / P::lanes);
    const Tile<T> tile = job;  // Stores cannot change a local copy, so it stays in registers.
    const Index rows = std::ssize(tile.points);
    for (Index first = 0; first < tile.columns; first += panel_width<T>) {
      const T* const panel = tile.panels + first * tile.depth;
      const Index width = std::min(panel_width<T>, tile.columns - first);
      for (Index r = 0; r < rows; ++r) {
        T* const out = tile.values + r * tile.stride + first;
        for (Index c = 0; (Sparse || rows == 1) && c < width; c += packs * P::lanes) {
          sum_in_registers<Sum, Sparse, P, 1, packs>(&tile.points[r], panel + c, out + c, 0);
        }
        if constexpr (!Sparse) {
          if (rows > 1 && r % tile_rows == 0)
            sum_rows_together<Sum, P, T>(tile.points.subspan(r), panel, width, out, tile.stride);
        }
        complete_row<P>(tile, r, first, first + width);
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

/// With no weights, copies a tile's values to `out`, in rows `stride` apart. With weights, adds the
/// weighted values to each row's partial sums in `out`. Those are in double, and go panel by panel,
/// so the tile's width does not change them.
template <Real T>
void deliver_tile(const Tile<T>& job, const double* weights, double* out, Index stride) {
  vectorised([&job, weights, out, stride]<int Bytes>() HINGE_INLINE_LAMBDA {
    using Wide = Pack<double, Bytes>;
    const Tile<T> tile = job;
    for (Index r = 0; r < std::ssize(tile.points); ++r) {
      const T* const row = tile.values + r * tile.stride;
      double* const to = out + r * stride;
      for (Index c = 0; weights == nullptr && c < tile.columns; c += Wide::lanes)
        Wide::widen(row + c).store(to + c);
      for (Index first = 0; weights != nullptr && first < tile.columns; first += panel_width<T>) {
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
