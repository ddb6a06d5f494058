#pragma once

#include <bit>
#include <cstdint>
#include <exception>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "hinge/detail/io/model_format.hpp"
#include "hinge/detail/mpi/failure.hpp"
#include "hinge/detail/mpi/job_queue.hpp"

namespace hinge::detail {

void fields(auto& coder, Is<HeldOut> auto& h) { coder(h.values, h.status, h.failure); }
void fields(auto& coder, Is<JobResult> auto& r) { coder(r.machines, r.sigmoids, r.held_out); }

/// A hash of the data, by which ranks can tell whether they hold the same.
inline std::int64_t fingerprint(const Samples& x, const Targets& targets) {
  std::uint64_t sum = 0;
  for (Index i = 0; i < std::ssize(targets.weights); ++i) {
    const std::uint64_t row = Random(i).next();
    const auto add = [&](Index column, double value) {
      sum +=
          Random((row + column) * 0x9e3779b185ebca87 + std::bit_cast<std::uint64_t>(value)).next();
    };
    add(-1, targets.weights[i]);
    if (!targets.values.empty()) add(-2, targets.values[i]);
    if (!targets.classes.of_row.empty()) add(-2, targets.classes.of_row[i]);
    if (i < x.rows()) x.row(i).for_each(add);
  }
  return std::bit_cast<std::int64_t>(sum);
}

/// Spreads jobs over the ranks of a communicator. Every exchange starts with `agree`, which is also
/// where a rank that has failed goes, so the others meet it there whatever they were about to do.
class MpiScheduler final : public Scheduler {
 public:
  explicit MpiScheduler(MPI_Comm parent) : ranks_(parent) {}

  const Communicator& ranks() const { return ranks_; }
  int processes() const override { return ranks_.size(); }

  void guard(FunctionRef<void()> call) const override {
    agreed_ = nullptr;
    Failure failure;
    if (!failure.attempt(0, call) && agreed_) std::rethrow_exception(agreed_);
    agree(failure);
  }

  void require_same(const Samples& x, const Targets& targets) const override {
    const std::int64_t own = fingerprint(x, targets);
    agree({});
    require(ranks_.all_equal(own), {"the ranks have different data; each needs all of x and y"});
  }

  bool all_complete(FunctionRef<void()> work, Monitor& monitor) const override {
    const Status own = completes(work) ? Status::Converged : monitor.status();
    agree({});
    return share_stop(own, monitor) == Status::Converged;
  }

  std::vector<JobResult> run(const Jobs& jobs, Monitor& monitor) const override {
    const Index problems = std::accumulate(jobs.problems.begin(), jobs.problems.end(), Index{0});
    const Status own = monitor.status();
    std::vector<JobResult> results(jobs.count());
    agree({});
    require(ranks_.all_equal(jobs.count()) && ranks_.all_equal(problems),
            {"the ranks have different jobs; each needs the same arguments and cache_mb"});
    share_stop(own, monitor);
    gather(work(jobs, monitor, results), results);
    return results;
  }

 private:
  void agree(const Failure& failure) const {
    agreed_ = failure.share(ranks_);
    if (agreed_) std::rethrow_exception(agreed_);
  }

  /// Stops every rank if any has a reason to, and returns that reason.
  Status share_stop(Status own, Monitor& monitor) const {
    const auto reason = static_cast<Status>(ranks_.largest(static_cast<std::int64_t>(own)));
    monitor.stop(reason);
    return reason;
  }

  /// Runs the jobs that fall to this rank, and returns which they were.
  std::vector<Index> work(const Jobs& jobs, Monitor& monitor,
                          std::vector<JobResult>& results) const {
    JobQueue queue(ranks_, jobs.count(), monitor);
    Failure failure;
    std::vector<Index> mine;
    mine.reserve(jobs.count());
    std::mutex claiming;
    Index reached = 0;
    const auto claim = [&]() -> std::optional<Index> {
      const std::lock_guard lock(claiming);
      const Index job = queue.claim();
      // Progress counts the jobs that have gone to other ranks as done.
      for (; reached < job; ++reached) {
        for (Index k = 0; k < jobs.problems[reached]; ++k) monitor.finish_problem();
      }
      reached = job + 1;
      if (job == jobs.count()) return std::nullopt;
      mine.push_back(job);
      return job;
    };
    const auto attempt = [&](Index order, const auto& step) {
      if (!failure.attempt(order, step)) queue.abandon();
    };
    const auto take_jobs = [&](Index) {
      while (const std::optional<Index> job = claim()) {
        attempt(*job, [&] { results[*job] = jobs.run(*job); });
      }
    };
    std::jthread worker;
    attempt(0, [&] {
      worker = std::jthread([&] {
        parallel_for(jobs.side_by_side, jobs.side_by_side, take_jobs);
        queue.finish();
      });
    });
    if (!worker.joinable()) queue.finish();
    queue.serve([&] {
      Status status = Status::Cancelled;
      attempt(jobs.count(), [&] { status = monitor.status(); });
      return status;
    });
    worker = {};
    agree(failure);
    return mine;
  }

  /// Each rank in turn sends its results to all. The memory is found first, as a rank that ran out
  /// midway would leave the others waiting.
  void gather(const std::vector<Index>& mine, std::vector<JobResult>& results) const {
    if (ranks_.size() == 1) return;
    ByteWriter writer;
    writer(mine);
    for (const Index job : mine) writer(results[job]);
    agree({});
    std::string message;
    message.reserve(ranks_.largest(std::ssize(writer.bytes())));
    agree({});

    Failure failure;
    for (int root = 0; root < ranks_.size(); ++root) {
      if (root == ranks_.rank()) message.assign(writer.bytes());
      ranks_.broadcast(message, root);
      if (root == ranks_.rank()) continue;
      failure.attempt(0, [&] {
        ByteReader reader(message);
        std::vector<Index> theirs;
        reader(theirs);
        for (const Index job : theirs) reader(results[job]);
      });
    }
    agree(failure);
  }

  Communicator ranks_;
  mutable std::exception_ptr agreed_;  ///< The failure that every rank is already throwing.
};

}  // namespace hinge::detail
