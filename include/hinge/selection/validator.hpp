#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/tabulate.hpp"
#include "hinge/selection/path.hpp"
#include "hinge/selection/validation.hpp"

namespace hinge::detail {

/// Cross-validates points of a grid. A job is one kernel with one fold, or with all the folds where
/// they share a Gram matrix. What is computed never depends on the threads or the processes.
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
        tasks_(targets, options),
        budget_(static_cast<double>(monitor.options().cache_bytes())) {
    require(!options.warm_start.expansion,
            {"warm_start would show held-out rows to their fold's model; leave it unset"});
    if (learner.features) check_values(*learner.features, options.threads);
    folds.try_metric();
  }

  const Tasks& tasks() const { return tasks_; }
  Index problems_per_point() const { return folds_.size() * tasks_.size(); }

  /// For each point, a value for every row. The points must be in the order of points_of.
  std::vector<HeldOut> run(std::span<const Parameters> points) const {
    const std::vector<Span> kernels = by_kernel(points);
    const Plan plan = plan_for(points, kernels);
    const Index per_kernel = folds_.size() / plan.folds_per_job;
    const auto job = [&](Index j) {
      const auto [first, count] = kernels[j / per_kernel];
      return run_job(points.subspan(first, count), j % per_kernel * plan.folds_per_job, plan);
    };
    const Jobs jobs{std::ssize(kernels) * per_kernel, std::ssize(points) * problems_per_point(),
                    plan.side_by_side, job};
    std::vector<JobResult> results = options_.scheduler().run(jobs, monitor_);

    std::vector<HeldOut> merged(points.size());
    for (Index j = 0; j < jobs.count; ++j) {
      const auto [first, count] = kernels[j / per_kernel];
      const std::vector<HeldOut> parts = std::move(results[j].held_out);
      for (Index k = 0; k < std::ssize(parts); ++k)
        merge(parts[k], j % per_kernel * plan.folds_per_job + k / count, merged[first + k % count]);
    }
    for (HeldOut& whole : merged) {
      if (!whole.failure.empty() || whole.status > Status::IterationLimit) whole.values.clear();
    }
    return merged;
  }

 private:
  using Span = std::pair<Index, Index>;  // the first point, and how many

  struct Plan {
    bool tabulated = false;   ///< Whether a job computes its whole Gram matrix at the start.
    Index folds_per_job = 1;  ///< One, or all.
    Index stretch = 1;        ///< How many points' machines a fold holds at once.
    int side_by_side = 1;
    double spare_bytes = 0;  ///< Of each job's share of the budget, for caches.
  };

  /// From the middle outwards, so that a search that runs out of time has tried the likeliest.
  static std::vector<Span> by_kernel(std::span<const Parameters> points) {
    std::vector<Span> spans;
    for (Index p = 0; p < std::ssize(points); ++p) {
      if (p == 0 || !same_kernel(points[p], points[p - 1])) spans.emplace_back(p, 0);
      ++spans.back().second;
    }
    std::vector<Span> ordered;
    const Index middle = (std::ssize(spans) - 1) / 2;
    for (Index k = 0; k < std::ssize(spans); ++k)
      ordered.push_back(spans[k % 2 == 0 ? middle - k / 2 : middle + (k + 1) / 2]);
    return ordered;
  }

  /// Whether neither gamma nor the scaling depends on the fold.
  bool folds_share_gram(const Parameters& point) const {
    if (learner_.chooses_gamma() && !point.gamma) return false;
    if (options_.scaling == Scale::None || !learner_.features) return true;
    for (Index fold = 0; fold < folds_.size(); ++fold) {
      const Targets training = folds_.training_part(fold);
      if (!fit_scaling(options_.scaling, *learner_.features, training.weights).is_identity())
        return false;
    }
    return true;
  }

  /// Whether kernel values cost more to compute than to fetch.
  bool is_dear(const Parameters& point) const {
    try {
      const auto gram = learner_.gram(point, targets_, options_);
      return gram->as_linear() == nullptr && gram->cost(Precision::Single) > dear_cost;
    } catch (const NoSolution&) {
      return false;
    }
  }

  Plan plan_for(std::span<const Parameters> points, const std::vector<Span>& kernels) const {
    const Parameters& typical = points[kernels[0].first];
    const bool dear = is_dear(typical);
    const bool shared = folds_share_gram(typical);
    const auto rows = static_cast<double>(targets_.weights.size());
    const double table = sizeof(double) * rows * rows;
    // A row is in at most one machine for each class, and is listed again for prediction.
    const double model = 32 * rows * std::max(1, targets_.classes.count());

    Plan plan;
    plan.tabulated = dear && (shared || tasks_.size() > 1) && table <= 0.75 * budget_;
    plan.stretch = static_cast<Index>(std::clamp(budget_ / 4 / model, 1.0, 64.0));
    const int processes = options_.scheduler().processes();
    const bool enough_kernels = processes == 1 || std::ssize(kernels) >= 2 * processes;
    if (shared && enough_kernels && (plan.tabulated || kernels.size() == 1))
      plan.folds_per_job = folds_.size();

    const double held = model * static_cast<double>(std::min(plan.stretch, kernels[0].second));
    const double data =
        16 * static_cast<double>(learner_.features.value_or(Samples()).stored_values());
    // Without a table, dear rows want the whole cache.
    const double kernel_values = plan.tabulated ? table : dear ? table / 2 : 0;
    const Index jobs = std::ssize(kernels) * folds_.size() / plan.folds_per_job;
    plan.side_by_side = side_by_side(jobs / processes, held + data + kernel_values, budget_);
    plan.spare_bytes = budget_ / plan.side_by_side - (plan.tabulated ? table : 0);
    return plan;
  }

  /// Pieces of work take a thread each if they fit in memory together, unless they are so few and
  /// large that taking turns with all the threads is quicker.
  int side_by_side(Index pieces, double bytes_each, double bytes) const {
    const int threads = thread_count(options_.threads);
    const bool large = targets_.weights.size() > 5000 || tasks_.size() >= 4 * threads;
    if (large && pieces < 4 * threads) return 1;
    const int wanted = static_cast<int>(std::clamp<Index>(pieces, 1, threads));
    const int fitting = static_cast<int>(std::min<double>(wanted, bytes / (bytes_each + 1)));
    return fitting == wanted || (!large && fitting > 1) ? fitting : 1;
  }

  /// The results of each fold in turn.
  JobResult run_job(std::span<const Parameters> points, Index first_fold, const Plan& plan) const {
    const Index count = std::ssize(points);
    JobResult result{.held_out = std::vector<HeldOut>(count * plan.folds_per_job)};
    const auto stopped = [&] { return monitor_.status() != Status::Converged; };
    std::shared_ptr<const Gram> gram;
    std::string failure;
    try {
      if (!stopped()) gram = learner_.gram(points[0], folds_.training_part(first_fold), options_);
      if (gram && plan.tabulated) gram = tabulate(*gram, options_.threads, stopped);
    } catch (const NoSolution& error) {
      failure = error.what();
    }
    if (!gram) {
      for (HeldOut& each : result.held_out) each = {{}, monitor_.status(), failure};
      return result;
    }

    const bool caches = gram->cost(Precision::Single) > dear_cost;
    const int width =
        side_by_side(plan.folds_per_job, caches ? table_bytes(*gram) / 2 : 0, plan.spare_bytes);
    parallel_for(plan.folds_per_job, width, [&](Index k) {
      const Targets training = folds_.training_part(first_fold + k);
      std::vector<HeldOut> tested =
          Path(*gram, training, folds_.rows(first_fold + k), options_, monitor_)
              .follow(learner_, points, plan.stretch, static_cast<Index>(plan.spare_bytes / width));
      std::move(tested.begin(), tested.end(), &result.held_out[k * count]);
    });
    return result;
  }

  void merge(const HeldOut& part, Index fold, HeldOut& whole) const {
    whole.status = std::max(whole.status, part.status);
    if (whole.failure.empty() && !part.failure.empty())
      whole.failure = join({"with fold ", fold, " held out: ", part.failure});
    whole.values.resize(targets_.weights.size());
    for (Index r = 0; r < std::ssize(part.values); ++r)
      whole.values[folds_.rows(fold)[r]] = part.values[r];
  }

  const Learner& learner_;
  const Targets& targets_;
  const Folds& folds_;
  const Options& options_;
  Monitor& monitor_;
  Tasks tasks_;
  double budget_;
};

}  // namespace hinge::detail
