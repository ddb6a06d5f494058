#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/data/folds.hpp"
#include "hinge/learners/platt.hpp"
#include "hinge/learners/soft_margin.hpp"
#include "hinge/learners/train.hpp"
#include "hinge/models/calibrated.hpp"

namespace hinge {

/// The stratified folds whose held-out decision values the sigmoids are fitted to.
struct Calibration {
  int folds = 5;
  std::uint64_t seed = 0;
};

namespace detail {

/// The task with one fold's weights at 0. A side that would be left empty keeps its rows.
inline Task without_fold(Task task, const std::vector<int>& fold_of, int fold) {
  std::array<bool, 2> survives{};
  for (Index k = 0; k < task.size(); ++k) survives[task.y[k] > 0 ? 1 : 0] |= fold_of[k] != fold;
  for (Index k = 0; k < task.size(); ++k) {
    if (fold_of[k] != fold || !survives[task.y[k] > 0 ? 1 : 0]) continue;
    task.total_weight -= std::exchange(task.weights[k], 0);
  }
  return task;
}

/// Each row's decision value from a machine trained without its fold. Every classifier is the C-SVM
/// at its machine's `c`, and that, unlike nu, is feasible on any fold. Held-out rows stay in the
/// problem with a bound of 0, so the solver keeps its cache and its gradient, which is K b - y.
/// A fold that stops short says so in the whole machine's status.
inline std::vector<double> held_out_values(const Task& task, const std::vector<int>& fold_of,
                                           Machine& whole, bool warm, Solver& solver) {
  std::vector<double> values(task.size());
  for (const int fold : sorted_distinct(fold_of)) {
    solver.threads().check_deadline();
    const Machine part =
        SoftMargin{whole.c}.fit(without_fold(task, fold_of, fold), solver, warm ? &whole : nullptr);
    if (part.report.status != Status::Converged) whole.report.status = part.report.status;
    const Solution& solution = solver.solution();
    for (Index k = 0; k < task.size(); ++k) {
      if (fold_of[k] == fold) values[k] = solution.gradient[k] + task.y[k] - solution.level[0];
    }
  }
  return values;
}

/// Fits the sigmoid of each machine of one model.
class Calibrator {
 public:
  /// Folds start from the whole machine only if they will reach the one optimum, which then holds
  /// no trace of the held-out rows: not under a limit on iterations, nor if the problem is not
  /// `convex`. The targets must outlive it.
  Calibrator(const Calibration& calibration, const Targets& targets, const Options& options,
             bool convex)
      : weights_(targets.weights),
        fold_of_(
            assign_folds(weights_, targets.classes.of_row, calibration.folds, calibration.seed)),
        warm_(convex && !options.max_iterations) {}

  /// `solver` has just trained the machine on the task.
  PlattSigmoid sigmoid(const Task& task, Machine& machine, Solver& solver, Monitor& monitor) const {
    PlattSigmoid fitted;
    const bool done = monitor.status() == Status::Converged &&
                      completes([&] { fitted = fit(task, machine, solver); });
    if (!done) machine.report.status = monitor.status();
    return fitted;
  }

 private:
  PlattSigmoid fit(const Task& task, Machine& machine, Solver& solver) const {
    // In cross-validation a fold can lack a class. The machine's bias then names the other.
    if (std::adjacent_find(task.y.begin(), task.y.end(), std::not_equal_to()) == task.y.end()) {
      return {-1000, 0};
    }
    const std::vector<double> values =
        held_out_values(task, gather(fold_of_, task.rows), machine, warm_, solver);
    // Without the class weights, so that the probabilities are those of the data.
    return PlattFit(values, task.y, gather(weights_, task.rows), solver.threads()).sigmoid();
  }

  const std::vector<double>& weights_;
  std::vector<int> fold_of_;
  bool warm_;
};

inline DecisionRule rule_for(const Options& options) {
  return options.class_weights.empty() ? DecisionRule::MostProbable : DecisionRule::Vote;
}

/// A user's kernel is taken to be positive semidefinite.
template <Copyable K>
bool is_convex(const K& kernel) {
  if constexpr (Builtin<K>) return BuiltinKernel(kernel).type != KernelType::Sigmoid;
  return true;
}

struct CalibratedMachines {
  std::vector<Machine> machines;
  std::vector<PlattSigmoid> sigmoids;
};

template <Deferred = void>
CalibratedMachines fit_calibrated(const Fit& fit, const Gram& gram, const Calibrator& calibrator,
                                  const Targets& targets, const Tasks& tasks,
                                  const Options& options, Monitor& monitor) {
  const auto earlier = earlier_machines(options.warm_start, tasks, targets.classes);
  const auto train = [&](Index t, Solver& solver) {
    const Task task = tasks[t];
    Machine whole = fit_task(fit, tasks, t, task, solver, earlier[t]);
    const PlattSigmoid sigmoid = calibrator.sigmoid(task, whole, solver, monitor);
    return Fitted{std::move(whole), sigmoid};
  };
  CalibratedMachines all;
  for (Fitted& fitted : train_tasks(gram, tasks, options.scheduler(), monitor, train)) {
    all.machines.push_back(std::move(fitted.machine));
    all.sigmoids.push_back(fitted.sigmoid);
  }
  return all;
}

}  // namespace detail

/// Trains a classifier as `train` does, and fits each machine's sigmoid by Platt's method.
template <ClassifierFormulation F, class K, class X, class Y>
auto train_calibrated(const F& formulation, const K& kernel, const X& x, const Y& y,
                      const Options& options = {}, const Calibration& calibration = {}) {
  if constexpr (detail::explain_kernel<K, X>() && detail::explain_labels<Y>()) {
    using Labels = detail::LabelsOf<Y>;
    using Expansion = detail::ExpansionFor<K, X>;
    return options.scheduler().together([&] {
      detail::Monitor monitor(options.solver());
      detail::Labelled<Y> labelled(y, detail::count_samples(x), options);
      const detail::Targets& targets = labelled.targets;
      const detail::Tasks tasks(targets, options);
      formulation.check(tasks);
      detail::require_same_data(x, targets, options);
      const detail::Calibrator calibrator(calibration, targets, options, detail::is_convex(kernel));
      const auto model = [&](auto expansion, std::vector<PlattSigmoid> sigmoids) {
        return CalibratedClassifier<Labels, Expansion>(
            {std::move(expansion), detail::recipe_of(formulation, options),
             std::move(labelled.labels)},
            std::move(sigmoids), detail::rule_for(options));
      };
      const auto space = detail::space_in_time(
          [&] { return detail::make_space(kernel, x, targets, options, monitor.threads()); },
          options, monitor);
      if (!space) {
        return model(detail::without_support(detail::untrained(tasks, monitor.status()), kernel, x),
                     std::vector<PlattSigmoid>(tasks.size()));
      }
      auto [machines, sigmoids] = detail::fit_calibrated(
          detail::fit_of(formulation), space->gram(), calibrator, targets, tasks, options, monitor);
      return model(std::move(*space).expand(std::move(machines)), std::move(sigmoids));
    });
  }
}

}  // namespace hinge
