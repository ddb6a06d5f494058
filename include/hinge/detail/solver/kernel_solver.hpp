#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/solver/precision.hpp"
#include "hinge/solver/solver.hpp"

namespace hinge::detail {

/// Keeps the gradient up to date from kernel values. It works in single precision where that looks
/// safe, checks the result, and goes on in double if it was not. A problem that starts from a
/// multiple of the last solution reuses that solution's gradient.
class KernelSolver final : public DualSolver {
 public:
  using DualSolver::DualSolver;

 private:
  using Arithmetic = DualSolution::Arithmetic;

  void prepare_start(const DualProblem& /*problem*/, std::vector<double>& start, double /*target*/,
                     Budget& /*budget*/) override {
    is_warm_ = largest_size(start) > 0;
  }

  void begin(const DualProblem& problem, std::vector<double> start,
             const ToleranceUnit& unit) override {
    policy_.emplace(matrix(), std::ssize(start), largest_bound_, !unit.measure);
    const bool single = policy_->allows_single(start, tolerance() * unit.size);
    const std::vector<Index> last_points = std::exchange(points_, points_of(problem));
    const std::vector<double> last = std::exchange(linear_, linear_terms(problem));
    const std::vector<double> before = std::exchange(solution_.values, std::move(start));

    if (!before.empty() && (single || solution_.arithmetic == Arithmetic::Double) &&
        last_points == points_) {
      return rescale_gradient(problem, last, before);
    }
    sketch_gradient(problem);
    recompute(problem, single ? Arithmetic::Single : Arithmetic::Double);
  }

  /// The start is a multiple of the last solution plus a remainder. Only that needs kernel values.
  void rescale_gradient(const DualProblem& problem, const std::vector<double>& last,
                        const std::vector<double>& before) {
    const std::vector<double>& values = solution_.values;
    const auto size = [](double value) { return std::abs(value); };
    const Index top = std::ranges::max_element(before, {}, size) - before.begin();
    const double ratio = before[top] != 0 ? values[top] / before[top] : 0;
    std::vector<double> rest(before.size());
    for (Index v = 0; v < std::ssize(rest); ++v) {
      const double difference = values[v] - ratio * before[v];
      rest[v] = std::abs(difference) > 1e-15 * std::abs(values[v]) ? difference : 0;
      solution_.gradient[v] = linear_[v] + ratio * (solution_.gradient[v] - last[v]);
    }
    noise_ *= std::abs(ratio);
    add_product(problem, rest, solution_.gradient);
    is_fresh_ = false;
  }

  /// The first gradient can take minutes. So that an interruption does not lose a warm start, that
  /// gets a rough gradient first, unless the true one costs little more.
  void sketch_gradient(const DualProblem& problem) {
    solution_.gradient.clear();
    if (!is_warm_ || std::ssize(points_) <= max_packed || threads().deadline == nullptr) return;
    threads().check_deadline();
    solution_.gradient = sketched_gradient(matrix(), problem, solution_.values, threads());
  }

  /// Computes the gradient from the values alone. A correction is computed in double but leaves the
  /// cache in single: the steps that remain are small, and so are their errors.
  void recompute(const DualProblem& problem, Arithmetic arithmetic) {
    solution_.arithmetic = arithmetic;
    std::vector<double> gradient = linear_;
    if (arithmetic == Arithmetic::Corrected) {
      matrix().multiply(points_, weights_of(problem, solution_.values), gradient.data(),
                        once_in_double(threads()));
    } else {
      cache_.set_precision(arithmetic == Arithmetic::Single ? Precision::Single : Precision::Double,
                           std::ssize(distinct_points(points_)));
      noise_ = 0;
      add_product(problem, solution_.values, gradient);
    }
    solution_.gradient = std::move(gradient);
    is_fresh_ = true;
  }

  /// gradient += K change
  void add_product(const DualProblem& problem, const std::vector<double>& change,
                   std::vector<double>& gradient) {
    if (largest_size(change) == 0) return;
    threads().check_deadline();
    const PointWeights sum = weights_of(problem, change);
    const std::vector<Index> distinct = distinct_points(points_);
    noise_ = std::max(noise_, double_noise(matrix(), sum));
    cache_.focus(distinct);
    add_product_at(cache_, points_, distinct, sum, gradient.data());
  }

  void follow(const DualProblem& problem, const Subproblem& steps, double /*aim*/) override {
    solution_.gradient.assign(steps.gradient(), steps.gradient() + steps.size());
    noise_ = std::max(noise_, double_noise(matrix(), weights_of(problem, solution_.values)));
    is_fresh_ = false;
  }

  /// The promise allows the gradient an error of half the target. Probes may miss the worst point,
  /// and steps pile up rounding, so each test leaves room to spare.
  bool is_accurate(const DualProblem& problem) const override {
    const double target = solution_.target;
    if (solution_.arithmetic != Arithmetic::Double) {
      return single_error_bound(matrix(), solution_.values) <= target / 4 ||
             probed_error(matrix(), problem, solution_, threads()) <= target / 5;
    }
    if (is_fresh_ && noise_ > target / 4 &&
        measured_noise(matrix(), problem, solution_, threads()) > target / 3) {
      give_up(problem, "in double precision");
    }
    return is_fresh_ || noise_ <= target / 1000;
  }

  bool is_on_trial() const override { return policy_->is_on_trial(solution_); }

  bool raise_precision(const DualProblem& problem, double aim) override {
    const std::optional<Arithmetic> next = policy_->next(solution_, aim);
    if (next) recompute(problem, *next);
    return next.has_value();
  }

  std::optional<PrecisionPolicy> policy_;
  std::vector<Index> points_;   ///< Of the last problem's variables,
  std::vector<double> linear_;  ///< and their linear terms.
  double noise_ = 0;       ///< The most rounding in double that the gradient has been exposed to.
  bool is_warm_ = false;   ///< Whether the problem came with a start.
  bool is_fresh_ = false;  ///< Whether the gradient was just computed from the values.
};

using MakeSolver = std::unique_ptr<DualSolver> (*)(KernelCache&, Monitor&);

template <std::derived_from<DualSolver> Solver>
std::unique_ptr<DualSolver> make_solver(KernelCache& cache, Monitor& monitor) {
  return std::make_unique<Solver>(cache, monitor);
}

}  // namespace hinge::detail
