#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <vector>

#include "hinge/detail/solver/block_solver.hpp"
#include "hinge/detail/solver/interior_point.hpp"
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

/// Solves a large problem through subsets of its variables, at three scales. A round improves a
/// block of the worst violators. A wide round improves all free variables and more violators, and
/// shrinking all unsettled variables; those two work by rounds of their own. Each holds the other
/// variables fixed, and updates their gradient once at the end.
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
  static constexpr double shrinking_gain = 30;

  /// The same for a wide round, which ends early so that new violators come in often.
  static constexpr double wide_round_gain = 3;

  /// A wide round's new violators, for each free variable.
  static constexpr Index violators_per_free = 2;

  /// Shrinking sets aside the variables that are pressed against a bound by this share of the
  /// violation. It copies the problem, which pays once fewer than shrinking_share are left.
  static constexpr double settled_margin = 0.4;
  static constexpr double shrinking_share = 0.7;

  /// Variables pressed this hard seldom move again, so the rest go all the way to the target. That
  /// saves updating the whole gradient on the way.
  static constexpr double safe_margin = 2;
  static constexpr double safe_share = 0.5;
  static constexpr double safe_distance = 10;  ///< Nearer the target, plain shrinking gets there.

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

  /// How far a problem has come.
  struct Pace {
    Index start;  ///< In iterations.
    double first_gap = 0;
    double least_gap = unbounded;
  };

  void decompose(Subproblem& problem, double target, Budget& budget) {
    Rounds rounds{distinct_points(problem.points())};
    if (problem.size() <= one_block) {
      cache_.focus(rounds.points);
      return blocks_.solve_whole(problem, target, budget);
    }
    // A problem of moderate size may prove easy, and is then quickest as one block.
    if (budget.used() < problem.size() && problem.size() <= max_packed &&
        cache_.cost() < one_block_cost) {
      cache_.focus(rounds.points);
      blocks_.attempt(problem, target, budget);
    }
    Pace pace{budget.used()};
    while (true) {
      const std::array<Extremes, 2> extremes = problem.extremes();
      const double gap = violation(extremes);
      if (gap <= target || !budget.may_continue(gap)) return;
      if (is_crawling(pace, rounds, gap, target, budget)) {
        jump_to_optimum(problem, rounds, target, budget);
        pace = {budget.used()};
        continue;
      }
      const WorkingSetSelector selector(problem, extremes, cache_.threads());
      if (shrinking_ && gap > safe_distance * target &&
          selector.unsettled_share(safe_margin) < safe_share) {
        shrink(problem, selector.unsettled(safe_margin), target, budget);
      } else if (shrinking_ && selector.unsettled_share(settled_margin) < shrinking_share) {
        shrink(problem, selector.unsettled(settled_margin), std::max(target, gap / shrinking_gain),
               budget);
      } else if (std::vector<Index> free = many_free(problem); !free.empty()) {
        const Index violators = violators_per_free * std::ssize(free);
        shrink(problem, selector.working_set(std::move(free), violators),
               std::max(target, gap / wide_round_gain), budget);
      } else {
        const BlockTarget aim{std::max(target / 2, gap / round_gain),
                              std::max(target / 2, gap / active_set_gain), rounds.moving_share,
                              rounds.holds_all_free};
        solve_round(problem, selector.working_set(rounds.free, rounds.violators), rounds, aim,
                    budget);
      }
    }
  }

  /// Whether, at the pace so far, rounds would take longer than the interior-point method. They get
  /// a fifth of its cost in any case.
  bool is_crawling(Pace& pace, const Rounds& rounds, double gap, double target,
                   const Budget& budget) const {
    if (pace.first_gap == 0) pace.first_gap = gap;
    pace.least_gap = std::min(pace.least_gap, gap);
    const Index points = std::ssize(rounds.points);
    if (has_failed_ || points > InteriorPoint::most_points ||
        cache_.precision() == Precision::Single || cache_.matrix().as_linear() != nullptr)
      return false;
    const double spent =
        static_cast<double>(budget.used() - pace.start) / InteriorPoint::cost(points);
    return spent > 0.2 &&
           spent * std::log(pace.least_gap / target) > std::log(pace.first_gap / pace.least_gap);
  }

  void jump_to_optimum(Subproblem& problem, const Rounds& rounds, double target, Budget& budget) {
    const std::vector<double> changes =
        InteriorPoint(cache_.matrix(), problem, cache_.threads()).run(target / 2, budget);
    has_failed_ = changes.empty();

    PointWeights sum;
    for (Index v = 0; v < std::ssize(changes); ++v) sum.add(problem.points()[v], changes[v]);
    cache_.focus(rounds.points);
    add_product_at(cache_, problem.points(), rounds.points, sum, problem.gradient());
    for (Index v = 0; v < std::ssize(changes); ++v) {
      if (changes[v] != 0) problem.move(v, changes[v] > 0 ? 1 : -1, std::abs(changes[v]));
    }
  }

  /// The free variables, if they would crowd a block but a wide round is under half the problem.
  /// They all move together, so rounds on some of them would move each many times.
  std::vector<Index> many_free(const Subproblem& problem) const {
    std::vector<Index> free;
    for (Index v = 0; shrinking_ && v < problem.size(); ++v) {
      if (problem.is_free(v)) free.push_back(v);
    }
    const Index size = std::ssize(free);
    if (2 * size <= one_block || 2 * (1 + violators_per_free) * size >= problem.size())
      free.clear();
    return free;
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
  bool has_failed_ = false;  ///< Whether the interior-point method has.
};

}  // namespace hinge::detail
