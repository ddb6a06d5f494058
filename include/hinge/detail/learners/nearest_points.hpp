#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/learners/formulation.hpp"

namespace hinge::detail {

/// Finds the nearest points of two classes' convex hulls, which both the hard margin and the nu-SVM
/// seek: minimise a'Qa / 2, with each class's a summing to `share`. Bounds on a shrink the hulls,
/// which are then called reduced. The classes' multipliers are the two margins, and dividing by
/// half their difference puts those at +1 and -1.
class NearestPoints {
 public:
  NearestPoints(const TrainingTask& task, DualSolver& solver, double share, bool reduced)
      : solver_(solver),
        problem_{{}, 2, {share, -share}, reduced ? "raise nu" : "use a soft margin"} {
    problem_.variables.reserve(task.size());
    for (Index k = 0; k < task.size(); ++k) {
      problem_.variables.push_back(signed_variable(task.rows[k], task.y[k], 0,
                                                   reduced ? task.weights[k] : 2 * share,
                                                   task.y[k] > 0 ? 0 : 1));
    }
  }

  /// The narrowest half-width of a band that can be told from none. Kernel values show only its
  /// square, which must be well above their rounding. An explicit w shows the width itself.
  double resolution() const {
    return radius() * (solver_.matrix().as_linear() != nullptr ? 1e-9 : 1e-6);
  }

  /// Half the distance between the hulls' points so far: no band can have a greater half-width.
  double half_distance() const {
    return std::sqrt(std::abs(solver_.solution().quadratic)) / problem_.sums[0] / 2;
  }

  /// Makes the hulls count as touching once the machine's C, times a typical K(x, x), is seen to
  /// pass `stiffest`. The time that a solution takes grows with that product.
  void give_up_beyond(double stiffest) { stiffest_ = stiffest; }

  /// False if the hulls touch, as nearly as can be told. `strictness` divides the tolerance.
  bool solve(const Machine* earlier, double strictness) {
    bool apart = solve_from(start_from(earlier, problem_, 1), strictness);
    // A negative squared distance shows an indefinite kernel. Its problem has other local optima,
    // so a small one is tried again from a few random starts.
    const bool retry =
        solver_.solution().quadratic < 0 && std::ssize(problem_.variables) <= max_packed;
    for (int seed = 1; !apart && retry && seed <= 8; ++seed) {
      apart = solve_from(random_corner(seed), strictness);
    }
    return apart;
  }

  double margin() const { return (solver_.solution().level[0] - solver_.solution().level[1]) / 2; }

  Machine machine() const {
    const DualSolution& solution = solver_.solution();
    // A run that was stopped early may have no margin yet; the hulls' distance stands in for it.
    const double estimate = solution.quadratic > 0 ? solution.quadratic / problem_.sums[0] / 2 : 1;
    return machine_from(problem_, solver_, 1, (solution.level[0] + solution.level[1]) / 2,
                        margin() > 0 ? margin() : estimate);
  }

 private:
  bool solve_from(std::vector<double> start, double strictness) {
    struct Touching {};
    const auto measure = [&](const DualSolution& solution) {
      const bool settled = solution.report.violation < 1e-3 * std::abs(margin());
      const bool trusted = solution.arithmetic == DualSolution::Arithmetic::Double &&
                           solution.report.status == Status::Converged;
      // An indefinite kernel can leave the margin negative, or at zero with an imaginary distance.
      const bool vanishing =
          solution.quadratic < 0 &&
          solution.report.violation < 1e-10 * problem_.sums[0] * radius() * radius();
      if (trusted && (half_distance() <= resolution() || (settled ? margin() < 0 : vanishing))) {
        throw Touching();
      }
      const double widest = std::abs(margin()) + solution.report.violation;
      if (stiffest_ < unbounded && widest * stiffest_ < radius() * radius()) throw Touching();
      return margin() / strictness;
    };

    try {
      solver_.solve(problem_, std::move(start), {.measure = measure});
      return solver_.solution().report.status != Status::Converged ||
             half_distance() > resolution();
    } catch (const Touching&) {
      return false;
    } catch (const NoSolution&) {
      // The solver gave up. If the hulls are nearly touching, that is the cause.
      if (solver_.solution().quadratic > 0 && half_distance() > 30 * resolution()) throw;
      return false;
    }
  }

  /// Each class's share, given to its rows in a random order.
  std::vector<double> random_corner(int seed) const {
    std::vector<Index> order = all_indices(std::ssize(problem_.variables));
    Random(seed).shuffle(order);
    std::vector<double> start(order.size());
    std::array<double, 2> left = problem_.sums;
    for (const Index v : order) {
      const DualVariable& variable = problem_.variables[v];
      start[v] = std::clamp(left[variable.group], variable.lower, variable.upper);
      left[variable.group] -= start[v];
    }
    return start;
  }

  /// The mean length of the points that make up the hulls' nearest ones, whose terms cancel in w.
  double radius() const {
    const std::vector<double>& values = solver_.solution().values;
    double sum = 0;
    for (std::size_t v = 0; v < values.size(); ++v) {
      if (values[v] == 0) continue;
      const double self = solver_.matrix().diagonal()[problem_.variables[v].point];
      sum += std::abs(values[v]) * std::sqrt(std::abs(self));
    }
    return sum / problem_.sums[0] / 2;
  }

  DualSolver& solver_;
  DualProblem problem_;
  double stiffest_ = unbounded;
};

/// Two equal rows of opposite classes, if there are any. They are the commonest reason for there
/// being no hard margin. Equal rows have equal kernel values against any others, so sorting the
/// rows by a random sum of such values puts them side by side.
inline std::vector<Index> conflicting_rows(const TrainingTask& task, const KernelMatrix& matrix,
                                           Threads threads) {
  Random random(1);
  std::vector<Index> probes;
  std::vector<double> weights;
  for (int k = 0; k < 16; ++k) {
    probes.push_back(task.rows[random.below(task.size())]);
    weights.push_back(1 + random.uniform());
  }
  std::vector<double> signatures(task.size());
  matrix.multiply(task.rows, {probes, weights}, signatures.data(), once_in_double(threads));
  std::vector<std::pair<double, Index>> order;
  order.reserve(task.size());
  for (Index k = 0; k < task.size(); ++k) order.emplace_back(signatures[k], k);
  threads.check_deadline();
  std::ranges::sort(order);
  threads.check_deadline();

  for (Index at = 1; at < task.size(); ++at) {
    const Index a = order[at - 1].second;
    const Index b = order[at].second;
    if (signatures[a] != signatures[b] || task.y[a] == task.y[b]) continue;
    std::vector<Index> pair{task.rows[a], task.rows[b]};
    std::vector<double> differences(2);
    matrix.multiply(pair, {pair, std::vector<double>{1, -1}}, differences.data(),
                    once_in_double(1));
    if (differences[0] == 0 && differences[1] == 0) return pair;
  }
  return {};
}

}  // namespace hinge::detail
