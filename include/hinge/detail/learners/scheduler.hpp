#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/learners/targets.hpp"
#include "hinge/detail/solver/monitor.hpp"
#include "hinge/models/probabilities.hpp"

namespace hinge::detail {

/// What one setting of the parameters gave at some held-out rows.
struct HeldOut {
  /// For each row, the decision value of the only machine, or else the winning class. None if there
  /// is no solution, or the call was stopped.
  std::vector<double> values = {};
  Status status = Status::Converged;
  std::string failure = {};  ///< Why there is no solution.
};

/// What a job gives: machines and perhaps their sigmoids from training, or values from validation.
struct JobResult {
  std::vector<Machine> machines = {};
  std::vector<PlattSigmoid> sigmoids = {};
  std::vector<HeldOut> held_out = {};
};

/// Independent pieces of work, to be started in order.
struct Jobs {
  FunctionRef<JobResult(Index)> run;
  int side_by_side = 1;  ///< How many one process runs at once. With 1, each may use all threads.
  std::vector<Index> problems = {};  ///< In each job, as progress reports count them.

  Index count() const { return std::ssize(problems); }
};

/// Decides where jobs run. This one keeps them in this process, and hinge/mpi.hpp's spreads them.
/// With several processes, each makes the same calls in the same order.
class Scheduler : NonCopyable {
 public:
  virtual ~Scheduler() = default;

  virtual int processes() const { return 1; }

  /// Every process gets every job's result.
  virtual std::vector<JobResult> run(const Jobs& jobs, Monitor& /*monitor*/) const {
    std::vector<JobResult> results(jobs.count());
    parallel_for(jobs.count(), jobs.side_by_side, [&](Index j) { results[j] = jobs.run(j); });
    return results;
  }

  /// Whether every process got through some work without being interrupted.
  virtual bool all_complete(FunctionRef<void()> work, Monitor& /*monitor*/) const {
    return completes(work);
  }

  /// Makes a call that either returns in every process, or throws in every one.
  virtual void guard(FunctionRef<void()> call) const { call(); }

  /// Throws unless every process has the same data.
  virtual void require_same(const Samples& /*x*/, const Targets& /*targets*/) const {}

  /// Like guard, for a call that returns something.
  template <std::invocable Call>
  auto together(const Call& call) const {
    std::optional<decltype(call())> result;
    guard([&] { result.emplace(call()); });
    return std::move(*result);
  }
};

inline const Scheduler& this_process() {
  static const Scheduler scheduler;
  return scheduler;
}

}  // namespace hinge::detail
