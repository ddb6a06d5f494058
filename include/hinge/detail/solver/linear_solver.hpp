#pragma once

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/detail/solver/coordinate_descent.hpp"
#include "hinge/detail/solver/kernel_solver.hpp"

namespace hinge::detail {

/// The solver for the linear kernel. It keeps w, so the gradient costs one pass over the data.
class LinearSolver final : public DualSolver {
 public:
  using DualSolver::DualSolver;

 private:
  /// The factor of C from one stage to the next. A power of two keeps values on their bounds.
  static constexpr double growth = 8;
  static constexpr double stage_slack = 50;  ///< A stage's target, as a multiple of the last one's.
  static constexpr double modest = 4;  ///< Up to this mean C |x|^2, coordinate descent is quick.
  static constexpr Index many_features = 1000;  ///< More variables may be free than a block holds.

  /// Brings a large problem near its optimum. Coordinate descent does that quickly while C |x|^2 is
  /// modest. Beyond that, variables would crawl to their bounds. But which ones get there hardly
  /// depends on C, so C is raised in stages from a modest value.
  void prepare_start(const DualProblem& problem, std::vector<double>& values, double target,
                     Budget& budget) override {
    const bool is_wide = linear_.dimensions() > many_features;
    if (is_wide ? values.size() <= 64
                : std::ssize(values) <= max_packed || largest_size(values) > 0)
      return;
    make_feasible(problem, values);
    const int stages = is_wide || target == 0 ? 0 : stages_for(problem);
    if (stages == 0)
      return CoordinateDescent(linear_, problem, values).run(target, budget, threads());
    for (double& value : values) value *= std::pow(growth, -stages);
    for (int left = stages; left > 0; --left) {
      if (budget.status() == Status::Converged) {
        const DualProblem stage = with_bounds_scaled(problem, std::pow(growth, -left));
        if (left == stages)
          CoordinateDescent(linear_, stage, values).run(stage_slack * target, budget, threads());
        budget.run([&] { solve_stage(stage, values, stage_slack * target, budget); });
      }
      for (double& value : values) value *= growth;
    }
  }

  int stages_for(const DualProblem& problem) const {
    double stiffness = 0;
    for (const DualVariable& variable : problem.variables) {
      stiffness += (variable.upper - variable.lower) * diagonal(variable.point);
    }
    stiffness /= static_cast<double>(problem.variables.size());
    int stages = 0;
    while (stages < 20 && stiffness > modest * std::pow(growth, stages)) ++stages;
    return stages;
  }

  static DualProblem with_bounds_scaled(DualProblem problem, double factor) {
    for (DualVariable& variable : problem.variables) {
      variable.lower *= factor;
      variable.upper *= factor;
    }
    for (double& sum : problem.sums) sum *= factor;
    return problem;
  }

  void solve_stage(const DualProblem& problem, std::vector<double>& values, double target,
                   Budget& budget) {
    threads().check_deadline();
    std::vector<double> gradient = linear_terms(problem);
    cache_.add_product(points_of(problem), weights_of(problem, values), gradient.data());
    Subproblem all(problem, values, gradient);
    decomposition_.run(all, target, budget);
    for (Index v = 0; v < all.size(); ++v) {
      values[v] = all.result(v, values[v], problem.variables[v].lower, problem.variables[v].upper);
    }
  }

  void begin(const DualProblem& problem, std::vector<double> start,
             const ToleranceUnit& /*unit*/) override {
    solution_.values = std::move(start);
    recompute(problem);
  }

  /// Large values cannot show small steps. If their rounding matters, w takes the steps themselves.
  void follow(const DualProblem& problem, const Subproblem& steps, double aim) override {
    if (double_noise(linear_, weights_of(problem, solution_.values)) < aim / 1000)
      return recompute(problem);
    add_to_w(problem, steps.net_steps());
  }

  void recompute(const DualProblem& problem) {
    solution_.w.assign(linear_.dimensions(), 0);
    solution_.gradient = linear_terms(problem);
    add_to_w(problem, weights_of(problem, solution_.values));
  }

  /// Updates w, and the gradient from it. This is not interrupted, since even a stopped model needs
  /// its w and its bias. Adjacent variables on one point share its product.
  void add_to_w(const DualProblem& problem, const PointWeights& change) {
    if (change.points.empty()) return;
    linear_.add_to(solution_.w.data(), change);
    parallel_chunks(std::ssize(problem.variables), linear_.rows_per_chunk(), threads().count,
                    [&](Index first, Index count) {
                      double product = 0;
                      for (Index v = first, point = -1; v < first + count; ++v) {
                        const DualVariable& variable = problem.variables[v];
                        if (variable.point != point)
                          product = dot(linear_.row(point = variable.point), solution_.w.data());
                        solution_.gradient[v] = variable.linear + product;
                      }
                    });
  }

  const LinearMatrix& linear_ = *matrix().as_linear();
};

/// A kernel matrix, and the solver that suits it.
using MatrixAndSolver = std::pair<std::unique_ptr<KernelMatrix>, MakeSolver>;

/// Only a program whose kernel may be linear compiles this.
template <Deferred = void>
MatrixAndSolver make_linear(const Samples& x, bool centre, Threads threads) {
  return {std::make_unique<LinearMatrix>(x, centre, threads), make_solver<LinearSolver>};
}

}  // namespace hinge::detail
