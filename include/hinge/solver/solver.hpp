#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/solver/accuracy.hpp"
#include "hinge/solver/descent.hpp"
#include "hinge/solver/linear_start.hpp"

namespace hinge::detail {

/// What the tolerance is relative to.
struct Unit {
  double size = 1;
  /// Set where the size emerges with the solution, as the margin of a nu-SVM does. It may return
  /// zero or less while that is unknown, and may throw to give up.
  std::function<double(const Solution&)> measure = nullptr;
};

/// Solves problems on one set of points, and answers for the precision: it works in single
/// precision where that looks safe, checks the result, and goes on in double if it was not. A
/// problem that starts from a multiple of the last solution gets its gradient for nothing.
class Solver {
 public:
  Solver(KernelMatrix& matrix, Monitor& monitor) : matrix_(matrix), monitor_(monitor) {}

  const Gram& gram() const { return matrix_.gram(); }

  Threads threads() const { return matrix_.threads(); }

  /// Where the last call ended, even if it threw.
  const Solution& solution() const { return now_; }

  /// Starts from a feasible point near `start`. The report's figures are not divided by the unit.
  /// If it is interrupted, the values are feasible, but the gradient and the figures are estimates.
  /// If that comes before there is even an estimate, it throws Interrupted.
  const Solution& solve(const Problem& problem, std::vector<double> start, const Unit& unit = {}) {
    Budget budget(monitor_, 200000 + 5000 * std::ssize(start));
    threads().check_deadline();
    warm_ = largest_size(start) > 0;
    if (linear_ != nullptr) {
      LinearStart(matrix_, descent_, budget)
          .run(problem, start, unit.measure ? 0 : tolerance() * unit.size);
    }
    make_feasible(problem, start);
    if (budget.used() == 0) threads().check_deadline();
    budget.run([&] { optimise(problem, std::move(start), unit, budget); });
    if (now_.gradient.size() != problem.variables.size()) throw Interrupted();
    if (now_.report.status != budget.status()) take_stock(problem, unit, budget);
    now_.report.duality_gap = duality_gap(problem, now_);
    return now_;
  }

 private:
  double tolerance() const { return monitor_.options().tolerance; }

  /// Brings the solution's figures up to date, and returns the size of the unit.
  double take_stock(const Problem& problem, const Unit& unit, const Budget& budget) {
    summarise(problem, now_);
    now_.report.status = budget.status();
    now_.report.iterations = budget.used();
    const double size = unit.measure ? unit.measure(now_) : unit.size;
    now_.target = tolerance() * size;
    return size;
  }

  void optimise(const Problem& problem, std::vector<double> start, const Unit& unit,
                Budget& budget) {
    now_.report = {};
    // Values may end far below their bounds. Where double is dear, it waits until they prove large.
    const double bound = largest_bound(problem);
    const bool hopeful = unit.measure || gram().is_dear();
    const auto precision_to_reach = [&](double target, const std::vector<double>& values) {
      return precision_for(problem, hopeful ? largest_size(values) : bound, target);
    };
    const Precision precision = precision_to_reach(tolerance() * unit.size, start);
    begin(problem, std::move(start), precision);

    double aim = unbounded;
    for (int setbacks = 0;;) {
      const double size = take_stock(problem, unit, budget);
      const double gap = now_.report.violation;
      const double target = now_.target;
      if (budget.exhausted()) give_up(problem, "in a reasonable number of steps");
      if (budget.status() != Status::Converged || (gap <= target && is_accurate(problem, target))) {
        return;
      }
      if ((gap <= target || gap > aim || gap == 0) && ++setbacks > 12) {
        give_up(problem, "in double precision");
      }

      // Aim only a little lower while a measured size may be far off, or the precision is on trial.
      const bool is_single = now_.precision == Precision::Single;
      const bool on_trial = is_single && precision_for(problem, bound, target) == Precision::Double;
      aim = std::max(0.9 * target, (unit.measure && size < 4 * gap) || on_trial ? gap / 8 : 0);
      const bool outgrown = is_single && precision_to_reach(aim, now_.values) == Precision::Double;
      if (gap <= target || outgrown) {
        const bool may_refine = is_single && !outgrown && !now_.refined;
        may_refine ? refine(problem) : recompute(problem, Precision::Double);
        aim = unbounded;
        continue;
      }
      if (size > 0) budget.set_unit(size);
      improve(problem, aim, budget);
    }
  }

  static double largest_size(const std::vector<double>& values) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return largest;
  }

  /// For values up to the given size.
  Precision precision_for(const Problem& problem, double size, double target) const {
    const bool is_fine_enough = 10 * gram().single_precision_error() * size < target;
    return is_fine_enough ? precision_to_try(gram(), std::ssize(problem.variables))
                          : Precision::Double;
  }

  void begin(const Problem& problem, std::vector<double> start, Precision precision) {
    std::vector<Variable> last;
    if (linear_ == nullptr) last = std::exchange(variables_, problem.variables);
    const auto same_point = [](const Variable& a, const Variable& b) { return a.point == b.point; };
    const bool related =
        linear_ == nullptr && (precision == Precision::Single || now_.precision == precision) &&
        std::equal(last.begin(), last.end(), variables_.begin(), variables_.end(), same_point);
    const std::vector<double> before = std::exchange(now_.values, std::move(start));
    if (!related || before.empty()) {
      sketch(problem);
      return recompute(problem, precision);
    }

    const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
    const Index top = std::max_element(before.begin(), before.end(), smaller) - before.begin();
    const double ratio = before[top] != 0 ? now_.values[top] / before[top] : 0;
    std::vector<double> rest(before.size());
    for (Index v = 0; v < std::ssize(rest); ++v) {
      const double difference = now_.values[v] - ratio * before[v];
      rest[v] = std::abs(difference) > 1e-15 * std::abs(now_.values[v]) ? difference : 0;
      now_.gradient[v] = variables_[v].linear + ratio * (now_.gradient[v] - last[v].linear);
    }
    noise_ *= std::abs(ratio);
    add_product(problem, rest, now_.gradient);
    fresh_ = false;
  }

  /// The first gradient can take minutes. So that an interruption does not lose a warm start, it
  /// gets a rough one first, unless the true one costs little more.
  void sketch(const Problem& problem) {
    now_.gradient.clear();
    const bool is_slow = linear_ == nullptr && std::ssize(variables_) > max_packed;
    if (!warm_ || !is_slow || threads().deadline == nullptr) return;
    threads().check_deadline();
    now_.gradient = sketched_gradient(gram(), problem, now_.values, threads());
  }

  /// The gradient from the values alone.
  void recompute(const Problem& problem, Precision precision) {
    matrix_.set_precision(now_.precision = precision);
    now_.refined = false;
    noise_ = 0;
    now_.w.assign(linear_ != nullptr ? linear_->dimensions() : 0, 0);
    std::vector<double> gradient = linear_terms(problem);
    add_product(problem, now_.values, gradient);
    now_.gradient = std::move(gradient);
    fresh_ = true;
  }

  /// The same in double, to go on in single: the steps that remain are small, and so are their
  /// errors, and the cached rows are kept.
  void refine(const Problem& problem) {
    std::vector<double> gradient = linear_terms(problem);
    gram().multiply_once(points_of(problem), weights_of(problem, now_.values), gradient.data(),
                         threads());
    now_.gradient = std::move(gradient);
    now_.refined = true;
  }

  /// Adds K times a change of the values to the gradient. A linear kernel's gradient comes afresh
  /// from w, which holds steps too small to show in large values. That one pass is not interrupted,
  /// as even a stopped model needs its w and its bias.
  void add_product(const Problem& problem, const std::vector<double>& change,
                   std::vector<double>& gradient) {
    if (largest_size(change) == 0) return;
    if (linear_ == nullptr) threads().check_deadline();
    const PointWeights sum = weights_of(problem, change);
    if (linear_ != nullptr) {
      linear_->add_to(now_.w.data(), sum);
      return project(problem, gradient);
    }
    const std::vector<Index> points = points_of(problem);
    noise_ = std::max(noise_, double_noise(gram(), sum));
    const std::vector<Index> distinct = distinct_points(points);
    matrix_.focus(distinct);
    add_product_at(matrix_, points, distinct, sum, gradient.data());
  }

  /// A linear problem's gradient, from w. Adjacent variables on one point share its product.
  void project(const Problem& problem, std::vector<double>& gradient) const {
    parallel_chunks(std::ssize(gradient), linear_->rows_per_chunk(), threads().count,
                    [&](Index first, Index count) {
                      double product = 0;
                      for (Index v = first, point = -1; v < first + count; ++v) {
                        const Variable& variable = problem.variables[v];
                        if (variable.point != point)
                          product = dot(linear_->row(point = variable.point), now_.w.data());
                        gradient[v] = variable.linear + product;
                      }
                    });
  }

  void improve(const Problem& problem, double aim, Budget& budget) {
    const std::vector<Variable>& variables = problem.variables;
    threads().check_deadline();
    Subproblem all(problem, now_.values, now_.gradient);
    const Index before = budget.used();
    descent_.run(all, aim, budget);
    if (budget.used() == before && budget.status() != Status::Converged) return;

    std::vector<double> steps(all.size());
    for (Index v = 0; v < all.size(); ++v) {
      const auto& [point, linear, lower, upper, group] = variables[v];
      double& value = now_.values[v];
      // What is left of a value that all but reached a bound is rounding, not a free variable.
      const double rounding = 1e-14 * std::max(std::abs(value), std::abs(all.step(v)));
      value = all.result(v, value, lower, upper);
      if (value - lower < rounding) value = lower;
      if (upper - value < rounding) value = upper;
      steps[v] = all.step(v);
    }
    if (linear_ != nullptr) {
      const bool values_suffice =
          double_noise(gram(), weights_of(problem, now_.values)) < aim / 1000;
      return values_suffice ? recompute(problem, Precision::Double)
                            : add_product(problem, steps, now_.gradient);
    }
    now_.gradient.assign(all.gradient(), all.gradient() + all.size());
    noise_ = std::max(noise_, double_noise(gram(), weights_of(problem, now_.values)));
    fresh_ = false;
  }

  /// The promise allows the gradient an error of half the target. Probes may miss the worst point,
  /// and steps pile up rounding, so each test leaves room to spare.
  bool is_accurate(const Problem& problem, double target) const {
    if (representation_error(problem, now_) > target) give_up(problem, "in double precision");
    if (linear_ != nullptr) return true;
    if (now_.precision == Precision::Single) {
      return single_error_bound(gram(), now_.values) <= target / 4 ||
             probed_error(gram(), problem, now_, threads()) <= target / 5;
    }
    if (fresh_ && noise_ > target / 4 &&
        measured_noise(gram(), problem, now_, threads()) > target / 3) {
      give_up(problem, "in double precision");
    }
    return fresh_ || noise_ <= target / 1000;
  }

  [[noreturn]] void give_up(const Problem& problem, const char* how) const {
    // Scaled features seldom give larger values, even when there are thousands of them.
    constexpr double ordinary = 1e4;
    const double largest = largest_kernel_value(gram(), problem);
    std::string cures;
    if (largest > ordinary)
      cures = join({"kernel values reach ", largest, ", so scale the features or the kernel, "});
    if (problem.cure != nullptr) cures += join({problem.cure, ", "});
    throw NoSolution(join({"the solver cannot reach tolerance ", tolerance(), " ", how, "; ", cures,
                           cures.empty() ? "" : "or ", "raise the tolerance"}));
  }

  KernelMatrix& matrix_;
  Monitor& monitor_;
  const LinearGram* linear_ = matrix_.gram().as_linear();
  Descent descent_{matrix_, monitor_.options().shrinking};
  std::vector<Variable> variables_;  ///< Of the last problem.
  Solution now_;
  double noise_ = 0;    ///< The most rounding error that the gradient has been exposed to.
  bool warm_ = false;   ///< Whether the problem came with a start.
  bool fresh_ = false;  ///< Whether the gradient was just computed from the values.
};

}  // namespace hinge::detail
