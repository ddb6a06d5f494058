#pragma once

#include <algorithm>
#include <mutex>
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
  Path(const Gram& gram, const Targets& training, Indices held_out, const Options& options,
       Monitor& monitor)
      : gram_(gram),
        classes_(training.classes.count()),
        tasks_(training, options),
        held_out_(held_out),
        multiclass_(options.multiclass),
        monitor_(monitor),
        last_(tasks_.size()) {}

  /// It holds the machines of `stretch` points at a time.
  std::vector<HeldOut> follow(const Learner& learner, std::span<const Parameters> points,
                              Index stretch, Index cache_bytes) {
    std::vector<Step> steps(points.size());
    for (Index s = 0; s < std::ssize(steps); ++s) {
      steps[s].continues = s > 0 && points[s].c >= points[s - 1].c;
      try {
        steps[s].fit = learner.fit(points[s], tasks_);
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
    Index failed_task = 0;
    HeldOut result;
  };

  void train(std::span<Step> steps, Index cache_bytes) {
    for (Step& step : steps) step.machines.resize(tasks_.size());
    const Agenda agenda(gram_, tasks_);
    const Indices order = agenda.order();
    for_each_task(gram_, agenda, order, cache_bytes, monitor_, [&](Index k, Solver& solver) {
      const Index t = order[k];
      const Task task = tasks_[t];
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
      return fit_task(step.fit, tasks_, t, task, solver, warm ? earlier : nullptr);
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
    std::vector<HeldOut*> results;
    for (Step& step : steps) {
      HeldOut& result = step.result;
      for (const Machine& machine : step.machines) {
        result.status = std::max(result.status, machine.report.status);
      }
      if (result.failure.empty() && result.status <= Status::IterationLimit) {
        results.push_back(&result);
        for (Machine& machine : step.machines) machines.push_back(std::move(machine));
      }
      step.machines = std::vector<Machine>();
      if (machines.size() >= 512 || &step == &steps.back()) {
        predict(std::exchange(machines, {}), std::exchange(results, {}));
      }
    }
  }

  void predict(std::vector<Machine> machines, const std::vector<HeldOut*>& results) const {
    if (machines.empty()) return;
    for (Index m = 0; classes_ > 2 && m < std::ssize(machines); ++m) {
      // Against the rest, a class that this fold's training part lacks must never win.
      if (machines[m].negative < 0 && machines[m].rows.empty() && machines[m].bias < 0) {
        machines[m].bias = -unbounded;
      }
    }
    for (HeldOut* result : results) result->values.resize(held_out_.size());
    evaluate_at(gram_, machines, held_out_, monitor_.options().threads, [&](Index r, Outputs all) {
      for (HeldOut* result : results) {
        result->values[r] = classes_ > 2 ? winner(all, classes_, multiclass_) : all[0];
        all.values += tasks_.size() * all.stride;
      }
    });
  }

  const Gram& gram_;
  int classes_;
  Tasks tasks_;
  Indices held_out_;
  Multiclass multiclass_;
  Monitor& monitor_;
  std::vector<Machine> last_;  ///< Each task's, from the stretch before.
  std::mutex failures_;
};

}  // namespace hinge::detail
