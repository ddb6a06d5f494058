#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "hinge/solver/subproblem.hpp"

// Which variables to work on next.
namespace hinge::detail {

/// Appends the `count` variables with the least bars[v] + sign * gradient[v], of those below
/// `limit`.
inline void choose_least(const Subproblem& problem, const double* bars, double sign, double limit,
                         Index count, std::vector<Index>& chosen) {
  std::vector<std::pair<double, Index>> best;
  best.reserve(3 * count);
  const auto keep_best = [&] {
    if (std::ssize(best) <= count) return;
    std::nth_element(best.begin(), best.begin() + count - 1, best.end());
    best.resize(count);
    limit = best.back().first;
  };
  const double* gradient = problem.gradient();
  for (Index v = 0; v < problem.size(); ++v) {
    const double key = bars[v] + sign * gradient[v];
    if (key >= limit) continue;
    best.emplace_back(key, v);
    if (std::ssize(best) == 3 * count) keep_best();
  }
  keep_best();
  for (const auto& [key, v] : best) chosen.push_back(v);
}

/// `kept` and up to `fresh` of the worst violators, ascending.
inline std::vector<Index> working_set(const Subproblem& problem,
                                      const std::array<Extremes, 2>& extremes,
                                      std::vector<Index> kept, Index fresh) {
  const Index count = fresh / 2 / problem.groups();
  for (int group = 0; group < problem.groups(); ++group) {
    choose_least(problem, problem.rise_bars(group), 1, extremes[group].high, count, kept);
    choose_least(problem, problem.fall_bars(group), -1, -extremes[group].low, count, kept);
  }
  std::sort(kept.begin(), kept.end());
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  return kept;
}

/// The variables that are likely to move again: all but those that their gradient presses against a
/// bound by a margin, which is a share of the violation.
inline std::vector<Index> unsettled(const Subproblem& problem,
                                    const std::array<Extremes, 2>& extremes) {
  const double margin = 0.4 * violation(extremes);
  std::array<double, 2> middle{};
  for (int group = 0; group < problem.groups(); ++group) {
    const auto [low, high, riser, faller] = extremes[group];
    middle[group] = low >= barred ? high : high <= -barred ? low : (low + high) / 2;
  }
  std::vector<Index> chosen(problem.size());
  Index count = 0;
  for (Index v = 0; v < problem.size(); ++v) {
    const int group = problem.group(v);
    const double slope = problem.gradient()[v] - middle[group];
    chosen[count] = v;
    count +=
        std::min(problem.rise_bars(group)[v] + slope, problem.fall_bars(group)[v] - slope) <= margin
            ? 1
            : 0;
  }
  chosen.resize(count);
  return chosen;
}

}  // namespace hinge::detail
