#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "hinge/detail/solver/problem.hpp"
#include "hinge/solver/problem.hpp"

// How far a solution's gradient can be trusted, and so which precision to compute it in.
namespace hinge::detail {

/// A quick estimate of the rounding error of K b in double precision, at the points that matter.
inline double double_noise(const KernelMatrix& matrix, const PointWeights& sum) {
  double largest = 0;
  double squares = 0;
  double weights = 0;
  for (std::size_t j = 0; j < sum.points.size(); ++j) {
    const double self = std::abs(matrix.diagonal()[sum.points[j]]);
    largest = std::max(largest, self);
    squares += sum.weights[j] * self * sum.weights[j];
    weights += sum.weights[j] * sum.weights[j];
  }
  const Estimates& estimates = matrix.estimates();
  const double amplified = estimates.amplification * std::max(largest, estimates.largest);
  return 2 * double_roundoff *
         (std::sqrt(largest) * std::sqrt(squares) + amplified * std::sqrt(weights));
}

/// The error that a variable's gradient may have without harm. Only the sign of its distance from
/// the group's multiplier matters, so that distance needs no more than thirteen digits.
inline double allowance(const DualProblem& problem, const DualSolution& solution, Index v) {
  return 1e-13 * std::abs(solution.gradient[v] - solution.level[problem.variables[v].group]);
}

/// The error that comes from merely storing the gradient and the linear term as doubles.
inline double representation_error(const DualProblem& problem, const DualSolution& solution) {
  // Prediction sums a huge w.x exactly, so the model has about six more bits than this gradient.
  constexpr double exact_sum_gain = 64;
  double largest = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const double size =
        std::max(std::abs(solution.gradient[v]), std::abs(problem.variables[v].linear));
    const bool is_w_dot_x = !solution.w.empty() && problem.variables[v].linear == 0;
    const double allowed = (is_w_dot_x ? exact_sum_gain : 1) * allowance(problem, solution, v);
    largest = std::max(largest, 1e-15 * size - allowed);
  }
  return largest;
}

/// Like double_noise, but from the kernel values themselves. It is slow, and far less pessimistic.
inline double measured_noise(const KernelMatrix& matrix, const DualProblem& problem,
                             const DualSolution& solution, Threads threads) {
  const PointWeights sum = weights_of(problem, solution.values);
  std::vector<double> noise(problem.variables.size());
  parallel_for(std::ssize(noise), threads, [&](Index v) {
    double squares = 0;
    for (std::size_t j = 0; j < sum.points.size(); ++j) {
      const Entry entry = matrix.entry(problem.variables[v].point, sum.points[j]);
      const double error =
          sum.weights[j] * (2 * double_roundoff * std::abs(entry.value) + entry.error);
      squares += error * error;
    }
    noise[v] = std::max(0.0, std::sqrt(squares) - allowance(problem, solution, v));
  });
  return largest_size(noise);
}

/// The error of K b in single precision if every rounding went the same way.
inline double single_error_bound(const KernelMatrix& matrix, const std::vector<double>& values) {
  double total = 0;
  for (const double value : values) total += std::abs(value);
  return matrix.estimates().single_error * total;
}

/// The largest error of the gradient at a few probes, recomputed in double. Errors are not random
/// where values repeat, as in binary data, so they are measured and not estimated. The support
/// vectors are cut into a dozen stretches, and the probes are the last and the heaviest of each.
inline double probed_error(const KernelMatrix& matrix, const DualProblem& problem,
                           const DualSolution& solution, Threads threads) {
  std::vector<Index> support;
  for (Index v = 0; v < std::ssize(solution.values); ++v) {
    if (solution.values[v] != 0) support.push_back(v);
  }
  const auto weight = [&](Index v) {
    return std::abs(solution.values[v] * matrix.diagonal()[problem.variables[v].point]);
  };
  std::vector<Index> probes;
  const Index stretch = 1 + std::ssize(support) / (2 * tile_rows);
  for (Index first = 0; first < std::ssize(support); first += stretch) {
    const Indices part =
        Indices(support).subspan(first, std::min(stretch, std::ssize(support) - first));
    probes.push_back(part.back());
    probes.push_back(std::ranges::max(part, {}, weight));
  }
  std::vector<Index> points;
  std::vector<double> errors;
  for (const Index v : probes) {
    points.push_back(problem.variables[v].point);
    errors.push_back(problem.variables[v].linear - solution.gradient[v]);
  }
  matrix.multiply(points, weights_of(problem, solution.values), errors.data(),
                  once_in_double(threads));
  return largest_size(errors);
}

/// A rough gradient, at a cost that grows only with the support vectors. The variables of one group
/// and one state (at either bound, or free) are cut into a dozen stretches, and each stretch takes
/// the gradient of its first variable. That is enough to estimate the bias.
inline std::vector<double> sketched_gradient(const KernelMatrix& matrix, const DualProblem& problem,
                                             const std::vector<double>& values, Threads threads) {
  constexpr Index stretches = 12;
  std::array<std::vector<Index>, 6> alike;
  for (Index v = 0; v < std::ssize(values); ++v) {
    const auto& [point, linear, lower, upper, group] = problem.variables[v];
    alike[3 * group + (values[v] <= lower ? 0 : values[v] < upper ? 1 : 2)].push_back(v);
  }
  std::vector<Indices> parts;
  std::vector<Index> points;
  std::vector<double> probed;
  for (const Indices some : alike) {
    parallel_chunks(std::ssize(some), 1 + std::ssize(some) / stretches, 1,
                    [&](Index first, Index count) {
                      parts.push_back(some.subspan(first, count));
                      points.push_back(problem.variables[some[first]].point);
                      probed.push_back(problem.variables[some[first]].linear);
                    });
  }
  matrix.multiply(points, weights_of(problem, values), probed.data(), once_in_double(threads));
  std::vector<double> gradient(values.size());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (const Index v : parts[k]) gradient[v] = probed[k];
  }
  return gradient;
}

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
  PrecisionPolicy(const KernelMatrix& matrix, Index variables, double bound, bool knows_target)
      : error_(matrix.estimates().single_error),
        bound_(bound),
        gains_(precision_to_try(matrix, variables) == Precision::Single),
        follows_values_(!knows_target || matrix.is_expensive()) {}

  /// A variable that stands for several copies of a row counts as one of them.
  bool allows_single(const std::vector<double>& values, double target) const {
    return suffices(follows_values_ ? std::min(largest_size(values), bound_) : bound_, target);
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
