#pragma once

#include <mpi.h>
#include <algorithm>
#include <cstdint>
#include <string>

#include "hinge/core/error.hpp"

namespace hinge::detail {

/// A private copy of the caller's communicator, so that neither sees the other's messages. A
/// failure of MPI itself ends the job, as nothing could be agreed after it.
class Communicator : NonCopyable {
 public:
  explicit Communicator(MPI_Comm parent) {
    int started = 0;
    MPI_Initialized(&started);
    require(started != 0 && !finalized(), {"MPI is not running; make an mpi::Session first"});
    require(parent != MPI_COMM_NULL, {"the communicator is MPI_COMM_NULL"});
    require(MPI_Comm_dup(parent, &handle_) == MPI_SUCCESS, {"the communicator cannot be copied"});
    MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
  }

  ~Communicator() {
    if (!finalized()) MPI_Comm_free(&handle_);
  }

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  int ranks_on_this_machine() const {
    MPI_Comm local = MPI_COMM_NULL;
    int count = 1;
    MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
    MPI_Comm_size(local, &count);
    MPI_Comm_free(&local);
    return count;
  }

  /// The largest of the ranks' values.
  std::int64_t largest(std::int64_t value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, handle_);
    return value;
  }

  std::int64_t least(std::int64_t value) const { return ~largest(~value); }

  bool all_equal(std::int64_t value) const { return largest(value) == least(value); }

  /// Makes every rank's bytes those of the root. MPI counts in an int, so they go in pieces.
  void broadcast(std::string& bytes, int root) const {
    constexpr Index piece = Index{1} << 30U;
    bytes.resize(largest(rank_ == root ? std::ssize(bytes) : 0));
    for (Index at = 0; at < std::ssize(bytes); at += piece) {
      const auto count = static_cast<int>(std::min(piece, std::ssize(bytes) - at));
      MPI_Bcast(&bytes[at], count, MPI_BYTE, root, handle_);
    }
  }

 private:
  static bool finalized() {
    int ended = 0;
    MPI_Finalized(&ended);
    return ended != 0;
  }

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace hinge::detail
