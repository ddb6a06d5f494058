#pragma once

#include <algorithm>

#include "hinge/solver/active_set.hpp"
#include "hinge/solver/monitor.hpp"
#include "hinge/solver/smo.hpp"

namespace hinge::detail {

struct Aim {
  double enough;  ///< The violation at which to stop,
  double best;    ///< unless the active-set method is at work, for which more digits cost little.
  double moving_share = 0;     ///< A guess at the share of the variables that will move.
  bool holds_all_free = true;  ///< If so, slow progress over many blocks counts as slow.
};

/// Solves one working set after another. Pair steps come first, since they are cheap; once they
/// have cost a good part of what the active-set method would, that takes a turn. Neither can then
/// waste much more time than the other needs.
class BlockSolver {
 public:
  explicit BlockSolver(KernelMatrix& matrix) : block_(matrix) {}

  /// Whether pair steps were too slow for the last block.
  bool is_stiff() const { return stiff_; }

  /// Pair steps alone, for about as long as they take on an easy problem.
  void attempt(Subproblem& problem, double target, Budget& budget) {
    if (stiff_ || !is_unfinished(problem, target, budget)) return;
    block_.load(problem.points(), 0);
    step_pairs(problem, target, 3 * problem.size() / 2, budget);
  }

  void solve(Subproblem& problem, const Aim& aim, Budget& budget) {
    block_.load(problem.points(), aim.moving_share);
    const double patience = stiff_ ? 0.05 : 0.6;
    stiff_ = false;
    // Steps in proportion to a block's size are no sign of slowness.
    spent_ = aim.holds_all_free ? std::max<Index>(0, spent_ - problem.size()) : 0;
    for (Index turn = problem.size() / 4 + 64; is_unfinished(problem, aim.enough, budget);
         turn = std::min<Index>(2 * turn, 1 << 16)) {
      step_pairs(problem, aim.enough, turn, budget);
      const double price = active_set_price(problem);
      if (double(spent_) < patience * price || !is_unfinished(problem, aim.best, budget)) continue;
      ActiveSet method(problem, block_, 4 * rank_);
      budget.spend(method.run(aim.best, budget.left(), 8 * std::max(price, double(turn))));
      stiff_ = violation(problem.extremes()) <= aim.enough;
      rank_ = std::max(least_rank, stiff_ ? method.rank() * 5 / 4 : method.rank() * 2);
      spent_ = 0;
    }
  }

 private:
  static constexpr Index least_rank = 32;

  static bool is_unfinished(const Subproblem& problem, double target, Budget& budget) {
    const double gap = violation(problem.extremes());
    return gap > target && budget.may_continue(gap);
  }

  /// A turn without a step still counts, so that the budget ends any stall.
  void step_pairs(Subproblem& problem, double target, Index limit, Budget& budget) {
    const Index steps =
        std::max<Index>(1, run_smo(problem, block_, target, std::min(limit, budget.left())));
    budget.spend(steps);
    spent_ += steps;
  }

  /// In pair steps: one of its own for every other variable, and more for the free.
  double active_set_price(const Subproblem& problem) const {
    Index free = 0;
    for (Index v = 0; v < problem.size(); ++v) free += problem.is_free(v) ? 1 : 0;
    return (0.4 * double(free) + 0.5 * double(problem.size()) + 32) *
           ActiveSet::step_cost(problem.size(), std::min(free, rank_));
  }

  Block block_;
  Index rank_ = least_rank;  ///< A guess at the size of the next basis.
  Index spent_ = 0;          ///< Pair steps since the active-set method's last turn.
  bool stiff_ = false;
};

}  // namespace hinge::detail
