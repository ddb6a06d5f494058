#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>

#include "hinge/detail/compute/block.hpp"
#include "hinge/detail/solver/subproblem.hpp"

namespace hinge::detail {

/// The step that minimises along a line, or `room` if that comes first or the line bends down.
inline double step_length(double slope, double curvature, double room) {
  const double length = slope < curvature * room ? slope / curvature : room;
  if (length >= unbounded / 1e10) throw NoSolution("the objective has no lower bound");
  return length;
}

/// What SMO sweeps at each step, in the precision of the block's rows. The gradient is measured
/// from the middle of its group's worst pair, and scaled so that gains are near 1. Single precision
/// then has the digits and the range for any problem.
template <Real T>
class SmoArrays : NonCopyable {
 public:
  /// How far one run can reduce the violation before rounding shows.
  static constexpr double resolution = std::same_as<T, float> ? 1e-4 : 1e-14;

  SmoArrays(Subproblem& problem, const double* diagonal)
      : problem_(problem),
        stride_(round_up(problem.size(), row_padding)),
        values_((3 + 2 * problem.groups()) * stride_) {
    const std::array<Extremes, 2> extremes = problem.extremes();
    double self = 1e-30;
    for (Index v = 0; v < problem.size(); ++v) self = std::max(self, std::abs(diagonal[v]));
    gap = violation(extremes);
    scale = std::ldexp(1.0, std::ilogb(self) / 2 - std::ilogb(std::max(gap, 1e-200)));
    std::fill_n(array(0), 3 * stride_, T{0});
    std::fill_n(array(3), 2 * stride_ * problem.groups(), excluded_as<T>);
    for (Index v = 0; v < problem.size(); ++v) {
      constexpr double limit = excluded_as<T> / 1e7;
      const double centred = problem.gradient()[v] - extremes[problem.group(v)].middle();
      array(0)[v] = array(1)[v] = static_cast<T>(std::clamp(centred * scale, -limit, limit));
      array(2)[v] = static_cast<T>(diagonal[v]);
      copy_masks(v);
    }
  }

  Index stride() const { return stride_; }
  T* gradient() { return array(0); }
  const T* diagonal() { return array(2); }
  const T* rise_mask(int group) { return array(3 + 2 * group); }
  const T* fall_mask(int group) { return array(4 + 2 * group); }

  HINGE_INLINE void move(Index v, double direction, double length) {
    problem_.move(v, direction, length);
    copy_masks(v);
  }

  /// Adds the gradient's change to the problem's, however the run ends.
  ~SmoArrays() {
    for (Index v = 0; v < problem_.size(); ++v)
      problem_.gradient()[v] += (double{array(0)[v]} - array(1)[v]) / scale;
  }

  double gap;    ///< The problem's violation at the start.
  double scale;  ///< Of the gradient; a power of two.

 private:
  T* array(Index k) { return values_.data() + k * stride_; }

  HINGE_INLINE void copy_masks(Index v) {
    const int group = problem_.group(v);
    array(3 + 2 * group)[v] = problem_.rise_mask(group)[v] == 0 ? 0 : excluded_as<T>;
    array(4 + 2 * group)[v] = problem_.fall_mask(group)[v] == 0 ? 0 : excluded_as<T>;
  }

  Subproblem& problem_;
  Index stride_;
  Scratch<T> values_;
};

/// Sequential minimal optimisation of one block, with the second-order choice of pairs of Fan, Chen
/// and Lin (2005): i has the least gradient of those that can rise, and j is the partner with the
/// greatest gain (g[j] - g[i])^2 / (K[i][i] + K[j][j] - 2 K[i][j]). Groups take turns.
/// Returns the iterations done, at most `limit`. The block's rows hold T.
template <Real T>
Index run_smo(Subproblem& problem, Block& block, double target, Index limit) {
  SmoArrays<T> arrays(problem, block.diagonal());
  const double scale = arrays.scale;
  const double aim = scale * std::max(target, arrays.resolution * arrays.gap);
  return vectorised([&, scale, aim, limit]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = Pack<T, Bytes>;
    constexpr T least_curvature = std::same_as<T, float> ? 1e-7F : T(1e-14);
    const Index size = arrays.stride();
    const int groups = problem.groups();
    const T* const diagonal = arrays.diagonal();
    T* const gradient = arrays.gradient();
    const T* row_i = diagonal;
    const T* row_j = diagonal;
    T change = 0;
    Index iterations = 0;

    for (int group = 0, settled = 0; settled < groups; group = (group + 1) % groups) {
      // One pass applies the last step to the gradient and finds the next i.
      const T* const rise_mask = arrays.rise_mask(group);
      ArgMin<P> lowest;
      for (Index v = 0; v < size; v += P::lanes) {
        const P g =
            P::all(change) * (P::load(row_i + v) - P::load(row_j + v)) + P::load(gradient + v);
        g.store(gradient + v);
        lowest.add(g + P::load(rise_mask + v));
      }
      change = 0;
      ++settled;
      if (iterations == limit) break;
      const T low = lowest.value();
      if (low >= excluded_as<T> / 2) continue;
      const Index i = lowest.place();
      row_i = block.row<T>(i);

      const T* const fall_mask = arrays.fall_mask(group);
      const P flat = P::all(-least_curvature * std::abs(diagonal[i]) - 1 / excluded_as<T>);
      const P minus_self = P::all(-diagonal[i]);
      ArgMin<P> negated_gain;
      P widest = P::all(0);
      for (Index v = 0; v < size; v += P::lanes) {
        const P gap = max(P::load(gradient + v) - P::all(low) - P::load(fall_mask + v), P::all(0));
        const P minus_curvature =
            P::all(2) * P::load(row_i + v) + (minus_self - P::load(diagonal + v));
        negated_gain.add(gap * gap / min(minus_curvature, flat));
        widest = max(widest, gap);
      }
      if (widest.largest() <= aim || negated_gain.value() >= 0) continue;
      const Index j = negated_gain.place();
      row_j = block.row<T>(j);

      // The curvature comes from the rows that update the gradient, so that the two always agree.
      const double curvature = (double{row_i[i]} - row_j[i]) - (double{row_i[j]} - row_j[j]);
      const double length = step_length((double{gradient[j]} - low) / scale, curvature,
                                        std::min(problem.room(i, 1), problem.room(j, -1)));
      arrays.move(i, 1, length);
      arrays.move(j, -1, length);
      change = static_cast<T>(length * scale);
      ++iterations;
      settled = 0;
    }
    return iterations;
  });
}

}  // namespace hinge::detail
