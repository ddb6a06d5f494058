#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/tabulate.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/selection/learner.hpp"
#include "hinge/selection/validation.hpp"

namespace hinge::detail {

/// Consecutive points: the first, and how many.
using Span = std::pair<Index, Index>;

/// The points of each kernel, from the middle outwards, so that a search that runs out of time has
/// tried the likeliest.
inline std::vector<Span> by_kernel(std::span<const Parameters> points) {
  std::vector<Span> spans;
  for (Index p = 0; p < std::ssize(points); ++p) {
    if (p == 0 || !same_kernel(points[p], points[p - 1])) spans.emplace_back(p, 0);
    ++spans.back().second;
  }
  std::vector<Span> ordered;
  const Index middle = (std::ssize(spans) - 1) / 2;
  for (Index k = 0; k < std::ssize(spans); ++k) {
    ordered.push_back(spans[k % 2 == 0 ? middle - k / 2 : middle + (k + 1) / 2]);
  }
  return ordered;
}

/// How cross-validation is cut into jobs, within the one memory budget. `tabulated` and `stretch`
/// affect rounding, so they never depend on the threads or the processes.
template <Deferred = void>
class Plan {
 public:
  Plan(const Learner& learner, const Parameters& typical, const std::vector<Span>& kernels,
       const Targets& targets, const Tasks& tasks, const Folds& folds, const Options& options,
       Threads threads)
      : threads_(thread_count(options.threads)),
        large_(targets.weights.size() > 5000 || tasks.size() >= 4 * threads_) {
    const auto budget = static_cast<double>(options.solver().cache_bytes());
    const Index rows = std::ssize(targets.weights);
    const double table = table_bytes(rows);
    // A row is in at most one machine for each class, and is listed again for prediction.
    const auto model = static_cast<double>(32 * rows * std::max(1, targets.classes.count()));
    const bool dear = is_dear(learner, typical, targets, options, threads);
    const bool shared = folds_share_gram(learner, typical, folds, options, threads);
    tabulated = dear && (shared || tasks.size() > 1) && table <= 0.75 * budget;
    stretch = static_cast<Index>(std::clamp(budget / 4 / model, 1.0, 64.0));

    const int processes = options.scheduler().processes();
    const bool enough_kernels = processes == 1 || std::ssize(kernels) >= 2 * processes;
    if (shared && enough_kernels && (tabulated || kernels.size() == 1)) {
      folds_per_job = folds.size();
    }

    const Index jobs = std::ssize(kernels) * folds.size() / folds_per_job;
    const Index values = learner.features ? learner.features->stored_values() : 0;
    machine_bytes_ = model * static_cast<double>(std::min(stretch, kernels[0].second));
    const double kernel_values = tabulated ? table : cache_wanted(dear, rows);
    const double job_bytes = 16 * static_cast<double>(values) + machine_bytes_ + kernel_values;
    side_by_side = width(jobs / processes, job_bytes, budget);
    spare_bytes = budget / side_by_side - (tabulated ? table : 0);
  }

  /// How many of a job's folds run at once.
  int folds_side_by_side(const Gram& gram) const {
    return width(folds_per_job, machine_bytes_ + cache_wanted(gram.is_dear(), gram.size()),
                 spare_bytes);
  }

  bool tabulated = false;   ///< Whether a job computes its whole Gram matrix at the start.
  Index stretch = 1;        ///< How many points' machines a fold holds at once.
  Index folds_per_job = 1;  ///< One, or all.
  int side_by_side = 1;     ///< How many jobs run at once.
  double spare_bytes = 0;   ///< What is left for caches, of each job's share of the budget.

 private:
  /// Whether neither gamma nor the scaling depends on the fold.
  static bool folds_share_gram(const Learner& learner, const Parameters& point, const Folds& folds,
                               const Options& options, Threads threads) {
    if (learner.has_part_without_gamma || (learner.chooses_gamma() && !point.gamma)) return false;
    if (options.scaling == Scale::None || !learner.features) return true;
    for (Index fold = 0; fold < folds.size(); ++fold) {
      const Targets training = folds.training_part(fold);
      if (!fit_scaling(options.scaling, *learner.features, training.weights, ConstantColumns::Drop,
                       threads)
               .is_identity()) {
        return false;
      }
    }
    return true;
  }

  static bool is_dear(const Learner& learner, const Parameters& point, const Targets& targets,
                      const Options& options, Threads threads) {
    try {
      return learner.gram(point, targets, options, threads)->is_dear();
    } catch (const NoSolution&) {
      return false;
    }
  }

  /// Room for every row in single precision.
  static double cache_wanted(bool dear, Index rows) { return dear ? table_bytes(rows) / 2 : 0; }

  /// Pieces of work take a thread each if they fit in memory together, unless they are so few and
  /// large that taking turns with all the threads is quicker.
  int width(Index pieces, double bytes_each, double bytes) const {
    if (large_ && pieces < 4 * threads_) return 1;
    const int wanted = static_cast<int>(std::clamp<Index>(pieces, 1, threads_));
    const int fitting = static_cast<int>(std::min<double>(wanted, bytes / (bytes_each + 1)));
    return fitting == wanted || (!large_ && fitting > 1) ? fitting : 1;
  }

  int threads_;
  bool large_;  ///< Whether one fold can keep all the threads busy.
  double machine_bytes_ = 0;
};

}  // namespace hinge::detail
