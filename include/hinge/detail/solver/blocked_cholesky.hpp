#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"
#include "hinge/detail/solver/cholesky.hpp"

namespace hinge::detail {

/// The Cholesky factor LL' of K + a diagonal, on thousands of points. It goes by blocks of columns,
/// so that nearly all its work is the matrix product of the tiles. It holds L alone, and computes K
/// as it goes.
class BlockedCholesky {
 public:
  /// The matrix and the points must outlive it.
  BlockedCholesky(const KernelMatrix& matrix, Indices points)
      : matrix_(matrix), points_(points), values_(start_of(std::ssize(points))) {}

  /// False if the sum is not positive definite.
  bool factor(std::span<const double> diagonal, Team& team) {
    const Index size = std::ssize(points_);
    for (Index left = 0; left < size; left += width) {
      team.check_availability();
      const Threads threads = team.threads();
      const Index end = std::min(left + width, size);
      const auto columns =
          matrix_.columns(points_.subspan(left, end - left), {Precision::Double, threads});
      const Buffer<double> panels = pack(left, end);
      parallel_chunks(size - left, height, threads, [&](Index first, Index count) {
        subtract_earlier(*columns, panels.data(), left, left + first, count);
      });

      Cholesky corner(width);
      for (Index i = left; i < end; ++i) {
        double* const part = row(i) + left;
        const double own = part[i - left] + diagonal[i];
        std::fill(part + (i - left), part + width, 0.0);
        corner.solve_lower(part);
        const double square = own - dot(part, part, i - left);
        if (!is_finite(square) || square <= 0) return false;
        corner.append(part, std::sqrt(square), 0);
        part[i - left] = std::sqrt(square);
      }
      parallel_chunks(size - end, height, threads, [&](Index first, Index count) {
        for (Index i = end + first; i < end + first + count; ++i) corner.solve_lower(row(i) + left);
      });
    }
    return true;
  }

  /// Solves LL'z = x in place.
  void solve(std::span<double> x) {
    for (Index i = 0; i < std::ssize(x); ++i) x[i] = (x[i] - dot(row(i), x.data(), i)) / row(i)[i];
    for (Index i = std::ssize(x); i-- > 0;) {
      x[i] /= row(i)[i];
      add_scaled(-x[i], row(i), x.data(), i);
    }
  }

 private:
  static constexpr Index lanes = panel_width<double>;
  static constexpr Index width = 2 * lanes;
  static constexpr Index height = 4 * tile_rows;

  /// Each row runs to the end of the block that holds its diagonal entry.
  static Index start_of(Index i) {
    const Index block = i / width;
    return width * (block + 1) * (width * block / 2 + i % width);
  }
  double* row(Index i) { return values_.data() + start_of(i); }

  /// The finished parts of some rows, as panels.
  Buffer<double> pack(Index left, Index end) {
    Buffer<double> panels(width * left, 0);
    for (Index j = 0; j < end - left; ++j) {
      const double* const from = row(left + j);
      double* const to = panels.data() + j / lanes * lanes * left + j % lanes;
      for (Index k = 0; k < left; ++k) to[k * lanes] = from[k];
    }
    return panels;
  }

  /// Sets some rows, in the block from column `left`, to K less the product of the earlier columns.
  void subtract_earlier(const Columns& columns, const double* panels, Index left, Index top,
                        Index count) {
    Scratch<double> kernel(height * width);
    Scratch<double> sums(height * width);
    std::array<Point<double>, height> points{};
    for (Index r = 0; r < count; ++r) points[r].values = row(top + r);
    columns.fill({points_.subspan(top, count)}, kernel.data());
    sum_tile<DotProduct, false, double>(
        {Points<double>(points).first(count), panels, left, width, sums.data(), width});
    for (Index r = 0; r < count; ++r) {
      double* const part = row(top + r) + left;
      for (Index j = 0; j < columns.stride(); ++j)
        part[j] = kernel[r * columns.stride() + j] - sums[r * width + j];
    }
  }

  const KernelMatrix& matrix_;
  Indices points_;
  Buffer<double> values_;
};

}  // namespace hinge::detail
