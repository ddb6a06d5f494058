#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

#include "hinge/detail/solver/block_solver.hpp"
#include "hinge/detail/solver/working_set.hpp"

namespace hinge::detail {

inline std::vector<Index> distinct_points(std::vector<Index> points) {
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

/// gradient[v] += K(points[v], .) sum, computed once for adjacent variables that share a point.
inline void add_product_at(KernelCache& cache, Indices points, Indices distinct, WeightedPoints sum,
                           double* gradient) {
  if (distinct.size() == points.size()) return cache.add_product(points, sum, gradient);
  std::vector<double> products(distinct.size());
  cache.add_product(distinct, sum, products.data());
  for (Index v = 0, at = -1; v < std::ssize(points); ++v) {
    at += v == 0 || points[v] != points[v - 1] ? 1 : 0;
    gradient[v] += products[at];
  }
}

/// Solves a large problem through subsets of its variables, at two scales. A round improves a
/// working set of the worst violators. Shrinking improves all unsettled variables, by rounds of its
/// own. Both hold the other variables fixed, and update their gradient once at the end.
class Decomposition {
 public:
  static constexpr Index one_block = 512;  ///< A problem up to this size is not decomposed.

  Decomposition(KernelCache& cache, bool shrinking)
      : cache_(cache), blocks_(cache), shrinking_(shrinking) {}

  /// Reduces the violation to the target, unless the budget ends first. An interruption loses the
  /// current round, and may leave variables that were set aside with an earlier gradient.
  void run(Subproblem& problem, double target, Budget& budget) {
    budget.run([&] { decompose(problem, target, budget); });
  }

 private:
  /// A round takes this many new violators. With fewer, the matrix products are inefficient. With
  /// more, each SMO step on the block costs more.
  static constexpr Index least_violators = 320;
  static constexpr Index most_violators = 768;

  /// By how much a round, the active-set method within one, and a shrunk problem reduce the
  /// violation. Going further is mostly wasted, since the variables held fixed then have to move.
  static constexpr double round_gain = 7;
  static constexpr double active_set_gain = 40;
  static constexpr double shrinking_gain = 10;

  /// Shrinking copies the problem, which pays once fewer than this share are unsettled.
  static constexpr double shrinking_share = 0.7;

  /// A block's rows bypass the cache, so a whole problem is tried as one only below this cost.
  static constexpr double one_block_cost = 10;

  /// What one round hands to the next.
  struct Rounds {
    std::vector<Index> points;
    std::vector<Index> free = {};  ///< Free variables, which new violators need as partners.
    Index violators = least_violators;
    double moving_share = 0;
    bool holds_all_free = true;
  };

  void decompose(Subproblem& problem, double target, Budget& budget) {
    Rounds rounds{distinct_points(problem.points())};
    if (problem.size() <= one_block) {
      cache_.focus(rounds.points);
      blocks_.solve(problem, {target, target}, budget);
      return;
    }
    // A problem of moderate size may prove easy, and is then quickest as one block.
    if (budget.used() < problem.size() && problem.size() <= max_packed &&
        cache_.cost() < one_block_cost) {
      cache_.focus(rounds.points);
      blocks_.attempt(problem, target, budget);
    }
    while (true) {
      const std::array<Extremes, 2> extremes = problem.extremes();
      const double gap = violation(extremes);
      if (gap <= target || !budget.may_continue(gap)) return;
      const WorkingSetSelector selector(problem, extremes, cache_.threads());
      if (shrinking_ && selector.unsettled_share() < shrinking_share) {
        shrink(problem, selector.unsettled(), std::max(target, gap / shrinking_gain), budget);
      } else {
        const BlockTarget aim{std::max(target / 2, gap / round_gain),
                              std::max(target / 2, gap / active_set_gain), rounds.moving_share,
                              rounds.holds_all_free};
        solve_round(problem, selector.working_set(rounds.free, rounds.violators), rounds, aim,
                    budget);
      }
    }
  }

  void solve_round(Subproblem& problem, Indices chosen, Rounds& rounds, const BlockTarget& target,
                   Budget& budget) {
    Subproblem part = problem.subset(chosen);
    cache_.focus(rounds.points);
    blocks_.solve(part, target, budget);
    const PointWeights steps = part.net_steps();
    add_product_at(cache_, problem.points(), rounds.points, steps, problem.gradient());
    problem.take_steps(chosen, part);

    rounds.moving_share = double(steps.points.size()) / double(chosen.size());
    // Where the worst violators are much alike, few of them move, so the next round takes more.
    const Index wanted = rounds.violators * (least_violators / 2) / (std::ssize(steps.points) + 1);
    rounds.violators =
        std::max(least_violators, std::min({wanted, problem.size() / 32, most_violators}));
    keep_free_variables(problem, chosen, rounds);
  }

  /// If there is not room for all, those that came in last are kept.
  void keep_free_variables(const Subproblem& problem, Indices chosen, Rounds& rounds) const {
    const std::vector<Index> old = sorted_distinct(rounds.free);
    std::vector<Index> newest_first;
    std::ranges::set_difference(chosen, old, std::back_inserter(newest_first));
    newest_first.append_range(rounds.free);
    rounds.free.clear();
    const Index room =
        blocks_.is_stiff() || problem.size() <= max_packed ? 2 * one_block : one_block;
    for (const Index v : newest_first) {
      if (problem.is_free(v) && std::ssize(rounds.free) < room) rounds.free.push_back(v);
    }
    rounds.holds_all_free = std::ssize(rounds.free) < room;
  }

  void shrink(Subproblem& problem, Indices active, double target, Budget& budget) {
    Subproblem part = problem.subset(active);
    run(part, target, budget);
    problem.take_steps(active, part);
    std::vector<Index> rest;
    for (Index v = 0, k = 0; v < problem.size(); ++v) {
      if (k < part.size() && active[k] == v) {
        problem.gradient()[v] = part.gradient()[k++];
      } else {
        rest.push_back(v);
      }
    }
    cache_.threads().check_deadline();
    std::vector<double> changes(rest.size());
    const std::vector<Index> points = gather(problem.points(), rest);
    add_product_at(cache_, points, distinct_points(points), part.net_steps(), changes.data());
    for (Index k = 0; k < std::ssize(rest); ++k) problem.gradient()[rest[k]] += changes[k];
  }

  KernelCache& cache_;
  BlockSolver blocks_;
  bool shrinking_;
};

}  // namespace hinge::detail
