#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "hinge/detail/learners/learner.hpp"
#include "hinge/detail/learners/platt.hpp"

namespace hinge::detail {

/// Fits the sigmoid of each machine of one model, to decision values that are held out by folds.
class Calibrator {
 public:
  /// The arguments must outlive it.
  Calibrator(const Learner& learner, const Targets& targets)
      : weights_(targets.weights),
        fold_of_(assign_folds(weights_, targets.classes.of_row, learner.calibration->folds,
                              learner.calibration->seed)),
        // A fold may start from the whole machine only if it will reach the one optimum, which
        // holds no trace of the held-out rows.
        warm_(learner.kernel.traits.semidefinite && !learner.options.max_iterations) {}

  /// `solver` has just trained the machine. If a fold stops short, the machine's status says so.
  PlattSigmoid sigmoid(const ErasedFormulation& formulation, const TrainingTask& task,
                       Machine& machine, DualSolver& solver) const {
    // In cross-validation a fold can lack a class. The machine's bias then names the other.
    if (std::adjacent_find(task.y.begin(), task.y.end(), std::not_equal_to()) == task.y.end())
      return {-1000, 0};
    const std::vector<int> fold_of = gather(fold_of_, task.rows);
    std::vector<double> values(task.size());
    for (const int fold : sorted_distinct(fold_of)) {
      solver.threads().check_deadline();
      const TrainingTask part = without_fold(task, fold_of, fold);
      const auto [status, g] = formulation.recipe.method == Method::Custom
                                   ? refit(formulation, part, solver)
                                   : refit_as_soft_margin(machine, part, solver);
      if (status != Status::Converged) machine.report.status = status;
      for (Index k = 0; k < task.size(); ++k) values[k] = fold_of[k] == fold ? g[k] : values[k];
    }
    // The class weights are left out, so that the probabilities are those of the data.
    return PlattFit(values, task.y, gather(weights_, task.rows), solver.threads()).sigmoid();
  }

 private:
  /// How a fold's training ended, and its decision value at each row of the task.
  using Refit = std::pair<Status, std::vector<double>>;

  /// The task with one fold's weights at 0. A side that would be left empty keeps its rows.
  static TrainingTask without_fold(TrainingTask task, const std::vector<int>& fold_of, int fold) {
    std::array<bool, 2> survives{};
    for (Index k = 0; k < task.size(); ++k) survives[task.y[k] > 0 ? 1 : 0] |= fold_of[k] != fold;
    for (Index k = 0; k < task.size(); ++k) {
      if (fold_of[k] != fold || !survives[task.y[k] > 0 ? 1 : 0]) continue;
      task.total_weight -= std::exchange(task.weights[k], 0);
    }
    return task;
  }

  /// Every built-in classifier is the C-SVM at its machine's `c`, and that, unlike nu, is feasible
  /// on any fold. Held-out rows stay in the problem with a bound of 0, so the solver keeps its
  /// cache, and its gradient K b - y gives their values.
  Refit refit_as_soft_margin(const Machine& whole, const TrainingTask& part,
                             DualSolver& solver) const {
    const Status status =
        SoftMargin{whole.c}.fit(part, solver, warm_ ? &whole : nullptr).report.status;
    std::vector<double> g = solver.solution().gradient;
    for (Index k = 0; k < part.size(); ++k) g[k] = g[k] + part.y[k] - solver.solution().level[0];
    return {status, std::move(g)};
  }

  static Refit refit(const ErasedFormulation& formulation, const TrainingTask& part,
                     DualSolver& solver) {
    std::vector<Index> kept = all_indices(part.size());
    std::erase_if(kept, [&](Index k) { return part.weights[k] == 0; });
    const Machine machine =
        formulation.fit({part.index, gather(part.rows, kept), gather(part.y, kept),
                         gather(part.weights, kept), part.total_weight},
                        solver, nullptr);
    std::vector<double> g(part.size(), machine.bias);
    solver.matrix().multiply(part.rows, {machine.rows, machine.coefficients}, g.data(),
                             once_in_double(solver.threads()));
    return {machine.report.status, std::move(g)};
  }

  const std::vector<double>& weights_;
  std::vector<int> fold_of_;
  bool warm_;
};

}  // namespace hinge::detail
