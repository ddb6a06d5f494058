#pragma once

#include <algorithm>
#include <array>

#include "hinge/compute/encoding.hpp"
#include "hinge/compute/pack.hpp"

// Register tiles: a few streamed points against one panel of packed points. Every shape adds the
// same terms in the same order, so a kernel value does not depend on where it falls in a block.
namespace hinge::detail {

/// The points in a panel. It holds their first feature, then their second, and so on.
template <Real T>
inline constexpr Index panel_width = 256 / sizeof(T);

inline constexpr int tile_rows = 6;

template <PackType P, Form F, int Rows, int Packs, Real T>
HINGE_INLINE void tile(const Point<T>* points, const T* panel, T* out) {
  std::array<std::array<P, Packs>, Rows> sums;
  HINGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    HINGE_UNROLL
    for (int c = 0; c < Packs; ++c) sums[r][c] = P::all(0);
  }
  const Index depth = points->head;
  for (Index k = 0; k < depth; ++k) {
    const T* line = panel + (F == Form::Sparse ? points->slots[k] : k) * panel_width<T>;
    HINGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const P x = P::all(points[r].values[k]);
      HINGE_UNROLL
      for (int c = 0; c < Packs; ++c) {
        const P z = P::load(line + c * P::lanes);
        sums[r][c] =
            F == Form::Difference ? mul_add(x - z, x - z, sums[r][c]) : mul_add(x, z, sums[r][c]);
      }
    }
  }
  HINGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    HINGE_UNROLL
    for (int c = 0; c < Packs; ++c) sums[r][c].store(out + r * panel_width<T> + c * P::lanes);
  }
}

/// Combines up to tile_rows points with a panel's first `width`; rows of `out` are a panel wide.
template <PackType P, Form F, Real T>
HINGE_INLINE void combine(const Point<T>* points, Index count, const T* panel, Index width,
                          T* out) {
  if constexpr (F != Form::Sparse) {
    if (count > 1) {
      // Repeating the last point costs less than reading the panel once for each.
      std::array<Point<T>, tile_rows> padded;
      if (count < tile_rows) {
        for (Index r = 0; r < tile_rows; ++r) padded[r] = points[std::min(r, count - 1)];
        points = padded.data();
      }
      constexpr int packs = sizeof(P) == 64 ? 4 : 2;  // fills 32 or 16 registers
      Index c = 0;
      for (; width - c > packs / 2 * P::lanes; c += packs * P::lanes) {
        tile<P, F, tile_rows, packs>(points, panel + c, out + c);
      }
      for (; c < width; c += P::lanes) tile<P, F, tile_rows, 1>(points, panel + c, out + c);
      return;
    }
  }
  constexpr int packs = std::min<Index>(8, panel_width<T> / P::lanes);
  for (Index r = 0; r < count; ++r) {
    for (Index c = 0; c < width; c += packs * P::lanes) {
      tile<P, F, 1, packs>(points + r, panel + c, out + r * panel_width<T> + c);
    }
  }
}

template <PackType P, Real T>
HINGE_INLINE void add_row(const T* terms, Index size, T* row) {
  for (Index c = 0; c < size; c += P::lanes) (P::load(row + c) + P::load(terms + c)).store(row + c);
}

template <PackType P, Real T>
HINGE_INLINE void store_row(const T* row, Index size, double* out) {
  for (Index c = 0; c < size; c += P::lanes) {
    const auto wide = P::load(row + c).widened();
    HINGE_UNROLL
    for (Index k = 0; k < P::parts; ++k) wide[k].store(out + c + k * P::Wide::lanes);
  }
}

/// sum += row * weights, lane by lane and in double.
template <PackType P, Real T>
HINGE_INLINE void weigh_row(const T* row, const double* weights, Index size,
                            typename P::Wide& sum) {
  using Wide = typename P::Wide;
  Wide total = sum;
  for (Index c = 0; c < size; c += P::lanes) {
    const auto wide = P::load(row + c).widened();
    HINGE_UNROLL
    for (Index k = 0; k < P::parts; ++k) {
      total = mul_add(wide[k], Wide::load(weights + c + k * Wide::lanes), total);
    }
  }
  sum = total;
}

}  // namespace hinge::detail
