#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/mpi/communicator.hpp"
#include "hinge/detail/solver/monitor.hpp"

namespace hinge::detail {

/// One rank's end of the queue of jobs. Rank r starts on job r; then rank 0 gives the next job to
/// whoever asks, itself included. The calling thread sends and receives all messages while other
/// threads work, so that a request or a stop is heard in the middle of a long job.
class JobQueue {
 public:
  JobQueue(const Communicator& ranks, Index jobs, Monitor& monitor)
      : ranks_(ranks),
        jobs_(jobs),
        monitor_(monitor),
        granted_(ranks.rank()),
        next_(ranks.size()) {}

  /// For one working thread at a time: waits for a job, or for their count if none is left.
  Index claim() {
    std::unique_lock lock(mutex_);
    if (!granted_) {
      waiting_ = true;
      outbox_.push_back(Want);
      changed_.notify_all();
      changed_.wait(lock, [&] { return granted_.has_value(); });
    }
    return std::min(*std::exchange(granted_, std::nullopt), jobs_);
  }

  /// Stops every rank's work, and has no more jobs handed out.
  void abandon() { post(Abandon); }

  /// Says that this rank's working threads have all ended.
  void finish() { post(Finished); }

  /// Talks until every rank has finished. `status` is asked whether this rank wants to stop.
  void serve(FunctionRef<Status()> status) {
    while (!over()) {
      if (!ended_ && !stop_is_known_) {
        const Status now = status();
        stop_is_known_ = now != Status::Converged;
        if (stop_is_known_) send(0, Stop, static_cast<Index>(now));
      }
      for (const Tag tag : take_outbox()) {
        if (!ended_) send(0, tag);
      }
      while (!over() && receive()) continue;
    }
    for (Sent& sent : sent_) MPI_Wait(&sent.request, MPI_STATUS_IGNORE);
  }

 private:
  /// The first five go to rank 0, and the others come from it. Leaving answers End, so that no
  /// message is left on its way.
  enum Tag { Want, Stop, Abandon, Finished, Leaving, Job, Halt, End };

  struct Sent {
    std::int64_t value;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool over() const { return ended_ && (ranks_.rank() != 0 || left_ == ranks_.size()); }

  void post(Tag tag) {
    const std::lock_guard lock(mutex_);
    outbox_.push_back(tag);
    changed_.notify_all();
  }

  /// MPI's own waits spin, which would take a core from the work. This one sleeps between looks.
  std::vector<Tag> take_outbox() {
    std::unique_lock lock(mutex_);
    const std::chrono::microseconds pause(waiting_ || ended_ ? 100 : 1000);
    changed_.wait_for(lock, pause, [&] { return !outbox_.empty(); });
    return std::exchange(outbox_, {});
  }

  void send(int to, Tag tag, std::int64_t value = 0) {
    Sent& sent = sent_.emplace_back(Sent{value});
    MPI_Isend(&sent.value, 1, MPI_INT64_T, to, tag, ranks_.handle(), &sent.request);
  }

  void send_to_all(Tag tag, std::int64_t value = 0) {
    for (int to = 0; to < ranks_.size(); ++to) send(to, tag, value);
  }

  bool receive() {
    if (listening_ == MPI_REQUEST_NULL) {
      MPI_Irecv(&heard_, 1, MPI_INT64_T, MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_.handle(), &listening_);
    }
    int arrived = 0;
    MPI_Status status;
    MPI_Test(&listening_, &arrived, &status);
    if (arrived != 0) handle(status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG), heard_);
    return arrived != 0;
  }

  void handle(int from, Tag tag, std::int64_t value) {
    switch (tag) {
      case Want:
        return send(from, Job, next_++);
      case Abandon:
        next_ = jobs_;
        return halt_all(static_cast<std::int64_t>(Status::Cancelled));
      case Stop:
        return halt_all(value);
      case Finished:
        if (++finished_ == ranks_.size()) send_to_all(End);
        return;
      case Leaving:
        ++left_;
        return;
      case Job:
        return grant(value);
      case Halt:
        stop_is_known_ = true;
        return monitor_.stop(static_cast<Status>(value));
      case End:
        ended_ = true;
        return send(0, Leaving);
    }
  }

  void halt_all(std::int64_t status) {
    if (finished_ < ranks_.size() && !std::exchange(halted_, true)) send_to_all(Halt, status);
  }

  void grant(Index job) {
    const std::lock_guard lock(mutex_);
    waiting_ = false;
    granted_ = job;
    changed_.notify_all();
  }

  const Communicator& ranks_;
  Index jobs_;
  Monitor& monitor_;

  // Shared with the working threads.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Tag> outbox_;
  std::optional<Index> granted_;
  bool waiting_ = false;

  std::deque<Sent> sent_;
  MPI_Request listening_ = MPI_REQUEST_NULL;
  std::int64_t heard_ = 0;
  bool stop_is_known_ = false;
  bool ended_ = false;

  // Rank 0 only.
  Index next_;
  int finished_ = 0;
  int left_ = 0;
  bool halted_ = false;
};

}  // namespace hinge::detail
