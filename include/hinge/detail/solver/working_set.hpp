#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/detail/solver/subproblem.hpp"

namespace hinge::detail {

/// The `count` least of a stream of keys that lie below a limit, the first on a tie.
class SmallestKeys {
 public:
  SmallestKeys(Index count, double limit) : count_(count), limit_(limit) {}

  void add(double key, Index place) {
    if (key >= limit_) return;
    best_.emplace_back(key, place);
    if (std::ssize(best_) == 3 * count_) trim();
  }

  const std::vector<std::pair<double, Index>>& found() const { return best_; }

  /// No key to come can be among the least unless it is below this.
  double limit() const { return limit_; }

  HINGE_NOINLINE void trim() {
    if (std::ssize(best_) <= count_) return;
    std::nth_element(best_.begin(), best_.begin() + count_ - 1, best_.end());
    best_.resize(count_);
    limit_ = best_.back().first;
  }

 private:
  Index count_;
  double limit_;
  std::vector<std::pair<double, Index>> best_;
};

/// Chooses the variables to work on next.
class WorkingSetSelector {
 public:
  WorkingSetSelector(const Subproblem& problem, const std::array<Extremes, 2>& extremes,
                     Threads threads)
      : problem_(problem),
        extremes_(extremes),
        violation_(violation(extremes)),
        threads_(threads_for(8 * double(problem.size()), threads)) {
    for (int group = 0; group < problem.groups(); ++group)
      middle_[group] = extremes[group].middle();
  }

  /// `kept` and up to `fresh` of the worst violators, ascending.
  std::vector<Index> working_set(std::vector<Index> kept, Index fresh) const {
    const Index sides = 2 * Index{problem_.groups()};
    std::array<std::vector<Index>, 4> worst;
    parallel_for(sides, threads_, [&](Index side) {
      worst[side] = worst_violators(static_cast<int>(side / 2), side % 2 == 0, fresh / sides);
    });
    for (const std::vector<Index>& some : worst) kept.append_range(some);
    return sorted_distinct(std::move(kept));
  }

  /// The variables that are likely to move again. The others are settled: their gradient presses
  /// them against a bound by over `margin` times the violation.
  std::vector<Index> unsettled(double margin) const {
    std::vector<Index> chosen(problem_.size());
    Index count = 0;
    for (Index v = 0; v < problem_.size(); ++v) {
      chosen[count] = v;
      count += is_unsettled(v, margin) ? 1 : 0;
    }
    chosen.resize(count);
    return chosen;
  }

  /// The share of the variables that are unsettled, estimated from a sample if there are many.
  double unsettled_share(double margin) const {
    const Index step = problem_.size() > 4096 ? sampling_step : 1;
    Index count = 0;
    for (Index v = 0; v < problem_.size(); v += step) count += is_unsettled(v, margin) ? 1 : 0;
    return double(count) / double(ceil_div(problem_.size(), step));
  }

 private:
  static constexpr Index sampling_step = 13;  ///< A prime, since kinds of variable may alternate.

  bool is_unsettled(Index v, double margin) const {
    const int group = problem_.group(v);
    const double slope = problem_.gradient()[v] - middle_[group];
    return std::min(problem_.rise_mask(group)[v] + slope, problem_.fall_mask(group)[v] - slope) <=
           margin * violation_;
  }

  /// A sample sets the limit first, so that the pass over all rarely has to branch.
  std::vector<Index> worst_violators(int group, bool rising, Index count) const {
    const double* mask = rising ? problem_.rise_mask(group) : problem_.fall_mask(group);
    const double* gradient = problem_.gradient();
    const double sign = rising ? 1 : -1;
    const auto least = [&](SmallestKeys search, Index step) {
      for (Index v = 0; v < problem_.size(); v += step) search.add(mask[v] + sign * gradient[v], v);
      search.trim();
      return search;
    };
    const double violating = rising ? extremes_[group].high : -extremes_[group].low;
    const double sampled = least({count / 8, violating}, sampling_step).limit();
    const SmallestKeys all =
        least({count, std::min(violating, sampled + 1e-9 * std::abs(sampled) + 1e-200)}, 1);
    std::vector<Index> worst;
    for (const auto& [key, v] : all.found()) worst.push_back(v);
    return worst;
  }

  const Subproblem& problem_;
  const std::array<Extremes, 2>& extremes_;
  double violation_;
  Threads threads_;
  std::array<double, 2> middle_{};
};

}  // namespace hinge::detail
