#pragma once

#include <optional>
#include <vector>

#include "hinge/detail/solver/accuracy.hpp"
#include "hinge/solver/problem.hpp"

namespace hinge::detail {

/// Single precision, unless a problem is too small to gain by it or the kernel too coarse in it.
inline Precision precision_to_try(const KernelMatrix& matrix, Index variables) {
  constexpr double least_row_cost = 200;  // in cycles; below it, checking the result costs more
  constexpr double largest_error = 1e-2;
  const double cost = matrix.cost(Precision::Single);
  const bool gains = cost > mirror_cost || static_cast<double>(variables) * cost > least_row_cost;
  return gains && matrix.estimates().single_error < largest_error ? Precision::Single
                                                                  : Precision::Double;
}

/// Decides the arithmetic for one problem. It moves one way:
///
///   Single -> Corrected  if the target is met, but the gradient proves inaccurate;
///   either -> Double     if that happens again, or the variables grow too large for single.
class PrecisionPolicy {
 public:
  using Arithmetic = DualSolution::Arithmetic;

  /// Single precision is safe while the variables are small, and they may end far below their
  /// bounds. If kernel values are expensive, or the target is not known yet, start in single and
  /// switch when a variable grows. Otherwise, use single only if it would do at the bounds.
  PrecisionPolicy(const KernelMatrix& matrix, const DualProblem& problem, bool knows_target)
      : error_(matrix.estimates().single_error),
        bound_(largest_bound(problem)),
        gains_(precision_to_try(matrix, std::ssize(problem.variables)) == Precision::Single),
        follows_values_(!knows_target || matrix.is_expensive()) {}

  bool allows_single(const std::vector<double>& values, double target) const {
    return suffices(follows_values_ ? largest_size(values) : bound_, target);
  }

  /// Whether single precision is in use, and would not do if the variables reached their bounds.
  bool is_on_trial(const DualSolution& now) const {
    return now.arithmetic != Arithmetic::Double && !suffices(bound_, now.target);
  }

  /// The arithmetic in which the gradient must be recomputed before going on to `aim`, if any. It
  /// is asked only of a solution that is unfinished, so one that meets its target is inaccurate.
  std::optional<Arithmetic> next(const DualSolution& now, double aim) const {
    if (now.arithmetic != Arithmetic::Double && !allows_single(now.values, aim))
      return Arithmetic::Double;
    if (now.report.violation > now.target) return std::nullopt;
    return now.arithmetic == Arithmetic::Single ? Arithmetic::Corrected : Arithmetic::Double;
  }

 private:
  /// The error that one variable of this size causes must be a tenth of the target.
  bool suffices(double size, double target) const { return gains_ && 10 * error_ * size < target; }

  double error_;
  double bound_;
  bool gains_;
  bool follows_values_;
};

}  // namespace hinge::detail
