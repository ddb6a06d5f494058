#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "hinge/solver/options.hpp"

namespace hinge::detail {

/// Watches one call, which may solve many problems on many threads: it reports progress and says
/// when to stop.
class Monitor {
 public:
  explicit Monitor(SolverOptions options) : options_(std::move(options)) { options_.check(); }

  const SolverOptions& options() const { return options_; }

  /// Sets the total that progress reports count towards.
  void expect(Index problems) { problems_ = problems; }
  void finish_problem() { ++solved_; }

  /// Why the whole call must stop, or Converged to go on. Once stopped it stays stopped.
  Status status() {
    if (options_.max_seconds && stop_ == Status::Converged) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
      if (elapsed.count() >= *options_.max_seconds) stop_ = Status::TimeLimit;
    }
    if (options_.cancelled && stop_ == Status::Converged) {
      const std::lock_guard lock(callbacks_);
      if (options_.cancelled()) stop_ = Status::Cancelled;
    }
    return stop_;
  }

  /// Stops the call for a reason found elsewhere.
  void stop(Status reason) { stop_ = reason; }

  void report(Index iterations, double violation) {
    if (!options_.progress) return;
    const std::lock_guard lock(callbacks_);
    options_.progress({iterations, violation, solved_, problems_});
  }

 private:
  SolverOptions options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<Status> stop_ = Status::Converged;
  std::atomic<Index> solved_ = 0;
  Index problems_ = 1;
  std::mutex callbacks_;
};

/// The count of one problem's iterations, and how many more it may take.
class Budget {
 public:
  /// `patience` is the count past which the problem is taken not to converge.
  Budget(Monitor& monitor, Index patience)
      : monitor_(monitor), limit_(monitor.options().max_iterations.value_or(patience)) {}

  Index used() const { return used_; }
  Index left() const { return limit_ - used_; }
  void spend(Index iterations) { used_ += iterations; }
  Status status() const { return status_; }

  /// Whether it ran out without the caller having set a limit.
  bool exhausted() const {
    return status_ == Status::IterationLimit && !monitor_.options().max_iterations;
  }

  /// Sets the size of a violation of 1 in the reports.
  void set_unit(double unit) { unit_ = unit; }

  bool may_continue(double violation) {
    if (status_ != Status::Converged) return false;
    monitor_.report(used_, violation / unit_);
    status_ = left() <= 0 ? Status::IterationLimit : monitor_.status();
    return status_ == Status::Converged;
  }

 private:
  Monitor& monitor_;
  Index limit_;
  Index used_ = 0;
  double unit_ = 1;
  Status status_ = Status::Converged;
};

}  // namespace hinge::detail
