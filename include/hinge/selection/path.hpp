#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/learners/held_out.hpp"
#include "hinge/selection/learner.hpp"

namespace hinge::detail {

/// One fold, trained and tested at points that share a kernel. A task goes through the points with
/// one solver, which starts each from the last solution, with its gradient and its cached rows.
template <Deferred = void>
class Path {
 public:
  Path(const Learner& learner, const Gram& gram, const Targets& training, Indices held_out,
       const Options& options, Monitor& monitor)
      : learner_(learner),
        gram_(gram),
        classes_(training.classes.count()),
        tasks_(training, options),
        held_out_(held_out),
        multiclass_(options.multiclass),
        monitor_(monitor),
        last_(tasks_.size()) {
    if (learner.calibration)
      calibrator_.emplace(*learner.calibration, training, options, learner.convex);
  }

  /// It holds the machines of `stretch` points at a time.
  std::vector<HeldOut> follow(std::span<const Parameters> points, Index stretch,
                              Index cache_bytes) {
    std::vector<Step> steps(points.size());
    for (Index s = 0; s < std::ssize(steps); ++s) {
      steps[s].continues = s > 0 && points[s].c >= points[s - 1].c;
      try {
        steps[s].fit = learner_.fit(points[s], tasks_);
      } catch (const NoSolution& failure) {
        steps[s].result.failure = failure.what();
      }
    }
    parallel_chunks(std::ssize(steps), stretch, 1, [&](Index first, Index count) {
      train(std::span(steps).subspan(first, count), cache_bytes);
      test(std::span(steps).subspan(first, count));
    });
    std::vector<HeldOut> results;
    results.reserve(steps.size());
    for (Step& step : steps) results.push_back(std::move(step.result));
    return results;
  }

 private:
  struct Step {
    Fit fit;                 ///< Null if the parameters are infeasible.
    bool continues = false;  ///< Whether the step before is a good start.
    std::vector<Machine> machines;
    std::vector<PlattSigmoid> sigmoids;  ///< If the machines are calibrated.
    Index failed_task = 0;
    HeldOut result;
  };

  void train(std::span<Step> steps, Index cache_bytes) {
    for (Step& step : steps) {
      step.machines.resize(tasks_.size());
      step.sigmoids.resize(calibrator_ ? tasks_.size() : 0);
    }
    const Agenda agenda(gram_, tasks_);
    const Indices order = agenda.order();
    for_each_task(gram_, agenda, order, cache_bytes, monitor_, [&](Index k, Solver& solver) {
      const Index t = order[k];
      const Task task = monitor_.status() == Status::Converged ? tasks_[t] : Task();
      const Machine* earlier = &last_[t];
      for (Step& step : steps) {
        if (step.fit) step.machines[t] = fit(step, t, task, solver, earlier);
        earlier = &step.machines[t];
        monitor_.finish_problem();
      }
      last_[t] = *earlier;
    });
  }

  /// Where there is no solution, a machine without support vectors.
  Machine fit(Step& step, Index t, const Task& task, Solver& solver, const Machine* earlier) {
    Machine none;
    none.report.status = monitor_.status();
    if (none.report.status != Status::Converged) return none;
    try {
      const bool warm = step.continues && !earlier->rows.empty();
      Machine machine = fit_task(step.fit, tasks_, t, task, solver, warm ? earlier : nullptr);
      if (calibrator_) step.sigmoids[t] = calibrator_->sigmoid(task, machine, solver, monitor_);
      return machine;
    } catch (const Interrupted&) {
      return untrained(tasks_, t, monitor_.status());
    } catch (const NoSolution& failure) {
      const std::lock_guard lock(failures_);
      if (step.result.failure.empty() || t < step.failed_task) {
        step.result.failure = failure.what();
        step.failed_task = t;
      }
      return none;
    }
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
    for (Index m = 0; classes_ > 2 && m < std::ssize(machines); ++m) {
      // Against the rest, a class that this fold's training part lacks must never win.
      if (machines[m].negative < 0 && machines[m].rows.empty() && machines[m].bias < 0) {
        machines[m].bias = -unbounded;
      }
    }
    for (Step* step : steps) step->result.values.resize(held_out_.size());
    const auto record = [&](Index r, Outputs all) {
      for (Step* step : steps) {
        step->result.values[r] = held_out_value(all, step->sigmoids);
        all.values += tasks_.size() * all.stride;
      }
    };
    if (completes([&] { evaluate_at(gram_, machines, held_out_, monitor_.threads(), record); }))
      return;
    for (Step* step : steps) step->result = {.status = monitor_.status()};
  }

  /// The winner of many classes, or else a value whose sign decides: g, or the calibrated log odds.
  double held_out_value(Outputs g, std::span<const PlattSigmoid> sigmoids) const {
    if (!calibrator_) return classes_ > 2 ? winner(g, classes_, multiclass_) : g[0];
    if (classes_ == 2) return -(sigmoids[0].a * g[0] + sigmoids[0].b);
    return static_cast<double>(most_probable(g, sigmoids, multiclass_, classes_));
  }

  const Learner& learner_;
  const Gram& gram_;
  int classes_;
  Tasks tasks_;
  Indices held_out_;
  Multiclass multiclass_;
  Monitor& monitor_;
  std::vector<Machine> last_;  ///< Each task's, from the stretch before.
  std::optional<Calibrator> calibrator_;
  std::mutex failures_;
};

}  // namespace hinge::detail
