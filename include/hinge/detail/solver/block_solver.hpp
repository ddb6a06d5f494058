#pragma once

#include <algorithm>
#include <vector>

#include "hinge/detail/compute/kernel_cache.hpp"
#include "hinge/detail/solver/active_set.hpp"
#include "hinge/detail/solver/monitor.hpp"

namespace hinge::detail {

/// When to stop work on a block.
struct BlockTarget {
  double violation;
  double active_set_violation;  ///< A lower one for that method, for which more digits cost little.
  double moving_share = 0;      ///< A guess at the share of the variables that will move.
  bool holds_all_free = true;   ///< Whether the block has every free variable of the problem.
};

/// Solves one working set after another. SMO goes first, since its steps are cheap. Once it has
/// cost a good part of what the active-set method would, that method takes a turn. So neither can
/// waste much more time than the other needs.
class BlockSolver {
 public:
  explicit BlockSolver(KernelCache& cache) : cache_(cache) {}

  /// Whether the last block needed the active-set method.
  bool is_stiff() const { return stiff_; }

  /// SMO alone on a whole problem, for about as many steps as an easy one takes.
  void attempt(Subproblem& problem, double target, Budget& budget) {
    if (stiff_ || !is_unfinished(problem, target, budget)) return;
    Block& block = cache_.block(problem.points(), 0);
    keeping_gradient(problem, block,
                     [&] { take_smo_steps(problem, block, target, 4 * problem.size(), budget); });
  }

  void solve_whole(Subproblem& problem, double target, Budget& budget) {
    while (is_unfinished(problem, target, budget)) {
      keeping_gradient(problem, cache_.block(problem.points(), 0),
                       [&] { solve(problem, {target, target}, budget); });
    }
  }

  /// Solves a working set. Its gradient is left with the rounding of every step.
  void solve(Subproblem& problem, const BlockTarget& target, Budget& budget) {
    Block& block = cache_.block(problem.points(), target.moving_share);
    const double smo_share = stiff_ ? smo_share_if_stiff : usual_smo_share;
    stiff_ = false;
    // Slow progress over several blocks counts if they had the same free variables. A step for each
    // variable is normal, and does not count.
    smo_steps_ = target.holds_all_free ? std::max<Index>(0, smo_steps_ - problem.size()) : 0;
    for (Index turn = problem.size() / 4 + 64; is_unfinished(problem, target.violation, budget);
         turn = std::min(2 * turn, longest_turn)) {
      take_smo_steps(problem, block, target.violation, turn, budget);
      const double cost = active_set_cost(problem);
      if (double(smo_steps_) < smo_share * cost ||
          !is_unfinished(problem, target.active_set_violation, budget))
        continue;
      // The estimates of its rank and its cost are rough, so it gets a few times each.
      ActiveSet method(problem, block, 4 * rank_);
      budget.spend(
          method.run(target.active_set_violation, budget.left(), 8 * std::max(cost, double(turn))));
      stiff_ = violation(problem.extremes()) <= target.violation;
      rank_ = std::max(least_rank, stiff_ ? method.rank() * 5 / 4 : method.rank() * 2);
      smo_steps_ = 0;
    }
  }

 private:
  /// How much of the active-set method's cost SMO may spend first. It gets little if it failed on
  /// the last block, since the next one is usually alike.
  static constexpr double usual_smo_share = 0.6;
  static constexpr double smo_share_if_stiff = 0.05;
  static constexpr Index longest_turn = 1 << 16;  ///< Progress and stops are checked between turns.
  static constexpr Index least_rank = 32;

  static bool is_unfinished(const Subproblem& problem, double target, Budget& budget) {
    const double gap = violation(problem.extremes());
    return gap > target && budget.may_continue(gap);
  }

  /// In single precision, the steps' rounding adds up. So the gradient is made anew from their sum.
  static void keeping_gradient(Subproblem& problem, Block& block, FunctionRef<void()> work) {
    if (block.precision() == Precision::Double) return work();
    std::vector<double> gradient(problem.gradient(), problem.gradient() + problem.stride());
    std::vector<double> before(problem.size());
    for (Index v = 0; v < problem.size(); ++v) before[v] = problem.step(v);
    work();
    PointWeights moved;
    for (Index v = 0; v < problem.size(); ++v) moved.add(v, problem.step(v) - before[v]);
    block.add_rows(moved.points, moved.weights.data(), gradient.data(), problem.stride());
    std::ranges::copy(gradient, problem.gradient());
  }

  /// A turn without a step still counts as one, so that the budget ends any stall.
  void take_smo_steps(Subproblem& problem, Block& block, double target, Index limit,
                      Budget& budget) {
    const Index steps =
        std::max<Index>(1, with_type(block.precision(), [&]<Real T>(T) {
                          return run_smo<T>(problem, block, target, std::min(limit, budget.left()));
                        }));
    budget.spend(steps);
    smo_steps_ += steps;
  }

  /// The estimated cost of an active-set solve, in SMO steps. It takes about one pivot for every
  /// two variables, plus 0.4 for each free one.
  double active_set_cost(const Subproblem& problem) const {
    Index free = 0;
    for (Index v = 0; v < problem.size(); ++v) free += problem.is_free(v) ? 1 : 0;
    return (0.4 * double(free) + 0.5 * double(problem.size()) + 32) *
           ActiveSet::step_cost(problem.size(), std::min(free, rank_));
  }

  KernelCache& cache_;
  Index rank_ = least_rank;  ///< A guess at the size of the next basis.
  Index smo_steps_ = 0;      ///< Since the active-set method's last turn.
  bool stiff_ = false;
};

}  // namespace hinge::detail
