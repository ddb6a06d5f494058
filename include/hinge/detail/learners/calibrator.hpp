#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/data/statistics.hpp"
#include "hinge/detail/learners/erased_formulation.hpp"
#include "hinge/models/probabilities.hpp"

// Platt's method, which turns a machine's decision values into probabilities.
namespace hinge::detail {

/// Platt's fit of a sigmoid to decision values g and labels y = +1 or -1: the least cross-entropy
/// against targets that Laplace's rule pulls in from 0 and 1. It works on standardised values, so
/// that their size does not matter.
class PlattFit {
 public:
  PlattFit(std::span<const double> g, std::span<const double> y, std::span<const double> weights,
           Threads threads = 1)
      : g_(g), y_(y), weights_(weights), threads_(threads) {
    std::array<double, 2> rows{};
    for (std::size_t k = 0; k < g.size(); ++k) {
      values_.add(g[k], weights[k]);
      totals_[side(k)] += weights[k];
      ++rows[side(k)];
    }
    // Weights below 1 set proportions; they do not make the rows less evidence than they are.
    const double positives = std::max(totals_[1], rows[1]);
    const double negatives = std::max(totals_[0], rows[0]);
    targets_ = {1 / (negatives + 2), (positives + 1) / (positives + 2)};
    unit_ = std::max(values_.deviation(), 1e-9);
    least_slope_ = 2 / (rows[0] + rows[1]) * std::min(unit_, 1.0);
  }

  /// In a tiny set, holding rows out biases each fold's machine against them, and the best slope
  /// can have the wrong sign. So the slope has a floor, which is lower with more rows.
  PlattSigmoid sigmoid() const {
    const double odds = (totals_[0] * (1 - targets_[0]) + totals_[1] * (1 - targets_[1])) /
                        (totals_[0] * targets_[0] + totals_[1] * targets_[1]);
    PlattSigmoid best = minimise({0, std::log(odds)}, true);
    if (best.a > -least_slope_) best = minimise({-least_slope_, std::log(odds)}, false);
    return {best.a / unit_, best.b - best.a / unit_ * values_.mean()};
  }

 private:
  /// The mean loss, and its first and second derivatives in a and b.
  struct Local {
    double loss = 0;
    double a = 0;
    double b = 0;
    double aa = 1e-12;
    double ab = 0;
    double bb = 1e-12;
  };

  int side(std::size_t k) const { return y_[k] > 0 ? 1 : 0; }

  Local expand(const PlattSigmoid& at) const {
    threads_.check_deadline();
    Local sum;
    const double mean = values_.mean();
    for (std::size_t k = 0; k < g_.size(); ++k) {
      const double weight = weights_[k] / values_.weight();
      const double target = targets_[side(k)];
      const double u = (g_[k] - mean) / unit_;
      const double z = at.a * u + at.b;
      const double small = std::exp(-std::abs(z));
      const double p = (z > 0 ? small : 1) / (1 + small);
      const double curvature = weight * small / (1 + small) / (1 + small);
      sum.loss += weight * (std::log1p(small) + (z > 0 ? target : target - 1) * z);
      sum.a += weight * (target - p) * u;
      sum.b += weight * (target - p);
      sum.aa += curvature * u * u;
      sum.ab += curvature * u;
      sum.bb += curvature;
    }
    return sum;
  }

  /// Newton's method, halving any step that does not lower the loss.
  PlattSigmoid minimise(PlattSigmoid at, bool free_slope) const {
    Local here = expand(at);
    double length = 1;
    for (int trial = 0; trial < 200; ++trial) {
      const double determinant = here.aa * here.bb - here.ab * here.ab;
      const double da = free_slope ? (here.ab * here.b - here.bb * here.a) / determinant : 0;
      const double db = -(here.b + here.ab * da) / here.bb;
      const double gain = -length * (here.a * da + here.b * db);
      if (!(gain > 1e-14 * here.loss)) break;
      const PlattSigmoid next{at.a + length * da, at.b + length * db};
      const Local there = expand(next);
      if (there.loss <= here.loss - 1e-4 * gain) {
        at = next;
        here = there;
        length = 1;
      } else {
        length /= 2;
      }
    }
    return at;
  }

  std::span<const double> g_;
  std::span<const double> y_;
  std::span<const double> weights_;
  Threads threads_;
  Moments values_;
  std::array<double, 2> totals_{};  ///< Of the negative side's weights, and the positive's.
  std::array<double, 2> targets_{};
  double unit_ = 1;
  double least_slope_ = 0;
};

/// Fits the sigmoid of each machine of one model, to decision values that are held out by folds.
class Calibrator {
 public:
  /// The targets must outlive it. With `warm`, each fold starts from the whole machine.
  Calibrator(const Calibration& calibration, const Targets& targets, bool warm)
      : weights_(targets.weights),
        fold_of_(
            assign_folds(weights_, targets.classes.of_row, calibration.folds, calibration.seed)),
        warm_(warm) {}

  /// `solver` has just trained the machine. If a fold stops short, the machine's status says so.
  PlattSigmoid operator()(const ErasedFormulation& formulation, const TrainingTask& task,
                          Machine& machine, DualSolver& solver) const {
    // In cross-validation a fold can lack a class. The machine's bias then names the other.
    if (std::ranges::adjacent_find(task.y, std::not_equal_to()) == task.y.end()) return {-1000, 0};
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

using Calibrate = std::function<PlattSigmoid(const ErasedFormulation&, const TrainingTask&,
                                             Machine&, DualSolver&)>;

template <Deferred = void>
Calibrate make_calibrator(const Calibration& calibration, const Targets& targets, bool warm) {
  return Calibrator(calibration, targets, warm);
}

}  // namespace hinge::detail
