#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "hinge/solver/active_set.hpp"
#include "hinge/solver/monitor.hpp"
#include "hinge/solver/working_set.hpp"

namespace hinge::detail {

inline std::vector<Index> distinct_points(std::vector<Index> points) {
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

/// gradient[v] += K(points[v], .) sum, computed once for adjacent variables that share a point.
inline void add_product_at(KernelMatrix& matrix, const std::vector<Index>& points, Combination sum,
                           double* gradient) {
  if (std::adjacent_find(points.begin(), points.end()) == points.end()) {
    add_scaled(1, matrix.multiply(points, sum).data(), gradient, std::ssize(points));
    return;
  }
  const std::vector<double> products = matrix.multiply(distinct_points(points), sum);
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
  Descent(KernelMatrix& matrix, Budget& budget, bool shrinking)
      : matrix_(matrix), block_(matrix), budget_(budget), shrinking_(shrinking) {}

  /// Reduces the violation to the target, unless the budget ends first.
  void run(Subproblem& problem, double target) {  // NOLINT(misc-no-recursion): depth is logarithmic
    const std::vector<Index> points = distinct_points(problem.points());
    if (problem.size() <= 512) {
      matrix_.focus(points);
      solve_block(problem, target);
      return;
    }
    std::vector<Index> kept;
    for (Index round = 0;; ++round) {
      const std::array<Extremes, 2> extremes = problem.extremes();
      const double gap = violation(extremes);
      if (gap <= target || !budget_.may_continue(gap)) return;
      if (shrinking_) {
        const std::vector<Index> active = unsettled(problem, extremes);
        if (double(active.size()) < 0.6 * double(problem.size())) {
          Subproblem part = problem.subset(active);
          run(part, std::max(target, gap * 0.1));
          merge_shrunk(problem, active, part);
          continue;
        }
      }
      const std::vector<Index> chosen = working_set(problem, extremes, kept, Index(256));
      Subproblem part = problem.subset(chosen);
      matrix_.focus(points);
      solve_block(part, std::max(target / 2, gap * 0.1));
      problem.take_steps(chosen, part);
      add_product_at(matrix_, problem.points(), steps_of(part), problem.gradient());
      kept = still_free(problem, chosen, kept);
    }
  }

 private:
  /// Pair steps first, since they are cheapest; if they are slow, the two methods take turns.
  void solve_block(Subproblem& problem, double target) {
    block_.load(problem.points());
    const auto unfinished = [&] {
      const double gap = violation(problem.extremes());
      return gap > target && budget_.may_continue(gap);
    };
    const bool was_stiff = std::exchange(stiff_, false);
    for (Index effort = Index(2 * double(problem.size())) + 64; unfinished();
         effort = std::min<Index>(2 * effort, 1 << 16)) {
      const Index allowed = was_stiff && !stiff_ ? Index(double(effort) * 0.25) : effort;
      budget_.spend(
          std::max<Index>(1, run_smo(problem, block_, target, std::min(allowed, budget_.left()))));
      if (!unfinished()) break;
      stiff_ = true;
      budget_.spend(ActiveSet(problem, block_).run(target, budget_.left(), Index(8) * effort));
    }
  }

  static PointWeights steps_of(const Subproblem& part) {
    PointWeights steps;
    for (Index k = 0; k < part.size(); ++k) steps.add(part.points()[k], part.step(k));
    return steps;
  }

  void merge_shrunk(Subproblem& problem, Indices active, const Subproblem& part) {
    problem.take_steps(active, part);
    std::vector<Index> rest;
    for (Index v = 0, k = 0; v < problem.size(); ++v) {
      if (k < part.size() && active[k] == v) {
        problem.gradient()[v] = part.gradient()[k++];
      } else {
        rest.push_back(v);
      }
    }
    std::vector<double> changes(rest.size());
    add_product_at(matrix_, gather(problem.points(), rest), steps_of(part), changes.data());
    for (Index k = 0; k < std::ssize(rest); ++k) problem.gradient()[rest[k]] += changes[k];
  }

  /// Free variables stay in the block, the newest first: each fresh violator needs them to move.
  std::vector<Index> still_free(const Subproblem& problem, Indices chosen,
                                const std::vector<Index>& kept) const {
    std::vector<Index> next;
    std::vector<Index> old = kept;
    std::sort(old.begin(), old.end());
    std::set_difference(chosen.begin(), chosen.end(), old.begin(), old.end(),
                        std::back_inserter(next));
    next.insert(next.end(), kept.begin(), kept.end());
    std::erase_if(next, [&](Index v) { return !problem.is_free(v); });
    next.resize(std::min<Index>(std::ssize(next), Index(stiff_ ? 1024 : 256)));
    return next;
  }

  KernelMatrix& matrix_;
  Block block_;
  Budget& budget_;
  bool shrinking_;
  bool stiff_ = false;  ///< Whether pair steps were too slow for the last block.
};

}  // namespace hinge::detail
