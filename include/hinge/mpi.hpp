#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <thread>

#include "hinge/detail/mpi/scheduler.hpp"
#include "hinge/hinge.hpp"

namespace hinge::mpi {

/// Starts MPI and ends it, for a program that does not do so itself.
class Session : detail::NonCopyable {
 public:
  Session() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~Session() { MPI_Finalize(); }

  int rank() const { return rank_; }
  int size() const { return size_; }

 private:
  int rank_ = 0;
  int size_ = 1;
};

/// The options, with which train, train_calibrated, cross_validate and tune spread their jobs over
/// the communicator. Every rank calls this, then makes the same calls on the same data, one at a
/// time, and gets the same results. Unless `threads` is set, ranks on one machine divide its cores.
inline Options across(MPI_Comm communicator, Options options = {}) {
  const auto scheduler = std::make_shared<const detail::MpiScheduler>(communicator);
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  const int share = cores / scheduler->ranks().ranks_on_this_machine();
  if (options.threads == 0) options.threads = std::clamp(share, 1, detail::thread_count(0));
  options.cluster = scheduler;
  return options;
}

/// Makes a call, such as one that reads a file and then trains, on every rank of the options from
/// `across`. If it throws on one, it throws that message on all.
inline void together(const Options& options, const std::function<void()>& call) {
  options.scheduler().guard(call);
}

}  // namespace hinge::mpi
