#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/detail/compute/linear_matrix.hpp"
#include "hinge/detail/solver/monitor.hpp"
#include "hinge/detail/solver/problem.hpp"

namespace hinge::detail {

/// A head start for large linear problems, in time proportional to the data. Single variables move
/// in random order against an explicit w (Hsieh et al., 2008). That would break the equalities, so
/// they are relaxed into an augmented Lagrangian, multiplier * excess + penalty * excess^2 / 2, and
/// restored at the end. The bias stays unregularised.
class CoordinateDescent {
 public:
  CoordinateDescent(const LinearMatrix& matrix, const DualProblem& problem,
                    std::vector<double>& values)
      : matrix_(matrix), problem_(problem), values_(values), w_(matrix.dimensions()) {
    for (Index v = 0; v < std::ssize(values); ++v) {
      const Index point = problem.variables[v].point;
      if (values[v] != 0) add_scaled(values[v], matrix.row(point), w_.data());
      penalty_ += penalty_share * matrix.diagonal()[point] / static_cast<double>(values.size());
    }
  }

  void run(double target, Budget& budget, Threads threads) {
    const Index size = std::ssize(values_);
    std::vector<Index> active = all_indices(size);
    Random random(1);
    double gap = unbounded;
    double milestone = unbounded;
    Index patience = 0;
    while (penalty_ > 0 && budget.left() > std::ssize(active) &&
           budget.may_continue(std::min(gap, 1e3))) {
      budget.spend(std::ssize(active));
      patience -= std::ssize(active);
      const bool was_whole = gap <= target / 2;
      random.shuffle(active);
      budget.run([&] { gap = sweep(active, gap, threads); });
      if (gap < milestone / 2) {
        milestone = gap;
        patience = stall_passes * size;
      }
      // The exact solver is quicker once progress stalls or few variables are left.
      if (patience < 0 || std::ssize(active) < std::min<Index>(512, size / 8)) break;
      if (gap > target / 2) continue;
      if (was_whole) break;
      active = all_indices(size);
    }
    make_feasible(problem_, values_);
  }

 private:
  /// The penalty, as a share of the mean K(x, x). A larger one shortens every step.
  static constexpr double penalty_share = 0.05;

  /// Progress has stalled if the violation has not halved in this many passes over all variables.
  static constexpr Index stall_passes = 20;

  /// Steps each active variable once, and returns the violation that it met. A variable stops being
  /// active if its gradient presses it against a bound by more than the last violation.
  double sweep(std::vector<Index>& active, double last_gap, Threads threads) {
    double low = 0;
    double high = 0;
    Index count = 0;

    const Index size = std::ssize(active);
    // Random order defeats the cache, so each row is found, and then fetched, some visits ahead.
    std::array<Row, 16> rows;
    for (Index k = -16; k < size; ++k) {
      if ((k & 1023) == 0) threads.check_deadline();
      const Row row = rows[k & 15];
      const auto ahead = [&](Index visits) {
        return active[std::clamp<Index>(k + visits, 0, size - 1)];
      };
      prefetch(&problem_.variables[ahead(32)]);
      prefetch(&values_[ahead(16)]);
      prefetch(&matrix_.diagonal()[problem_.variables[ahead(16)].point]);
      rows[k & 15] = matrix_.row(problem_.variables[ahead(16)].point);
      const Row& soon = rows[(k + 4) & 15];
      for (Index at = 0; at < std::min<Index>(soon.size + 7, 256); at += 8) {
        prefetch(soon.doubles + std::min(at, soon.size));
        if (soon.sparse) prefetch(soon.columns + std::min(at, soon.size));
      }
      if (k < 0) continue;

      const Index v = active[k];
      const auto& [point, linear, lower, upper, group] = problem_.variables[v];
      double& value = values_[v];
      const double slope =
          dot(row, w_.data()) + linear + multipliers_[group] + penalty_ * excess_[group];
      const bool pressed = slope > 0 ? value == lower : value == upper;
      if (!pressed || std::abs(slope) < last_gap) active[count++] = v;
      if (pressed) continue;
      low = std::min(low, slope);
      high = std::max(high, slope);
      const double moved =
          std::clamp(value - slope / (matrix_.diagonal()[point] + penalty_), lower, upper);
      add_scaled(moved - value, row, w_.data());
      excess_[group] += moved - value;
      value = moved;
    }

    active.resize(count);
    for (int group = 0; group < 2; ++group) multipliers_[group] += penalty_ * excess_[group];
    return high - low;
  }

  const LinearMatrix& matrix_;
  const DualProblem& problem_;
  std::vector<double>& values_;
  std::vector<double> w_;

  double penalty_ = 0;
  std::array<double, 2> multipliers_{};
  std::array<double, 2> excess_{};
};

}  // namespace hinge::detail
