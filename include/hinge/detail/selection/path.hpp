#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/learners/trainer.hpp"

namespace hinge::detail {

/// Trains and tests one fold at several points of a grid that share a kernel. Each task goes
/// through the points with one solver, which keeps the last solution, its gradient and the cache.
template <Deferred = void>
class Path {
 public:
  Path(const Learner& learner, const TrainingData& data, const Targets& training, Indices held_out,
       Monitor& monitor)
      : learner_(learner),
        data_(data),
        calibrates_(learner.calibration && learner.calibration->rule == DecisionRule::MostProbable),
        failures_persist_(learner.formulation.recipe.method == Method::NuSvm &&
                          data.kernel.traits.semidefinite),
        tasks_(training, learner.options),
        trainer_(learner, data, training, tasks_, calibrates_, monitor),
        held_out_(held_out),
        monitor_(monitor),
        last_(tasks_.size()) {}

  std::vector<HeldOut> follow(std::span<const Parameters> points, const FoldPlan& plan) {
    std::vector<Step> steps(points.size());
    for (Index s = 0; s < std::ssize(steps); ++s) {
      steps[s].continues = s > 0 && points[s].c >= points[s - 1].c;
      try {
        const ErasedFormulation formulation = learner_.formulation.with(points[s]);
        formulation.check(tasks_);
        steps[s].formulation = formulation;
      } catch (const NoSolution& failure) {
        steps[s].result.failure = failure.what();
      }
    }
    parallel_chunks(std::ssize(steps), plan.points_held, 1, [&](Index first, Index count) {
      train(std::span(steps).subspan(first, count), plan.cache_bytes);
      test(std::span(steps).subspan(first, count));
    });
    std::vector<HeldOut> results;
    results.reserve(steps.size());
    for (Step& step : steps) results.push_back(std::move(step.result));
    return results;
  }

 private:
  struct Step {
    std::optional<ErasedFormulation> formulation;  ///< None if the parameters are infeasible.
    bool continues = false;                        ///< Whether the step before is a good start.
    std::vector<Machine> machines;
    std::vector<PlattSigmoid> sigmoids;
    Index failed_task = 0;
    HeldOut result;
  };

  void train(std::span<Step> steps, Index cache_bytes) {
    for (Step& step : steps) {
      step.machines.resize(tasks_.size());
      step.sigmoids.resize(tasks_.size());
    }
    const auto follow_task = [&](Index, const TrainingTask& task, DualSolver& solver) {
      const Machine* earlier = &last_[task.index];
      std::string failure;
      for (Step& step : steps) {
        const bool is_warm = step.continues && !earlier->rows.empty();
        if (step.formulation && (failure.empty() || !failures_persist_))
          failure = fit(step, task, solver, is_warm ? earlier : nullptr);
        if (step.formulation && !failure.empty()) record_failure(step, task.index, failure);
        earlier = &step.machines[task.index];
        monitor_.finish_problem();
      }
      last_[task.index] = *earlier;
    };
    trainer_.for_each_task(trainer_.order().order(), cache_bytes, follow_task);
  }

  /// A point with no solution does not end the search, so this returns the reason, if there is one.
  std::string fit(Step& step, const TrainingTask& task, DualSolver& solver,
                  const Machine* earlier) const try {
    const Index t = task.index;
    step.machines[t] = trainer_.fit(*step.formulation, task, solver, earlier, step.sigmoids[t]);
    return {};
  } catch (const NoSolution& failure) {
    return failure.what();
  }

  /// The earliest task's reason is kept.
  void record_failure(Step& step, Index task, const std::string& failure) {
    const std::lock_guard lock(failures_);
    if (!step.result.failure.empty() && step.failed_task < task) return;
    step.result.failure = failure;
    step.failed_task = task;
  }

  /// Steps are tested together, to share kernel values, while their sums fit the CPU's cache.
  void test(std::span<Step> steps) const {
    std::vector<Machine> machines;
    std::vector<Step*> tested;
    for (Step& step : steps) {
      HeldOut& result = step.result;
      for (const Machine& machine : step.machines) {
        result.status = std::max(result.status, machine.report.status);
      }
      if (result.failure.empty() && result.status <= Status::IterationLimit) {
        tested.push_back(&step);
        for (Machine& machine : step.machines) machines.push_back(std::move(machine));
      }
      step.machines = std::vector<Machine>();
      if (machines.size() >= 512 || &step == &steps.back()) {
        predict(std::exchange(machines, {}), std::exchange(tested, {}));
      }
    }
  }

  void predict(std::vector<Machine> machines, const std::vector<Step*>& steps) const {
    if (machines.empty()) return;
    for (Index m = 0; tasks_.classes() > 2 && m < std::ssize(machines); ++m) {
      // Against the rest, a class that this fold's training part lacks must never win.
      if (machines[m].negative < 0 && machines[m].rows.empty() && machines[m].bias < 0) {
        machines[m].bias = -unbounded;
      }
    }
    for (Step* step : steps) step->result.values.resize(held_out_.size());
    const auto record = [&](Index r, DecisionValues all) {
      for (Step* step : steps) {
        step->result.values[r] = held_out_value(all, step->sigmoids);
        all.values += tasks_.size() * all.stride;
      }
    };
    if (completes([&] { evaluate(machines, record); })) return;
    for (Step* step : steps) step->result = {.status = monitor_.status()};
  }

  /// The held-out rows are rows of the kernel matrix, so a fold needs no model of its own.
  void evaluate(const MachineTable& machines, DecisionSink sink) const {
    const std::vector<Index> support = support_rows(machines);
    const Evaluator evaluator(machines, *data_.matrix, support, support, false, monitor_.threads());
    parallel_chunks(std::ssize(held_out_), evaluator.batch_size(), monitor_.threads(),
                    [&](Index first, Index count) {
                      std::vector<Row> rows(count);
                      for (Index r = 0; r < count; ++r) rows[r] = data_.x.row(held_out_[first + r]);
                      evaluator.evaluate({held_out_.subspan(first, count), rows}, first, sink);
                    });
  }

  /// The winner of many classes, or else a value whose sign decides: g, or the calibrated log odds.
  double held_out_value(DecisionValues g, std::span<const PlattSigmoid> sigmoids) const {
    const auto classes = static_cast<int>(tasks_.classes());
    if (!calibrates_) return classes > 2 ? winner(g, classes, learner_.options.multiclass) : g[0];
    if (classes == 2) return -(sigmoids[0].a * g[0] + sigmoids[0].b);
    return static_cast<double>(most_probable(g, sigmoids, learner_.options.multiclass, classes));
  }

  const Learner& learner_;
  const TrainingData& data_;
  bool calibrates_;
  bool failures_persist_;  ///< Classes with no margin at one nu have none at a lower one.
  TrainingTasks tasks_;
  Trainer trainer_;
  Indices held_out_;
  Monitor& monitor_;
  std::vector<Machine> last_;  ///< Each task's latest machine.
  std::mutex failures_;
};

}  // namespace hinge::detail
