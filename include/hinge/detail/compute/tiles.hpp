#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/detail/data/row.hpp"
#include "hinge/detail/simd/functions.hpp"
#include "hinge/kernels/sums.hpp"

// The innermost loops: sums over the features for a tile of pairs of points, and a profile of those
// sums. Every shape of tile adds the same terms in the same order, so a kernel value does not
// depend on where it falls in a block.
namespace hinge::detail {

/// A sample as the vector code reads it: `head` values in frequent columns, then those in rare
/// ones.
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

/// What a feature adds to a distance beyond the two points' own terms, and so 0 unless both have
/// it.
template <class Sum>
struct Overlap {
  template <Numbers T>
  HINGE_INLINE static T term(const T& x, const T& z) {
    return Sum::term(x, z) - Sum::term(x, T{}) - Sum::term(T{}, z);
  }
};

template <class Sum, bool Sparse, PackType P, int Rows, int Packs, Real T>
HINGE_INLINE void sum_in_registers(const Point<T>* points, const T* panel, T* out, Index stride) {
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
HINGE_INLINE void sum_rows_together(Points<T> points, const T* panel, Index width, T* out,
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
  for (; c < width; c += P::lanes)
    sum_in_registers<Sum, false, P, tile_rows, 1>(first, panel + c, out + c, stride);
}

/// Fills the tile with sums over the frequent columns.
template <class Sum, bool Sparse, Real T>
void sum_tile(const Tile<T>& job) {
  vectorised([&job]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = Pack<T, Bytes>;
    const auto [points, panels, depth, columns, values, stride] = job;
    const Index rows = std::ssize(points);
    for (Index first = 0; first < columns; first += panel_width<T>) {
      const T* const panel = panels + first * depth;
      const Index width = std::min(panel_width<T>, columns - first);
      if constexpr (!Sparse) {
        for (Index r = 0; rows > 1 && r < rows; r += tile_rows) {
          sum_rows_together<Sum, P, T>(points.subspan(r), panel, width, values + r * stride + first,
                                       stride);
        }
        if (rows > 1) continue;
      }
      constexpr int packs = std::min<Index>(8, panel_width<T> / P::lanes);
      for (Index r = 0; r < rows; ++r) {
        for (Index c = 0; c < width; c += packs * P::lanes) {
          sum_in_registers<Sum, Sparse, P, 1, packs>(&points[r], panel + c,
                                                     values + r * stride + first + c, stride);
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

/// Turns the tile's sums into kernel values, in place.
template <std::copy_constructible K, Real T>
void profile_tile(const void* erased, const Tile<T>& job) {
  vectorised([erased, &job]<int Bytes>() HINGE_INLINE_CALLEES {
    using L = Lanes<Pack<T, Bytes>>;
    // The stores below cannot change a local copy, so its parameters stay in registers.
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

}  // namespace hinge::detail
