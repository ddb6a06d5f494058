#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/tabulate.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/selection/path.hpp"
#include "hinge/selection/plan.hpp"

namespace hinge::detail {

/// Cross-validates points of a grid. A job is one kernel with one fold, or with all the folds where
/// they share a Gram matrix. What is computed never depends on the threads or the processes.
template <Deferred = void>
class Validator {
 public:
  /// The arguments must outlive it.
  Validator(const Learner& learner, const Targets& targets, const Folds& folds,
            const Options& options, Monitor& monitor)
      : learner_(learner),
        targets_(targets),
        folds_(folds),
        options_(options),
        monitor_(monitor),
        tasks_(targets, options) {
    require(!options.warm_start.expansion,
            {"warm_start would show held-out rows to their fold's model; leave it unset"});
    if (learner.features) completes([&] { check_values(*learner.features, monitor.threads()); });
    folds.try_metric();
  }

  const Tasks& tasks() const { return tasks_; }
  Index problems_per_point() const { return folds_.size() * tasks_.size(); }

  /// For each point, a value for every row. The points must be in the order of points_of.
  std::vector<HeldOut> run(std::span<const Parameters> points) const {
    const std::vector<Span> kernels = by_kernel(points);
    std::optional<Plan<>> plan;
    const auto make_plan = [&] {
      monitor_.threads().check_deadline();
      plan.emplace(learner_, points[kernels[0].first], kernels, targets_, tasks_, folds_, options_,
                   monitor_.threads());
    };
    if (options_.scheduler().all_complete(make_plan, monitor_)) return run(points, kernels, *plan);
    return {points.size(), HeldOut{.status = monitor_.status()}};
  }

 private:
  std::vector<HeldOut> run(std::span<const Parameters> points, const std::vector<Span>& kernels,
                           const Plan<>& plan) const {
    const Index per_kernel = folds_.size() / plan.folds_per_job;
    const auto job = [&](Index j) {
      const auto [first, count] = kernels[j / per_kernel];
      return run_job(points.subspan(first, count), j % per_kernel * plan.folds_per_job, plan);
    };
    Jobs jobs{.run = job, .side_by_side = plan.side_by_side};
    for (const auto& [first, count] : kernels) {
      jobs.problems.insert(jobs.problems.end(), per_kernel,
                           count * problems_per_point() / per_kernel);
    }
    std::vector<JobResult> results = options_.scheduler().run(jobs, monitor_);

    std::vector<HeldOut> merged(points.size());
    for (Index j = 0; j < jobs.count(); ++j) {
      const auto [first, count] = kernels[j / per_kernel];
      const std::vector<HeldOut> parts = std::move(results[j].held_out);
      for (Index k = 0; k < std::ssize(parts); ++k) {
        merge(parts[k], j % per_kernel * plan.folds_per_job + k / count, merged[first + k % count]);
      }
    }
    for (HeldOut& whole : merged) {
      if (!whole.failure.empty() || whole.status > Status::IterationLimit) whole.values.clear();
    }
    return merged;
  }

  /// The results of each fold in turn.
  JobResult run_job(std::span<const Parameters> points, Index first_fold,
                    const Plan<>& plan) const {
    const Index count = std::ssize(points);
    JobResult result{.held_out = std::vector<HeldOut>(count * plan.folds_per_job)};
    const Threads threads = monitor_.threads();
    std::shared_ptr<const Gram> gram;
    std::string failure;
    try {
      completes([&] {
        if (monitor_.status() != Status::Converged) return;
        const auto made =
            learner_.gram(points[0], folds_.training_part(first_fold), options_, threads);
        gram = plan.tabulated ? tabulate(*made, threads) : made;
      });
    } catch (const NoSolution& error) {
      failure = error.what();
    }
    if (!gram) {
      for (HeldOut& each : result.held_out) each = {{}, monitor_.status(), failure};
      return result;
    }

    const int width = plan.folds_side_by_side(*gram);
    parallel_for(plan.folds_per_job, width, [&](Index k) {
      if (const Status status = monitor_.status(); status != Status::Converged) {
        std::fill_n(&result.held_out[k * count], count, HeldOut{.status = status});
        return;
      }
      const Targets training = folds_.training_part(first_fold + k);
      std::vector<HeldOut> tested =
          Path(learner_, *gram, training, folds_.rows(first_fold + k), options_, monitor_)
              .follow(points, plan.stretch, static_cast<Index>(plan.spare_bytes / width));
      std::move(tested.begin(), tested.end(), &result.held_out[k * count]);
    });
    return result;
  }

  void merge(const HeldOut& part, Index fold, HeldOut& whole) const {
    whole.status = std::max(whole.status, part.status);
    if (whole.failure.empty() && !part.failure.empty()) {
      whole.failure = join({"with fold ", fold, " held out: ", part.failure});
    }
    if (!whole.failure.empty() || whole.status > Status::IterationLimit) return;
    whole.values.resize(targets_.weights.size());
    for (Index r = 0; r < std::ssize(part.values); ++r) {
      whole.values[folds_.rows(fold)[r]] = part.values[r];
    }
  }

  const Learner& learner_;
  const Targets& targets_;
  const Folds& folds_;
  const Options& options_;
  Monitor& monitor_;
  Tasks tasks_;
};

}  // namespace hinge::detail
