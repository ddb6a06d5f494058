#pragma once

#include <algorithm>
#include <cmath>

#include "hinge/detail/compute/block.hpp"
#include "hinge/detail/solver/subproblem.hpp"

namespace hinge::detail {

/// The step that minimises along a line, or `room` if that comes first or the line bends down.
inline double step_length(double slope, double curvature, double room) {
  const double length = slope < curvature * room ? slope / curvature : room;
  if (length >= unbounded / 1e10) throw NoSolution("the objective has no lower bound");
  return length;
}

/// Sequential minimal optimisation of one block, with the second-order choice of pairs of Fan, Chen
/// and Lin (2005): i has the least gradient of those that can rise, and j is the partner with the
/// greatest gain (g[j] - g[i])^2 / (K[i][i] + K[j][j] - 2 K[i][j]). Groups take turns.
/// Returns the iterations done, at most `limit`.
inline Index run_smo(Subproblem& problem, Block& block, double target, Index limit) {
  return vectorised([&problem, &block, target, limit]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = Pack<double, Bytes>;
    const Index size = problem.stride();
    const int groups = problem.groups();
    const double* const diagonal = block.diagonal();
    double* const gradient = problem.gradient();
    const double* row_i = diagonal;
    const double* row_j = diagonal;
    double length = 0;
    Index iterations = 0;

    for (int group = 0, settled = 0; settled < groups; group = (group + 1) % groups) {
      // One pass applies the last step to the gradient and finds the next i.
      const double* const rise_mask = problem.rise_mask(group);
      ArgMin<P> lowest;
      for (Index v = 0; v < size; v += P::lanes) {
        const P g =
            P::all(length) * (P::load(row_i + v) - P::load(row_j + v)) + P::load(gradient + v);
        g.store(gradient + v);
        lowest.add(g + P::load(rise_mask + v));
      }
      length = 0;
      ++settled;
      if (iterations == limit) break;
      const double low = lowest.value();
      if (low >= excluded) continue;
      const Index i = lowest.place();
      row_i = block.row(i);

      const double* const fall_mask = problem.fall_mask(group);
      const P flat = P::all(1e-14 * std::abs(diagonal[i]) + 1e-100);
      const P self = P::all(diagonal[i]);
      ArgMin<P> negated_gain;
      P widest = P::all(0);
      for (Index v = 0; v < size; v += P::lanes) {
        const P gap = max(P::load(gradient + v) - P::all(low) - P::load(fall_mask + v), P::all(0));
        const P minus_curvature =
            P::all(2) * P::load(row_i + v) + (P::all(0) - self - P::load(diagonal + v));
        negated_gain.add(gap * gap / min(minus_curvature, P::all(0) - flat));
        widest = max(widest, gap);
      }
      if (Extremes{low, low + widest.largest()}.gap() <= target || negated_gain.value() >= 0) {
        continue;
      }
      const Index j = negated_gain.place();
      row_j = block.row(j);

      // The curvature comes from the rows that update the gradient, so that the two always agree.
      const double curvature = (row_i[i] - row_j[i]) - (row_i[j] - row_j[j]);
      length = step_length(gradient[j] - low, curvature,
                           std::min(problem.room(i, 1), problem.room(j, -1)));
      problem.move(i, 1, length);
      problem.move(j, -1, length);
      ++iterations;
      settled = 0;
    }
    return iterations;
  });
}

}  // namespace hinge::detail
