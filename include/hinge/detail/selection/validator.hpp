#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/selection/folds.hpp"
#include "hinge/detail/selection/path.hpp"

namespace hinge::detail {

/// Consecutive points: the first, and how many.
using Span = std::pair<Index, Index>;

/// The points of each kernel, from the middle outwards, so that the likeliest are tried first.
inline std::vector<Span> by_kernel(std::span<const Parameters> points) {
  std::vector<Span> spans;
  for (Index p = 0; p < std::ssize(points); ++p) {
    if (p == 0 || points[p].for_kernel() != points[p - 1].for_kernel()) spans.emplace_back(p, 0);
    ++spans.back().second;
  }
  std::vector<Span> ordered(spans.size());
  const Index middle = (std::ssize(spans) - 1) / 2;
  for (Index k = 0; k < std::ssize(spans); ++k) {
    ordered[k] = spans[k % 2 == 0 ? middle - k / 2 : middle + (k + 1) / 2];
  }
  return ordered;
}

/// The one cross-validation. It scores any number of points of a grid.
template <Deferred = void>
class Validator {
 public:
  /// The arguments must outlive it.
  Validator(const Learner& learner, const Folds& folds, Monitor& monitor)
      : learner_(learner),
        folds_(folds),
        monitor_(monitor),
        tasks_(learner.targets, learner.options) {
    require(!learner.options.warm_start.expansion,
            {"warm_start would show held-out rows to their fold's model; leave it unset"});
    completes([&] { check_values(learner.features.x, monitor.threads()); });
    folds_.try_metric();
  }

  const TrainingTasks& tasks() const { return tasks_; }
  Index problems_per_point() const { return folds_.size() * tasks_.size(); }

  /// For each point, a value for every row. The points must be in the order of points_of.
  std::vector<HeldOut> run(std::span<const Parameters> points) const {
    const std::vector<Span> kernels = by_kernel(points);
    FoldPlan plan;
    const auto make_plan = [&] {
      monitor_.threads().check_deadline();
      const Parameters& typical = points[kernels[0].first];
      const Samples& x = learner_.features.x;
      plan = Planner(learner_.options)
                 .plan_folds({x.rows(), x.stored_values(), tasks_.classes(), tasks_.size(),
                              folds_.size(), std::ssize(kernels), kernels[0].second,
                              is_expensive(typical), folds_share_matrix(typical)});
    };
    if (learner_.options.scheduler().all_complete(make_plan, monitor_))
      return run(points, kernels, plan);
    return {points.size(), HeldOut{.status = monitor_.status()}};
  }

 private:
  bool is_expensive(const Parameters& point) const {
    try {
      return learner_.prepare(point, learner_.targets.weights, monitor_.threads())
          .matrix->is_expensive();
    } catch (const NoSolution&) {
      return false;
    }
  }

  /// Whether neither gamma nor the scaling depends on the fold.
  bool folds_share_matrix(const Parameters& point) const {
    if (learner_.kernel.with(point).traits.lacks_gamma) return false;
    for (Index fold = 0; learner_.options.scaling != Scale::None && fold < folds_.size(); ++fold) {
      if (!learner_.scaled(folds_.training_part(fold).weights, monitor_.threads())
               .scaling.is_identity())
        return false;
    }
    return true;
  }

  std::vector<HeldOut> run(std::span<const Parameters> points, const std::vector<Span>& kernels,
                           const FoldPlan& plan) const {
    const Index per_kernel = folds_.size() / plan.folds_per_job;
    const auto job = [&](Index j) {
      const auto [first, count] = kernels[j / per_kernel];
      return run_job(points.subspan(first, count), j % per_kernel * plan.folds_per_job, plan);
    };
    Jobs jobs{.run = job, .side_by_side = plan.jobs_at_once};
    for (const auto& [first, count] : kernels) {
      jobs.problems.insert(jobs.problems.end(), per_kernel,
                           count * problems_per_point() / per_kernel);
    }
    std::vector<JobResult> results = learner_.options.scheduler().run(jobs, monitor_);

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
                    const FoldPlan& plan) const {
    const Index count = std::ssize(points);
    JobResult result{.held_out = std::vector<HeldOut>(count * plan.folds_per_job)};
    const Threads threads = monitor_.threads();
    std::optional<TrainingData> data;
    std::string failure;
    try {
      completes([&] {
        if (monitor_.status() != Status::Converged) return;
        TrainingData made =
            learner_.prepare(points[0], folds_.training_part(first_fold).weights, threads);
        if (plan.tabulated) made.matrix = tabulate(*made.matrix, threads);
        data = std::move(made);
      });
    } catch (const NoSolution& error) {
      failure = error.what();
    }
    if (!data) {
      for (HeldOut& each : result.held_out) each = {{}, monitor_.status(), failure};
      return result;
    }

    parallel_for(plan.folds_per_job, plan.folds_at_once, [&](Index k) {
      if (const Status status = monitor_.status(); status != Status::Converged) {
        std::fill_n(&result.held_out[k * count], count, HeldOut{.status = status});
        return;
      }
      const Targets training = folds_.training_part(first_fold + k);
      std::vector<HeldOut> tested =
          Path(learner_, *data, training, folds_.rows(first_fold + k), monitor_)
              .follow(points, plan);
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
    whole.values.resize(learner_.features.x.rows());
    for (Index r = 0; r < std::ssize(part.values); ++r) {
      whole.values[folds_.rows(fold)[r]] = part.values[r];
    }
  }

  const Learner& learner_;
  const Folds& folds_;
  Monitor& monitor_;
  TrainingTasks tasks_;
};

/// Cross-validates the learner with its own parameters.
template <Deferred Later = void>
HeldOut held_out_values(const Learner& learner, const Folds& folds) {
  Monitor monitor(learner.options.solver(), learner.start);
  const Validator<Later> validator(learner, folds, monitor);
  monitor.expect(validator.problems_per_point());
  const Parameters own;
  return std::move(validator.run({&own, 1})[0]);
}

}  // namespace hinge::detail
