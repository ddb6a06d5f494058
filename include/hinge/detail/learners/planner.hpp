#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "hinge/detail/compute/precomputed_matrix.hpp"
#include "hinge/detail/solver/kernel_solver.hpp"

#include "hinge/learners/tasks.hpp"

// How the work of a call is shared among threads and processes, within one budget of memory.
// Nothing that affects rounding depends on their number.
namespace hinge::detail {

/// The order in which tasks are solved. The largest come first. Small pairs of classes of an
/// expensive kernel come last, in tiles. A tile holds all pairs between two sets of classes, and
/// one kernel matrix serves them all; a matrix for each pair would repeat each class's own part.
class TaskOrder {
 public:
  /// `serial` says that a task cannot use several threads. Such tasks keep their own order.
  TaskOrder(const KernelMatrix& matrix, const TrainingTasks& tasks, bool serial)
      : matrix_(matrix), tasks_(tasks), serial_(serial) {
    const Index classes = tasks.classes();
    if (matrix.is_expensive() && matrix.cost(Precision::Single) > mirror_cost &&
        !tasks.share_rows()) {
      // Eight sets or more make enough tiles to share among threads.
      set_size_ = std::min(classes / 8, Decomposition::one_block * classes / matrix.size());
    }
    std::vector<std::pair<double, Index>> keys(tasks.size());
    for (Index t = 0; t < tasks.size(); ++t) {
      const Index tile = tile_of(t);
      keys[t] = {serial ? 0 : tile < 0 ? -work_of(t) : static_cast<double>(tile), t};
    }
    std::ranges::sort(keys);
    order_.reserve(keys.size());
    for (const auto& key : keys) order_.push_back(key.second);
  }

  const TrainingTasks& tasks() const { return tasks_; }
  Indices order() const { return order_; }
  const KernelMatrix& matrix() const { return matrix_; }
  bool is_serial() const { return serial_; }

  /// Whether one task's cached rows are worth keeping for the next.
  bool share_cache() const { return tasks_.share_rows() && matrix_.is_expensive(); }

  /// Roughly, how long tasks take.
  double work_of(Index t) const {
    const auto rows = static_cast<double>(tasks_.rows_in(t));
    return rows * rows;
  }
  double work_of(Indices some) const {
    double total = 0;
    for (const Index t : some) total += work_of(t);
    return total;
  }

  /// The first of some ordered tasks, with those that follow in its tile.
  Indices first_run(Indices some) const {
    const Index tile = tile_of(some[0]);
    std::size_t size = 1;
    while (tile >= 0 && size < some.size() && tile_of(some[size]) == tile) ++size;
    return some.first(size);
  }

  /// The rows of a run, if it pays to compute their kernel matrix at once; else none.
  std::vector<Index> shared_rows(Indices run) const {
    if (run.size() == 1) return {};
    std::vector<int> classes;
    for (const Index t : run) {
      classes.push_back(tasks_.sides(t).positive);
      classes.push_back(tasks_.sides(t).negative);
    }
    std::vector<Index> rows;
    for (const int label : sorted_distinct(std::move(classes))) {
      rows.append_range(tasks_.members(label));
    }
    const auto size = static_cast<double>(rows.size());
    if (size > max_packed || 0.75 * size * size > work_of(run)) rows.clear();
    return rows;
  }

 private:
  /// A task's tile, or -1. A pair larger than one block has none, as it needs few of its values.
  Index tile_of(Index t) const {
    if (set_size_ < 2 || tasks_.rows_in(t) > Decomposition::one_block) return -1;
    const auto [positive, negative] = tasks_.sides(t);
    return negative / set_size_ * tasks_.classes() + positive / set_size_;
  }

  const KernelMatrix& matrix_;
  const TrainingTasks& tasks_;
  bool serial_;
  Index set_size_ = 1;
  std::vector<Index> order_;
};

/// What there is to cross-validate.
struct FoldWork {
  Index rows, values, classes, tasks, folds;
  Index kernels;   ///< The distinct kernels of the grid,
  Index points;    ///< and the points of each.
  bool expensive;  ///< Whether kernel values are worth keeping.
  bool shared;     ///< Whether all folds have the same kernel matrix.
};

/// How cross-validation is cut into jobs. A job is one kernel with one fold, or with all of them.
struct FoldPlan {
  bool tabulated = false;  ///< Whether a job computes its whole kernel matrix at the start.
  Index points_held = 1;   ///< How many points' machines a fold holds at once.
  Index folds_per_job = 1;
  int jobs_at_once = 1;
  int folds_at_once = 1;  ///< Within a job.
  Index cache_bytes = 0;  ///< For each fold.
};

class Planner {
 public:
  explicit Planner(const Options& options)
      : threads_(thread_count(options.threads)),
        processes_(options.scheduler().processes()),
        budget_(static_cast<double>(options.solver().cache_bytes())) {}

  /// Cuts some consecutive tasks into batches for the processes. Batches shrink towards the end, so
  /// that processes finish together. If the tasks share a cache, each process gets one batch.
  std::vector<Indices> batches(const TaskOrder& tasks, Indices rest) const {
    if (processes_ == 1) return {rest};
    const double total = tasks.work_of(rest);
    std::vector<Indices> cut;
    for (double left = total; !rest.empty();) {
      const double wanted =
          (tasks.share_cache() ? total : std::max(left / 3, total / 128)) / processes_;
      std::size_t size = 0;
      double work = 0;
      while (size < rest.size() && (work <= 0 || work < wanted)) {
        const Indices run = tasks.first_run(rest.subspan(size));
        work += tasks.work_of(run);
        size += run.size();
      }
      cut.push_back(rest.first(size));
      rest = rest.subspan(size);
      left -= work;
    }
    return cut;
  }

  /// Calls body(k, solver) for each task chosen[k], which must be consecutive in their order. The
  /// first ones take turns with all the threads. The others run side by side, and divide the cache.
  void for_each_task(const TaskOrder& tasks, Indices chosen, Index cache_bytes,
                     MakeSolver make_solver, Monitor& monitor,
                     FunctionRef<void(Index, DualSolver&)> body) const {
    const auto solve_run = [&](Indices run, KernelCache& cache) {
      const std::vector<Index> rows = tasks.shared_rows(run);
      if (!rows.empty() && monitor.status() == Status::Converged) {
        completes([&] {
          cache.preload(rows, precision_to_try(tasks.matrix(), tasks.tasks().rows_in(run[0])));
        });
      }
      for (const Index& task : run) body(&task - chosen.data(), *make_solver(cache, monitor));
    };
    std::vector<Indices> runs;
    for (Indices rest = chosen; !rest.empty(); rest = rest.subspan(runs.back().size()))
      runs.push_back(tasks.first_run(rest));

    Index next = 0;
    if (!tasks.is_serial()) {
      KernelCache cache(tasks.matrix(), cache_bytes, monitor.threads());
      for (double left = tasks.work_of(chosen); next < std::ssize(runs); ++next) {
        const double work = tasks.work_of(runs[next]);
        // The smaller tasks that follow fill the gaps between large ones, which is worth one piece.
        const double pieces = left / std::max(work, 1.0) + (next + 1 < std::ssize(runs) ? 1 : 0);
        if (!tasks.share_cache() && at_once(pieces, std::sqrt(work) > large_rows) > 1) break;
        solve_run(runs[next], cache);
        left -= work;
      }
    }
    // Fresh memory can cost as much as the arithmetic that fills it, so a thread keeps its cache.
    std::atomic<Index> taken = next;
    std::mutex failures;
    std::pair<Index, std::exception_ptr> failure{std::ssize(runs), nullptr};
    parallel_for(std::min<Index>(threads_, std::ssize(runs) - next), threads_, [&](Index) {
      KernelCache cache(tasks.matrix(), cache_bytes / threads_, monitor.threads().with(1));
      for (Index k = taken++; k < std::ssize(runs); k = taken++) {
        try {
          solve_run(runs[k], cache);
        } catch (...) {
          // The earliest task's failure is reported, as it would be on one thread.
          const std::lock_guard lock(failures);
          if (k < failure.first) failure = {k, std::current_exception()};
          taken = std::ssize(runs);
        }
      }
    });
    if (failure.second) std::rethrow_exception(failure.second);
  }

  FoldPlan plan_folds(const FoldWork& work) const {
    FoldPlan plan;
    const double table = table_bytes(work.rows);
    const bool is_reused = work.folds > 1 && (work.shared || work.tasks > 1);
    plan.tabulated = work.expensive && is_reused && table <= 0.75 * budget_;
    // A row is in at most one machine for each class, and is listed again for prediction.
    const auto model = static_cast<double>(32 * work.rows * std::max<Index>(1, work.classes));
    plan.points_held = static_cast<Index>(std::clamp(budget_ / 4 / model, 1.0, 64.0));
    const bool enough_kernels = processes_ == 1 || work.kernels >= 2 * processes_;
    if (work.shared && enough_kernels && (plan.tabulated || work.kernels == 1))
      plan.folds_per_job = work.folds;

    const bool divisible = work.rows > large_rows || work.tasks >= 4 * threads_;
    const double machines = model * static_cast<double>(std::min(plan.points_held, work.points));
    const double cache = work.expensive && !plan.tabulated ? table / 2 : 0;  // in single precision
    const double fixed = plan.tabulated ? table : 0;
    const Index jobs = work.kernels * work.folds / plan.folds_per_job / processes_;
    plan.jobs_at_once = at_once(double(jobs), divisible,
                                budget_ / (16 * double(work.values) + machines + cache + fixed));
    const double spare = budget_ / plan.jobs_at_once - fixed;
    plan.folds_at_once = at_once(double(plan.folds_per_job), divisible, spare / (machines + cache));
    plan.cache_bytes = static_cast<Index>(spare / plan.folds_at_once);
    return plan;
  }

 private:
  /// From about this many rows, one problem keeps several threads busy.
  static constexpr Index large_rows = 4000;

  /// The one rule for threads: how many of some equal pieces of work run at once, if `fitting` of
  /// them fit in memory. Side by side, some threads idle at the end. So pieces that are `divisible`
  /// among threads take turns with all of them, unless there are enough for a few rounds.
  int at_once(double pieces, bool divisible, double fitting = unbounded) const {
    if (divisible && pieces <= 2 * threads_ + 1) return 1;
    const double wanted = std::clamp<double>(std::ceil(pieces), 1, threads_);
    return static_cast<int>(fitting >= wanted ? wanted : divisible ? 1 : std::max(fitting, 1.0));
  }

  int threads_;
  int processes_;
  double budget_;
};

}  // namespace hinge::detail
