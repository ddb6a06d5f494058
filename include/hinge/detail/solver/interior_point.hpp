#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <vector>

#include "hinge/detail/solver/blocked_cholesky.hpp"
#include "hinge/detail/solver/monitor.hpp"
#include "hinge/detail/solver/subproblem.hpp"

namespace hinge::detail {

/// Mehrotra's predictor-corrector interior-point method (1992), for problems with thousands of free
/// variables and a nearly singular kernel matrix. Working sets crawl on those. This takes about
/// twenty Newton steps whatever the conditioning, but each step factors the whole matrix.
///
/// Each bound has a slack and a multiplier, both kept positive while their product goes to 0.
class InteriorPoint {
 public:
  /// Its factor then takes 270 MB.
  static constexpr Index most_points = 8192;

  /// The estimated cost of a solve, in SMO steps on a working set. The cycle counts were measured.
  static double cost(Index points) {
    const auto n = static_cast<double>(points);
    return n * n * (n / 2 + 600) / 4000;
  }

  InteriorPoint(const KernelMatrix& matrix, const Subproblem& problem, Threads threads)
      : matrix_(matrix), problem_(problem), team_(threads) {
    for (Index v = 0; v < problem.size(); ++v) {
      if (problem.lower(v) == problem.upper(v)) continue;
      if (points_.empty() || points_.back() != problem.points()[v])
        points_.push_back(problem.points()[v]);
      variables_.push_back({v, std::ssize(points_) - 1, problem.group(v), problem.gradient()[v]});
      largest_ = std::max(largest_, matrix.diagonal()[points_.back()]);
    }
  }

  /// Each variable's change, to within the target of the optimum. It is empty if the method failed,
  /// as it does where the problem is not convex or not bounded, or if memory or the budget ran out.
  std::vector<double> run(double target, Budget& budget) try {
    if (!start()) return {};
    BlockedCholesky factor(matrix_, points_);
    const double gap = violation(problem_.extremes());
    for (int step = 0; step < most_steps && budget.may_continue(gap); ++step) {
      budget.spend(1);
      if (!newton_step(factor)) break;
      if (error(target) <= target) return rounded(target);
    }
    return {};
  } catch (const std::bad_alloc&) {
    return {};
  }

 private:
  static constexpr int most_steps = 60;
  static constexpr std::array<double, 2> signs{1, -1};  ///< Of a change in the lower, upper slack.

  using Vector = std::vector<double>;
  using Bounds = std::array<double, 2>;

  struct Variable {
    Index v;
    Index place;  ///< Of its point.
    int group;
    double gradient;
    double change = 0;
    Bounds slack = {};
    Bounds multiplier = {};
    double weight = 0;  ///< 1 / (the barrier's curvature).
  };

  struct Direction {
    Vector change;
    Vector gradient;  ///< K times the change, for each point.
    std::array<double, 2> level{};
    std::vector<Bounds> multiplier = {};
  };

  double residual(const Variable& x) const {
    return x.gradient - levels_[x.group] - x.multiplier[0] + x.multiplier[1];
  }

  /// Moves each variable to the middle of its bounds, and gives each bound a like share of the gap.
  bool start() {
    Vector moved(points_.size());
    for (Variable& x : variables_) {
      const double low = problem_.lower(x.v) - problem_.step(x.v);
      const double high = problem_.upper(x.v) - problem_.step(x.v);
      if (high - low >= unbounded / 1e10) return false;
      x.change = (low + high) / 2;
      x.slack = {x.change - low, high - x.change};
      moved[x.place] += x.change;
    }
    Vector products(points_.size());
    matrix_.multiply(points_, {points_, moved}, products.data(),
                     {Precision::Double, team_.threads()});
    double mean = 0;
    const std::array<Extremes, 2> extremes = problem_.extremes();
    for (int group = 0; group < problem_.groups(); ++group)
      levels_[group] = extremes[group].middle();
    for (Variable& x : variables_) {
      mean += std::abs(x.gradient - levels_[x.group]) * (x.slack[0] + x.slack[1]) /
              double(variables_.size());
      x.gradient += products[x.place];
    }
    for (Variable& x : variables_) x.multiplier = {mean / x.slack[0], mean / x.slack[1]};
    return mean > 0;
  }

  bool newton_step(BlockedCholesky& factor) {
    // The variables on one point act as one, whose weight is the sum of theirs.
    curvatures_.assign(points_.size(), 0);
    for (Variable& x : variables_) {
      x.weight =
          1 / (x.multiplier[0] / x.slack[0] + x.multiplier[1] / x.slack[1] + 1e-12 * largest_);
      curvatures_[x.place] += x.weight;
    }
    for (double& curvature : curvatures_) curvature = 1 / curvature;
    if (!factor.factor(curvatures_, team_)) return false;
    for (int group = 0; group < problem_.groups(); ++group) {
      Vector members(variables_.size());
      for (std::size_t k = 0; k < members.size(); ++k)
        members[k] = variables_[k].group == group ? 1 : 0;
      by_level_[group] = solve(factor, members);
    }

    // The predictor aims at products of 0. How far it gets sets the corrector's aim.
    std::vector<Bounds> aims(variables_.size());
    const Direction predictor = direction(factor, aims);
    const double now = mean_product(predictor, 0);
    const double aim = now * std::pow(mean_product(predictor, longest_step(predictor)) / now, 3);
    for (std::size_t k = 0; k < aims.size(); ++k) {
      for (int b = 0; b < 2; ++b)
        aims[k][b] = aim - signs[b] * predictor.change[k] * predictor.multiplier[k][b];
    }
    const Direction corrector = direction(factor, aims);
    const double length = 0.995 * longest_step(corrector);

    for (std::size_t k = 0; k < variables_.size(); ++k) {
      Variable& x = variables_[k];
      x.change += length * corrector.change[k];
      x.gradient += length * corrector.gradient[x.place];
      for (int b = 0; b < 2; ++b) {
        x.slack[b] += length * signs[b] * corrector.change[k];
        x.multiplier[b] += length * corrector.multiplier[k][b];
      }
    }
    for (int group = 0; group < 2; ++group) levels_[group] += length * corrector.level[group];
    return is_finite(aim) && length > 0;
  }

  /// Solves (K + the barrier's curvature) change = right.
  Direction solve(BlockedCholesky& factor, const Vector& right) const {
    Vector means(points_.size());
    for (std::size_t k = 0; k < right.size(); ++k) {
      const Variable& x = variables_[k];
      means[x.place] += x.weight * curvatures_[x.place] * right[k];
    }
    Vector sums = means;
    factor.solve(sums);
    Direction found{right, means};
    for (std::size_t p = 0; p < sums.size(); ++p) found.gradient[p] -= curvatures_[p] * sums[p];
    for (std::size_t k = 0; k < right.size(); ++k) {
      const Index p = variables_[k].place;
      found.change[k] = variables_[k].weight * (curvatures_[p] * sums[p] + (right[k] - means[p]));
    }
    return found;
  }

  std::array<double, 2> group_sums(const Vector& values) const {
    std::array<double, 2> sums{};
    for (std::size_t k = 0; k < values.size(); ++k) sums[variables_[k].group] += values[k];
    return sums;
  }

  /// Newton's direction towards a zero residual, the equalities, and these products at the bounds.
  Direction direction(BlockedCholesky& factor, const std::vector<Bounds>& aims) const {
    Vector right(variables_.size());
    Vector after(variables_.size());
    for (std::size_t k = 0; k < right.size(); ++k) {
      const Variable& x = variables_[k];
      right[k] = levels_[x.group] - x.gradient + aims[k][0] / x.slack[0] - aims[k][1] / x.slack[1];
    }
    Direction found = solve(factor, right);

    // The levels change so that each group's changes sum to 0. An empty group's level stays.
    for (std::size_t k = 0; k < after.size(); ++k)
      after[k] = variables_[k].change + found.change[k];
    const auto [excess_0, excess_1] = group_sums(after);
    auto [a, b] = group_sums(by_level_[0].change);
    auto [c, d] = group_sums(by_level_[1].change);
    if (a == 0) a = 1;
    if (d == 0) d = 1;
    found.level = {(c * excess_1 - d * excess_0) / (a * d - b * c),
                   (b * excess_0 - a * excess_1) / (a * d - b * c)};
    for (int group = 0; group < problem_.groups(); ++group) {
      const Direction& unit = by_level_[group];
      add_scaled(found.level[group], unit.change.data(), found.change.data(), std::ssize(right));
      add_scaled(found.level[group], unit.gradient.data(), found.gradient.data(),
                 std::ssize(points_));
    }

    found.multiplier = aims;
    for (std::size_t k = 0; k < aims.size(); ++k) {
      const Variable& x = variables_[k];
      for (int side = 0; side < 2; ++side) {
        found.multiplier[k][side] =
            (aims[k][side] - x.multiplier[side] * signs[side] * found.change[k]) / x.slack[side] -
            x.multiplier[side];
      }
    }
    return found;
  }

  /// How much of a direction keeps every slack and multiplier positive.
  double longest_step(const Direction& along) const {
    double steepest = 1;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      for (int b = 0; b < 2; ++b) {
        steepest = std::max({steepest, -signs[b] * along.change[k] / variables_[k].slack[b],
                             -along.multiplier[k][b] / variables_[k].multiplier[b]});
      }
    }
    return 1 / steepest;
  }

  /// Of slacks and multipliers, after a step.
  double mean_product(const Direction& along, double length) const {
    double sum = 0;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      for (int b = 0; b < 2; ++b) {
        sum += (variables_[k].slack[b] + length * signs[b] * along.change[k]) *
               (variables_[k].multiplier[b] + length * along.multiplier[k][b]);
      }
    }
    return sum / 2 / static_cast<double>(variables_.size());
  }

  /// The bound that a variable is to be put on, or -1. It could not be left free within the target.
  static int bound_of(const Variable& x, double target) {
    const int nearer = x.slack[0] < x.slack[1] ? 0 : 1;
    return x.multiplier[nearer] > target / 8 ? nearer : -1;
  }

  /// A bound on the violation, once the variables are put on their bounds.
  double error(double target) const {
    double worst = 0;
    double moved = 0;
    std::array<double, 2> excess{};
    for (const Variable& x : variables_) {
      const int bound = bound_of(x, target);
      worst = std::max(worst, std::abs(bound < 0 ? x.gradient - levels_[x.group] : residual(x)));
      moved += bound < 0 ? 0 : x.slack[bound];
      excess[x.group] += x.change;
    }
    return 2 * (worst + largest_ * (2 * moved + std::abs(excess[0]) + std::abs(excess[1])));
  }

  /// The freest variable of each group keeps its sum.
  Vector rounded(double target) const {
    Vector changes(problem_.size());
    std::array<double, 2> excess{};
    std::array<double, 2> most_room{};
    std::array<Index, 2> freest{};
    for (const Variable& x : variables_) {
      const int bound = bound_of(x, target);
      const double limit = bound == 0 ? problem_.lower(x.v) : problem_.upper(x.v);
      changes[x.v] = bound < 0 ? x.change : limit - problem_.step(x.v);
      excess[x.group] += changes[x.v];
      if (const double room = std::min(x.slack[0], x.slack[1]);
          bound < 0 && room > most_room[x.group]) {
        most_room[x.group] = room;
        freest[x.group] = x.v;
      }
    }
    for (int group = 0; group < 2; ++group) {
      if (std::abs(excess[group]) > most_room[group]) return {};
      changes[freest[group]] -= excess[group];
    }
    return changes;
  }

  const KernelMatrix& matrix_;
  const Subproblem& problem_;
  Team team_;
  std::vector<Index> points_;
  std::vector<Variable> variables_;
  double largest_ = 0;  ///< Of the kernel's values.
  std::array<double, 2> levels_{};
  Vector curvatures_;
  std::array<Direction, 2> by_level_;  ///< The response to a rise of 1 in each group's level.
};

}  // namespace hinge::detail
