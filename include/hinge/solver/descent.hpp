#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "hinge/solver/block_solver.hpp"
#include "hinge/solver/monitor.hpp"
#include "hinge/solver/working_set.hpp"

namespace hinge::detail {

inline std::vector<Index> distinct_points(std::vector<Index> points) {
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

/// gradient[v] += K(points[v], .) sum, computed once for adjacent variables that share a point.
inline void add_product_at(KernelMatrix& matrix, Indices points, Indices distinct, Combination sum,
                           double* gradient) {
  if (distinct.size() == points.size()) return matrix.multiply(points, sum, gradient);
  std::vector<double> products(distinct.size());
  matrix.multiply(distinct, sum, products.data());
  for (Index v = 0, at = -1; v < std::ssize(points); ++v) {
    at += v == 0 || points[v] != points[v - 1] ? 1 : 0;
    gradient[v] += products[at];
  }
}

/// Decomposition, at two scales. Both choose a subset, improve it with the rest held still, and
/// then apply only its net change to the other gradients. A round's subset is a block of the worst
/// violators; shrinking's is every variable still in play, and is itself decomposed.
class Descent {
 public:
  static constexpr Index one_block = 512;  ///< A problem up to this size is not decomposed.

  Descent(KernelMatrix& matrix, bool shrinking)
      : matrix_(matrix), blocks_(matrix), shrinking_(shrinking) {}

  /// Reduces the violation to the target, unless the budget ends first. An interruption loses the
  /// round in hand, and may leave variables that were set aside with an earlier gradient.
  void run(Subproblem& problem, double target, Budget& budget) {
    budget.run([&] { descend(problem, target, budget); });
  }

 private:
  static constexpr Index least_fresh = 320;
  static constexpr Index most_fresh = 768;
  static constexpr double cheap_enough_to_try = 10;  ///< As one block, whose rows are not cached.

  /// What one round hands to the next.
  struct Rounds {
    std::vector<Index> points;
    std::vector<Index> kept = {};  ///< Free variables, which fresh violators need in order to move.
    Index fresh = least_fresh;
    double moving_share = 0;
    bool holds_all_free = true;
  };

  void descend(Subproblem& problem, double target, Budget& budget) {
    Rounds rounds{distinct_points(problem.points())};
    if (problem.size() <= one_block) {
      matrix_.focus(rounds.points);
      blocks_.solve(problem, {target, target}, budget);
      return;
    }
    // A smallish problem may prove easy, and is then quickest as one block.
    if (budget.used() < problem.size() && problem.size() <= max_packed &&
        matrix_.cost() < cheap_enough_to_try) {
      matrix_.focus(rounds.points);
      blocks_.attempt(problem, target, budget);
    }
    while (true) {
      const std::array<Extremes, 2> extremes = problem.extremes();
      const double gap = violation(extremes);
      if (gap <= target || !budget.may_continue(gap)) return;
      matrix_.call_roll();
      const Choice choice(problem, extremes, matrix_.threads());
      if (shrinking_ && choice.unsettled_share() < 0.7) {
        shrink(problem, choice.unsettled(), std::max(target, gap / 10), budget);
      } else {
        const std::vector<Index> chosen = choice.working_set(rounds.kept, rounds.fresh);
        solve_round(problem, chosen, rounds,
                    {std::max(target / 2, gap / 7), std::max(target / 2, gap / 40),
                     rounds.moving_share, rounds.holds_all_free},
                    budget);
      }
    }
  }

  void solve_round(Subproblem& problem, Indices chosen, Rounds& rounds, const Aim& aim,
                   Budget& budget) {
    Subproblem part = problem.subset(chosen);
    matrix_.focus(rounds.points);
    blocks_.solve(part, aim, budget);
    const PointWeights steps = part.net_steps();
    add_product_at(matrix_, problem.points(), rounds.points, steps, problem.gradient());
    problem.take_steps(chosen, part);

    rounds.moving_share = double(steps.points.size()) / double(chosen.size());

    // Where the worst violators are much alike few move, and more are needed to fill a round.
    const Index wanted = rounds.fresh * (least_fresh / 2) / (std::ssize(steps.points) + 1);
    rounds.fresh = std::max(least_fresh, std::min({wanted, problem.size() / 32, most_fresh}));

    std::vector<Index> old = rounds.kept;
    std::sort(old.begin(), old.end());
    std::vector<Index> newest_first;
    std::set_difference(chosen.begin(), chosen.end(), old.begin(), old.end(),
                        std::back_inserter(newest_first));
    for (const Index v : rounds.kept) newest_first.push_back(v);
    rounds.kept.clear();
    const Index room =
        blocks_.is_stiff() || problem.size() <= max_packed ? 2 * one_block : one_block;
    for (const Index v : newest_first) {
      if (problem.is_free(v) && std::ssize(rounds.kept) < room) rounds.kept.push_back(v);
    }
    rounds.holds_all_free = std::ssize(rounds.kept) < room;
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
    matrix_.threads().check_deadline();
    std::vector<double> changes(rest.size());
    const std::vector<Index> points = gather(problem.points(), rest);
    add_product_at(matrix_, points, distinct_points(points), part.net_steps(), changes.data());
    for (Index k = 0; k < std::ssize(rest); ++k) problem.gradient()[rest[k]] += changes[k];
  }

  KernelMatrix& matrix_;
  BlockSolver blocks_;
  bool shrinking_;
};

}  // namespace hinge::detail
