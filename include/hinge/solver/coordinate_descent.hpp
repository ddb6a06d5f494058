#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "hinge/compute/linear_gram.hpp"
#include "hinge/core/random.hpp"
#include "hinge/solver/monitor.hpp"
#include "hinge/solver/problem.hpp"

namespace hinge::detail {

/// A head start for large linear problems, in time proportional to the data. Single variables move
/// in random order against an explicit w (Hsieh et al., 2008). That would break the equalities, so
/// they are relaxed into an augmented Lagrangian, multiplier * excess + penalty * excess^2 / 2, and
/// restored at the end. The bias stays unregularised.
class CoordinateDescent {
 public:
  CoordinateDescent(const LinearGram& gram, const Problem& problem, std::vector<double>& values)
      : gram_(gram), problem_(problem), values_(values), w_(gram.dimensions()) {
    for (Index v = 0; v < std::ssize(values); ++v) {
      const Index point = problem.variables[v].point;
      if (values[v] != 0) gram.add_to(w_.data(), point, values[v]);
      penalty_ += 0.05 * gram.diagonal()[point] / static_cast<double>(values.size());
    }
  }

  void run(double target, Budget& budget) {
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
      random.shuffle(active);
      gap = sweep(active, gap);
      if (gap < milestone / 2) {
        milestone = gap;
        patience = 20 * size;
      }
      // The exact solver is quicker once progress stalls or few variables are left.
      if (gap <= target || patience < 0 || std::ssize(active) < std::min<Index>(512, size / 8))
        break;
    }
    make_feasible(problem_, values_);
  }

 private:
  /// Visits each active variable, and drops those pressed against a bound harder than the last
  /// violation could undo. Returns the violation met on the way.
  double sweep(std::vector<Index>& active, double last_gap) {
    double low = 0;
    double high = 0;
    Index count = 0;
    const Index size = std::ssize(active);
    for (Index k = 0; k < size; ++k) {
#ifdef __GNUC__
      __builtin_prefetch(&problem_.variables[active[std::min(k + 12, size - 1)]]);
      __builtin_prefetch(&values_[active[std::min(k + 12, size - 1)]]);
#endif
      gram_.prefetch(problem_.variables[active[std::min(k + 4, size - 1)]].point);
      const Index v = active[k];
      const auto& [point, linear, lower, upper, group] = problem_.variables[v];
      double& value = values_[v];
      const double slope =
          gram_.dot(point, w_.data()) + linear + multipliers_[group] + penalty_ * excess_[group];
      const bool pressed = slope > 0 ? value == lower : value == upper;
      if (!pressed || std::abs(slope) < last_gap) active[count++] = v;
      if (pressed) continue;
      low = std::min(low, slope);
      high = std::max(high, slope);
      const double moved =
          std::clamp(value - slope / (gram_.diagonal()[point] + penalty_), lower, upper);
      gram_.add_to(w_.data(), point, moved - value);
      excess_[group] += moved - value;
      value = moved;
    }
    active.resize(count);
    for (int group = 0; group < 2; ++group) multipliers_[group] += penalty_ * excess_[group];
    return high - low;
  }

  const LinearGram& gram_;
  const Problem& problem_;
  std::vector<double>& values_;
  std::vector<double> w_;
  double penalty_ = 0;
  std::array<double, 2> multipliers_{};
  std::array<double, 2> excess_{};
};

}  // namespace hinge::detail
