#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/learners/nearest_points.hpp"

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
    return join({number, last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th"});
  }

  static std::string describe(const std::vector<Index>& rows, double resolution) {
    const Index shown = std::min<Index>(std::ssize(rows), 8);
    std::string ordinals;
    std::string indices;
    for (Index k = 0; k < shown; ++k) {
      const char* separator = k == 0 ? "" : k + 1 == shown ? " and " : ", ";
      ordinals += separator + ordinal(rows[k] + 1);
      indices += join({separator, rows[k]});
    }
    const std::string others =
        shown < std::ssize(rows) ? join({" and ", std::ssize(rows) - shown, " others"}) : "";
    return join({"not separable: no band wider than ", 2 * resolution, " separates the ", ordinals,
                 " rows (indices ", indices, ")", others, "; use a soft margin"});
  }
};

/// The widest band with no point inside it: minimise |w|^2 / 2, with y g(x) >= 1. If there is none,
/// training throws NotSeparable.
struct HardMargin {
  static constexpr Goal goal = Goal::Classification;

  static void check(const TrainingTasks& tasks) {
    require(!tasks.weighted(), {"a hard margin allows no errors, so it has no use for weights"});
  }

  static Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) {
    const std::vector<Index> twins =
        detail::conflicting_rows(task, solver.matrix(), solver.threads());
    if (!twins.empty()) throw NotSeparable(twins, 0);
    detail::NearestPoints hulls(task, solver, 1, false);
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
