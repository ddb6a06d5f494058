#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/solver/decomposition.hpp"
#include "hinge/detail/solver/merged_problem.hpp"
#include "hinge/detail/solver/precision.hpp"

namespace hinge {

/// Solves dual problems on the rows of one kernel matrix. A formulation is handed one, and calls
/// `solve`. Its two kinds differ in how they keep the gradient: from kernel values, or from w.
class DualSolver : detail::NonCopyable {
 public:
  DualSolver(detail::KernelCache& cache, detail::Monitor& monitor)
      : cache_(cache), monitor_(monitor), decomposition_(cache, monitor.options().shrinking) {}
  virtual ~DualSolver() = default;

  /// K(row, row).
  double diagonal(Index row) const { return matrix().diagonal()[row]; }

  /// Solves from a feasible point near `start`, or near 0 if that is empty. The report's figures
  /// are not divided by the unit. If the call is stopped, the values are feasible but the gradient
  /// may be an estimate. Without even that, it throws an exception that the caller must let pass.
  const DualSolution& solve(const DualProblem& posed, std::vector<double> start = {},
                            const ToleranceUnit& unit = {}) {
    check(posed);
    start.resize(posed.variables.size());
    largest_bound_ = detail::largest_bound(posed);
    merged_.reset();
    if (!matrix().first_copies().empty() && std::ssize(start) > detail::Decomposition::one_block)
      start = merged_.emplace(posed, matrix().first_copies()).merge(start);
    const DualProblem& problem = merged_ ? merged_->problem() : posed;
    detail::Budget budget(monitor_, std::ssize(start));
    threads().check_deadline();
    prepare_start(problem, start, unit.measure ? 0 : tolerance() * unit.size, budget);
    detail::make_feasible(problem, start);
    if (budget.used() == 0) threads().check_deadline();
    budget.run([&] { optimise(problem, std::move(start), unit, budget); });
    if (solution_.gradient.size() != problem.variables.size()) throw detail::Interrupted();
    if (solution_.report.status != budget.status()) summarise(problem, unit, budget);
    solution_.report.duality_gap = detail::duality_gap(problem, solution_);
    return publish();
  }

  /// Where the last call ended. If it threw, this is what its unit was last measured on.
  const DualSolution& solution() const { return merged_ ? split_ : solution_; }

  const detail::KernelMatrix& matrix() const { return cache_.matrix(); }
  detail::Threads threads() const { return cache_.threads(); }
  detail::Monitor& monitor() const { return monitor_; }

 protected:
  /// May move the start nearer to the optimum. The target is 0 if it is not known yet.
  virtual void prepare_start(const DualProblem& problem, std::vector<double>& start, double target,
                             detail::Budget& budget) = 0;

  /// Sets the solution's values and their gradient.
  virtual void begin(const DualProblem& problem, std::vector<double> start,
                     const ToleranceUnit& unit) = 0;

  /// Updates the gradient, after the values have taken the subproblem's steps.
  virtual void follow(const DualProblem& problem, const detail::Subproblem& steps, double aim) = 0;

  /// Whether the gradient is accurate enough for the solution's target.
  virtual bool is_accurate(const DualProblem& /*problem*/) const { return true; }

  /// Whether the arithmetic might not last until the target, so that it is to be checked often.
  virtual bool is_on_trial() const { return false; }

  /// Recomputes the gradient more precisely if reaching `aim` needs that, and says whether it did.
  virtual bool raise_precision(const DualProblem& /*problem*/, double /*aim*/) { return false; }

  double tolerance() const { return monitor_.options().tolerance; }

  [[noreturn]] HINGE_RARE void give_up(const DualProblem& problem, const char* how) const {
    // Scaled features seldom give larger values, even when there are thousands of them.
    constexpr double ordinary = 1e4;
    const double largest = detail::largest_kernel_value(matrix(), problem);
    std::string cures;
    if (largest > ordinary)
      cures = join({"kernel values reach ", largest, ", so scale the features or the kernel, "});
    if (problem.cure != nullptr) cures += join({problem.cure, ", "});
    throw NoSolution(join({"the solver cannot reach tolerance ", tolerance(), " ", how, "; ", cures,
                           cures.empty() ? "" : "or ", "raise the tolerance"}));
  }

  detail::KernelCache& cache_;
  detail::Monitor& monitor_;
  detail::Decomposition decomposition_;
  DualSolution solution_;
  double largest_bound_ = 0;  ///< Of the problem as it was posed.

 private:
  /// A setback is a pass that misses its aim, or that ends with an inaccurate gradient.
  static constexpr int most_setbacks = 12;

  void check(const DualProblem& problem) const {
    require(problem.groups == 1 || problem.groups == 2, {"a dual problem has 1 or 2 groups"});
    Index last = 0;
    for (const auto& [point, linear, lower, upper, group] : problem.variables) {
      require(point >= last && point < matrix().size() && lower <= upper && group >= 0 &&
                  group < problem.groups,
              {"the variable on row ", point,
               " is out of order, or has an invalid row, bounds or group"});
      last = point;
    }
  }

  /// Makes solution() current.
  const DualSolution& publish() {
    split_ = {};
    if (merged_) split_ = merged_->split(solution_);
    return solution();
  }

  /// Brings the solution's figures up to date, and returns the size of the tolerance's unit.
  double summarise(const DualProblem& problem, const ToleranceUnit& unit,
                   const detail::Budget& budget) {
    detail::summarise(problem, solution_);
    require(!detail::is_nan(solution_.report.objective),
            {"the kernel gives a value that is not a number"});
    solution_.report.status = budget.status();
    solution_.report.iterations = budget.used();
    const double size = unit.measure ? unit.measure(publish()) : unit.size;
    solution_.target = tolerance() * size;
    return size;
  }

  /// Makes passes, each to a lower violation, until the target is met with an accurate gradient.
  void optimise(const DualProblem& problem, std::vector<double> start, const ToleranceUnit& unit,
                detail::Budget& budget) {
    solution_.report = {};
    begin(problem, std::move(start), unit);
    double aim = unbounded;
    for (int setbacks = 0;;) {
      const double size = summarise(problem, unit, budget);
      const double gap = solution_.report.violation;
      const double target = solution_.target;
      if (budget.exhausted()) give_up(problem, "in a reasonable number of steps");
      if (budget.status() != Status::Converged) return;
      if (gap <= target) {
        if (detail::representation_error(problem, solution_) > target)
          give_up(problem, "in double precision");
        if (is_accurate(problem)) return;
      }
      if ((gap <= target || gap > aim || gap == 0) && ++setbacks > most_setbacks)
        give_up(problem, "in double precision");
      // A pass is short while a measured unit may still be far off, or the arithmetic is on trial.
      const bool short_pass = (unit.measure && size < 4 * gap) || is_on_trial();
      aim = std::max(0.9 * target, short_pass ? gap / 8 : 0);
      if (raise_precision(problem, aim)) {
        aim = unbounded;
        continue;
      }
      if (size > 0) budget.set_unit(size);
      improve(problem, aim, budget);
    }
  }

  void improve(const DualProblem& problem, double aim, detail::Budget& budget) {
    threads().check_deadline();
    detail::Subproblem all(problem, solution_.values, solution_.gradient);
    const Index before = budget.used();
    decomposition_.run(all, aim, budget);
    if (budget.used() == before && budget.status() != Status::Converged) return;
    for (Index v = 0; v < all.size(); ++v) {
      const auto& [point, linear, lower, upper, group] = problem.variables[v];
      double& value = solution_.values[v];
      // A value within rounding of a bound is at that bound, and not a free variable.
      const double rounding = 1e-14 * std::max(std::abs(value), std::abs(all.step(v)));
      value = all.result(v, value, lower, upper);
      if (value - lower < rounding) value = lower;
      if (upper - value < rounding) value = upper;
    }
    follow(problem, all, aim);
  }

  std::optional<detail::MergedProblem> merged_;  ///< If set, solution_ is of this problem,
  DualSolution split_;                           ///< and this is of the one that was posed.
};

}  // namespace hinge
