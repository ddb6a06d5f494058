#pragma once

#include <array>
#include <functional>
#include <vector>

#include "hinge/solver/options.hpp"

// The one quadratic program that every formulation poses, and its solution.
namespace hinge {

/// Stands for an infinite bound, which -ffast-math would not respect.
inline constexpr double unbounded = 1e150;

struct DualVariable {
  Index point = 0;  ///< Its row of the kernel matrix. Variables that share one are adjacent.
  double linear = 0;
  double lower = 0;
  double upper = 0;
  int group = 0;  ///< 0, or 1 if the problem has two groups.
};

/// The variable y * alpha, for alpha from 0 to `bound`.
inline DualVariable signed_variable(Index point, double y, double linear, double bound,
                                    int group = 0) {
  return {point, linear, y > 0 ? 0 : -bound, y > 0 ? bound : 0, group};
}

/// The one dual QP, in the signed variables b = y * alpha that take the labels out of the matrix:
///
///   minimise b'Kb / 2 + linear'b,  lower <= b <= upper,  the sum of b over each group given.
///
/// With gradient g = Kb + linear, b is optimal when in each group no variable that can fall has a
/// greater g than one that can rise. The largest such difference is the violation.
struct DualProblem {
  std::vector<DualVariable> variables;
  int groups = 1;
  std::array<double, 2> sums{};
  const char* cure = nullptr;  ///< What would make it easier, such as "lower C".
};

struct DualSolution {
  /// The precision of the gradient. Corrected is single, after one recomputation in double.
  enum class Arithmetic { Single, Corrected, Double };

  std::vector<double> values;
  std::vector<double> gradient;
  std::vector<double> w;           ///< The sum of b[i] x[i], if the solver keeps it.
  std::array<double, 2> level{};   ///< Each group's multiplier: the gradient of its free variables.
  std::array<double, 2> lowest{};  ///< Each group's least gradient among variables that can rise.
  double quadratic = 0;            ///< b'Kb
  double target = 0;               ///< The tolerance times its unit.
  Index at_limit = 0;              ///< Variables at a bound other than zero.
  Arithmetic arithmetic = Arithmetic::Double;
  Report report;
};

/// What the tolerance is relative to.
struct ToleranceUnit {
  double size = 1;
  /// Set this if the size depends on the solution, as the margin of a nu-SVM does. It may return
  /// zero or less while the size is unknown, and may throw to give up.
  std::function<double(const DualSolution&)> measure = nullptr;
};

}  // namespace hinge
