#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>

#include "hinge/detail/core/compiler.hpp"
#include "hinge/detail/core/function_ref.hpp"
#include "hinge/detail/core/indices.hpp"
#include "hinge/detail/core/threads.hpp"

namespace hinge::detail {

inline void run_on_threads(Index count, Threads threads, FunctionRef<void(Index)> body) {
  std::atomic<Index> next = 0;
  Index failed_at = count;
  std::exception_ptr failure;
#ifdef HINGE_OPENMP
#pragma omp parallel num_threads(threads.count)
#endif
  for (Index i = next++; i < count; i = next++) {
    try {
      threads.check_deadline();
      body(i);
    } catch (...) {
      next = count;
#ifdef HINGE_OPENMP
#pragma omp critical(hinge_failure)
#endif
      if (i < failed_at) {
        failed_at = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// The one parallel loop: calls body(i) for each i below count, starting them in order. If several
/// throw, the lowest i's exception is the one rethrown, as it would be on one thread.
HINGE_NOINLINE inline void parallel_for(Index count, Threads threads,
                                        FunctionRef<void(Index)> body) {
  const Index team =
      count > 1 && threads.count != 1 ? std::min<Index>(thread_count(threads.count), count) : 1;
  if (team > 1) {
    run_on_threads(count, threads.with(static_cast<int>(team)), body);
  } else {
    for (Index i = 0; i < count; ++i) {
      threads.check_deadline();
      body(i);
    }
  }
}

/// Calls body(first, size) on consecutive ranges that cover [0, count).
HINGE_NOINLINE inline void parallel_chunks(Index count, Index chunk, Threads threads,
                                           FunctionRef<void(Index, Index)> body) {
  if (count > chunk) {
    parallel_for(ceil_div(count, chunk), threads,
                 [&](Index i) { body(i * chunk, std::min(chunk, count - i * chunk)); });
  } else if (count > 0) {
    threads.check_deadline();
    body(0, count);
  }
}

/// One thread, if the work takes fewer cycles than waking the others would.
inline Threads threads_for(double cycles, Threads threads) {
  return cycles < 4e4 ? threads.with(1) : threads;
}

/// The threads for a long run of short loops. Each loop ends by waiting for all of them, so on a
/// busy machine, where one may have no core, the run would be many times slower than on one thread.
class Team {
 public:
  explicit Team(Threads threads)
      : full_(thread_count(threads.count)), present_(threads.with(full_)) {}

  Threads threads() const { return present_; }

  /// Times an empty loop. If some thread kept it waiting, work goes on with one thread for 16 times
  /// as long, so that at most a sixteenth of the time is lost.
  void check_availability() {
    if (full_ == 1) return;
    const auto start = Clock::now();
    if (start < alone_until_) return;
    parallel_for(full_, full_, [](Index) {});
    const auto wait = Clock::now() - start;
    present_.count = wait > std::chrono::milliseconds(1) ? 1 : full_;
    if (present_.count == 1) alone_until_ = start + 16 * wait;
  }

 private:
  using Clock = std::chrono::steady_clock;

  int full_;
  Threads present_;
  Clock::time_point alone_until_;
};

/// Does the work, and says whether it got to the end without being interrupted.
inline bool completes(FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Interrupted&) {
    return false;
  }
}

}  // namespace hinge::detail
