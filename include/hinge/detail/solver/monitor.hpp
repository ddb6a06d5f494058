#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "hinge/detail/core/parallel.hpp"
#include "hinge/solver/options.hpp"

namespace hinge::detail {

/// Watches one call, which may solve many problems on many threads: it reports progress and says
/// when to stop. The solver asks between steps, and ends with exact figures. Whatever is still at
/// work a little later is interrupted.
class Monitor final : public Deadline {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Monitor(SolverOptions options, Clock::time_point start = Clock::now())
      : options_(std::move(options)), start_(start) {
    options_.check();
  }

  const SolverOptions& options() const { return options_; }

  /// The call's threads, with a deadline if the caller can stop it.
  Threads threads() {
    return {options_.threads, options_.max_seconds || options_.cancelled ? this : nullptr};
  }

  /// Sets the total that progress reports count towards.
  void expect(Index problems) { problems_ = problems; }
  void finish_problem() { ++solved_; }

  /// Why the whole call must stop, or Converged to go on. Once stopped it stays stopped.
  Status status() {
    if (options_.max_seconds && stop_ == Status::Converged) {
      const std::chrono::duration<double> elapsed = Clock::now() - start_;
      if (elapsed.count() >= *options_.max_seconds) stop(Status::TimeLimit);
    }
    if (options_.cancelled && stop_ == Status::Converged) {
      const std::lock_guard lock(callbacks_);
      if (options_.cancelled()) stop(Status::Cancelled);
    }
    return stop_;
  }

  /// Stops the call, unless the reason is Converged.
  void stop(Status reason) {
    if (reason != Status::Converged && stop_.exchange(reason) == Status::Converged) {
      deadline_ = Clock::now() + grace;
    }
  }

  bool has_passed() override {
    const Clock::time_point now = Clock::now();
    if (now >= next_look_.load()) {
      next_look_ = now + std::chrono::milliseconds(1);  // the caller's `cancelled` may be slow
      status();
    }
    return now >= deadline_.load();
  }

  void report(Index iterations, double violation) {
    if (!options_.progress) return;
    const std::lock_guard lock(callbacks_);
    options_.progress({iterations, violation, solved_, problems_});
  }

 private:
  /// Long enough for most steps to finish, and a small part of the quarter second that is promised.
  static constexpr std::chrono::milliseconds grace{20};

  SolverOptions options_;
  Clock::time_point start_;
  std::atomic<Clock::time_point> next_look_ = start_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<Status> stop_ = Status::Converged;
  std::atomic<Index> solved_ = 0;
  Index problems_ = 1;
  std::mutex callbacks_;
};

/// The count of one problem's iterations, and how many more it may take.
class Budget {
 public:
  /// Past `patience` iterations, the problem is taken not to converge.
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

  /// Does work that may be interrupted. If it is, the status says why.
  void run(FunctionRef<void()> work) {
    if (!completes(work)) status_ = monitor_.status();
  }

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
