#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hinge/solver/coordinate_descent.hpp"
#include "hinge/solver/descent.hpp"

namespace hinge::detail {

/// Brings a large linear problem near its optimum. Coordinate descent does that quickly while C
/// |x|^2 is modest. Beyond, the problem is nearly a linear program and multipliers would crawl to
/// their bounds; but which ones get there hardly depends on C, so C is raised in stages from a
/// modest value.
class LinearStart {
 public:
  LinearStart(KernelMatrix& matrix, Descent& descent, Budget& budget)
      : matrix_(matrix), gram_(*matrix.gram().as_linear()), descent_(descent), budget_(budget) {}

  /// The target is 0 if it is not known yet.
  void run(const Problem& problem, std::vector<double>& values, double target) {
    // With many features, more variables may be free than fit in a block.
    const bool is_wide = gram_.dimensions() > 1000;
    const bool is_cold =
        std::all_of(values.begin(), values.end(), [](double value) { return value == 0; });
    if (std::ssize(values) <= (is_wide ? 64 : max_packed) || !(is_cold || is_wide)) return;
    make_feasible(problem, values);
    const int stages = is_wide || target == 0 ? 0 : stages_for(problem);
    if (stages == 0)
      return CoordinateDescent(gram_, problem, values).run(target, budget_, matrix_.threads());

    for (double& value : values) value *= std::pow(growth, -stages);
    for (int left = stages; left > 0; --left) {
      if (budget_.status() == Status::Converged) {
        const Problem stage = with_bounds_scaled(problem, std::pow(growth, -left));
        if (left == stages)
          CoordinateDescent(gram_, stage, values).run(slack * target, budget_, matrix_.threads());
        budget_.run([&] { descend(stage, values, slack * target); });
      }
      for (double& value : values) value *= growth;
    }
  }

 private:
  static constexpr double growth = 8;  ///< A power of two, so that values stay on their bounds.
  static constexpr double slack = 50;  ///< In the tolerance of the stages.

  int stages_for(const Problem& problem) const {
    double stiffness = 0;
    for (const Variable& variable : problem.variables) {
      stiffness += (variable.upper - variable.lower) * gram_.diagonal()[variable.point];
    }
    stiffness /= static_cast<double>(problem.variables.size());
    int stages = 0;
    for (; stiffness > 4 && stages < 20; stiffness /= growth) ++stages;
    return stages;
  }

  static Problem with_bounds_scaled(Problem problem, double factor) {
    for (Variable& variable : problem.variables) {
      variable.lower *= factor;
      variable.upper *= factor;
    }
    for (double& sum : problem.sums) sum *= factor;
    return problem;
  }

  void descend(const Problem& problem, std::vector<double>& values, double target) {
    matrix_.threads().check_deadline();
    std::vector<double> gradient = linear_terms(problem);
    matrix_.multiply(points_of(problem), weights_of(problem, values), gradient.data());
    Subproblem all(problem, values, gradient);
    descent_.run(all, target, budget_);
    for (Index v = 0; v < all.size(); ++v) {
      values[v] = all.result(v, values[v], problem.variables[v].lower, problem.variables[v].upper);
    }
  }

  KernelMatrix& matrix_;
  const LinearGram& gram_;
  Descent& descent_;
  Budget& budget_;
};

}  // namespace hinge::detail
