#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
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

  void report(Index iterations, double violation, Index variables) {
    if (!options_.progress) return;
    const std::lock_guard lock(callbacks_);
    const Index solved = solved_;
    const double done = double(solved) + share_of_problem(iterations, violation, variables);
    share_ = std::clamp(done / double(std::max<Index>(problems_, 1)), share_, 1.0);
    options_.progress({iterations, violation, solved, problems_, share_});
  }

 private:
  /// An estimate. A problem starts with about a step for each variable, during which its violation
  /// may rise; that then falls from about 2 to the tolerance by roughly equal ratios.
  double share_of_problem(Index iterations, double violation, Index variables) const {
    const double started = 1 - std::exp(-2 * double(iterations) / double(variables + 1));
    const double fallen =
        violation > 0 ? std::log(2 / violation) / std::log(2 / options_.tolerance) : 0;
    return (started + std::clamp(fallen, 0.0, 0.99)) / 2;
  }

  /// Long enough for most steps to finish, and a small part of the quarter second that is promised.
  static constexpr std::chrono::milliseconds grace{20};

  SolverOptions options_;
  Clock::time_point start_;
  std::atomic<Clock::time_point> next_look_ = start_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<Status> stop_ = Status::Converged;
  std::atomic<Index> solved_ = 0;
  Index problems_ = 1;
  double share_ = 0;
  std::mutex callbacks_;
};

/// The count of one problem's iterations, and how many more it may take.
class Budget {
 public:
  Budget(Monitor& monitor, Index variables)
      : monitor_(monitor),
        variables_(variables),
        limit_(monitor.options().max_iterations.value_or(base_patience +
                                                         patience_per_variable * variables)) {}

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
    monitor_.report(used_, violation / unit_, variables_);
    status_ = left() <= 0 ? Status::IterationLimit : monitor_.status();
    return status_ == Status::Converged;
  }

 private:
  /// Unless the caller sets a limit, a problem that needs more iterations is given up.
  static constexpr Index base_patience = 200'000;
  static constexpr Index patience_per_variable = 5000;

  Monitor& monitor_;
  Index variables_;
  Index limit_;
  Index used_ = 0;
  double unit_ = 1;
  Status status_ = Status::Converged;
};

}  // namespace hinge::detail
