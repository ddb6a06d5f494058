#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "hinge/core/random.hpp"
#include "hinge/learners/hulls.hpp"

namespace hinge {

/// No band wider than 2 * resolution separates the classes, in the kernel's space.
class NotSeparable : public NoSolution {
 public:
  NotSeparable(std::vector<Index> witnesses, double half_width)
      : NoSolution(describe(witnesses, half_width)),
        rows(std::move(witnesses)),
        resolution(half_width) {}

  std::vector<Index> rows;  ///< Rows that cannot be separated even by themselves.
  double resolution;

 private:
  static std::string ordinal(Index number) {
    const Index last = number % 100 / 10 == 1 ? 0 : number % 10;
    return detail::join({number, last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th"});
  }

  static std::string describe(const std::vector<Index>& rows, double resolution) {
    const Index shown = std::min<Index>(std::ssize(rows), 8);
    std::string ordinals;
    std::string indices;
    for (Index k = 0; k < shown; ++k) {
      const char* separator = k == 0 ? "" : k + 1 == shown ? " and " : ", ";
      ordinals += separator + ordinal(rows[k] + 1);
      indices += detail::join({separator, rows[k]});
    }
    const std::string others = shown < std::ssize(rows)
                                   ? detail::join({" and ", std::ssize(rows) - shown, " others"})
                                   : "";
    return detail::join({"not separable: no band wider than ", 2 * resolution, " separates the ",
                         ordinals, " rows (indices ", indices, ")", others, "; use a soft margin"});
  }
};

namespace detail {

/// Throws if one point is in both classes: the commonest cause, and the plainest witness. Equal
/// points have equal kernel values against any others, so sorting by such a sum pairs them.
inline void refuse_twins(const Task& task, const Gram& gram, Threads threads) {
  Random random(1);
  std::vector<Index> probes;
  std::vector<double> weights;
  for (int k = 0; k < 16; ++k) {
    probes.push_back(task.rows[random.below(task.size())]);
    weights.push_back(1 + random.uniform());
  }
  std::vector<double> signatures(task.size());
  gram.multiply_once(task.rows, {probes, weights}, signatures.data(), threads);
  std::vector<std::pair<double, Index>> order;
  order.reserve(task.size());
  for (Index k = 0; k < task.size(); ++k) order.emplace_back(signatures[k], k);
  threads.check_deadline();
  std::sort(order.begin(), order.end());
  threads.check_deadline();

  for (Index at = 1; at < task.size(); ++at) {
    const Index a = order[at - 1].second;
    const Index b = order[at].second;
    if (signatures[a] != signatures[b] || task.y[a] == task.y[b]) continue;
    const std::vector<Index> pair{task.rows[a], task.rows[b]};
    std::vector<double> differences(2);
    gram.multiply_once(pair, {pair, std::vector<double>{1, -1}}, differences.data(), 1);
    if (differences[0] == 0 && differences[1] == 0) throw NotSeparable(pair, 0);
  }
}

}  // namespace detail

/// The widest band with no point inside it: minimise |w|^2 / 2, with y g(x) >= 1. If there is none,
/// training throws NotSeparable.
struct HardMargin {
  static constexpr Goal goal = Goal::Classification;
  static Recipe recipe() { return {.method = Method::HardMargin}; }

  static void check(const detail::Tasks& tasks) {
    detail::require(!tasks.weighted(),
                    {"a hard margin allows no errors, so it has no use for weights"});
  }

  static Machine fit(const detail::Task& task, detail::Solver& solver, const Machine* earlier) {
    detail::refuse_twins(task, solver.gram(), solver.threads());
    detail::Hulls hulls(task, solver, 1, false);
    // The solver checks every point. Half the tolerance leaves room for its rounding, so that
    // y g(x) >= 1 - tolerance holds in exact arithmetic too.
    if (!hulls.solve(earlier, 2)) {
      throw NotSeparable(
          hulls.machine().rows,
          std::max(hulls.resolution(), hulls.margin() < 0 ? 0 : hulls.half_distance()));
    }
    Machine machine = hulls.machine();
    const double total = 2 * machine.c;  // of the multipliers
    machine.report.objective = machine.squared_norm / 2 - total;
    machine.report.duality_gap = machine.squared_norm - total;
    return machine;
  }
};

}  // namespace hinge
