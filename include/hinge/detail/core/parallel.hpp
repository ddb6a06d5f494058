#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>

#include "hinge/detail/core/compiler.hpp"
#include "hinge/detail/core/function_ref.hpp"
#include "hinge/detail/core/indices.hpp"

#if defined(_OPENMP) && !defined(HINGE_NO_OPENMP)
#include <omp.h>
#define HINGE_OPENMP 1
#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#define HINGE_FORK 1
#endif
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#endif

// Threads, deadlines, and the one parallel loop.
namespace hinge::detail {

/// Set in the child of a process that has had threads, whether hinge's or its own. The child has
/// none of them, but GCC's OpenMP would wait for them for ever.
inline std::atomic<bool> lost_threads = false;

#ifdef HINGE_FORK
inline std::atomic<bool> forked_with_threads = true;  ///< Assumed, unless the C library knows.

inline void before_fork() {
#if __has_include(<sys/single_threaded.h>)
  forked_with_threads = __libc_single_threaded == 0;
#endif
}

inline const int fork_watch = pthread_atfork(
    before_fork, nullptr, [] { lost_threads = lost_threads || forked_with_threads; });
#endif

/// The number of threads to use when the caller asked for `requested`; 0 asks for all.
inline int thread_count([[maybe_unused]] int requested) {
#ifdef HINGE_OPENMP
  if (requested == 1 || lost_threads || omp_in_parallel() != 0) return 1;
  // There is a limit, because OpenMP ends the process if it cannot start a thread.
  static const int limit = std::max(64, omp_get_num_procs());
  return requested > 0 ? std::min(requested, limit) : omp_get_max_threads();
#else
  return 1;
#endif
}

/// Thrown out of work that has to stop at once. It never reaches the library's caller.
struct Interrupted {};

class Deadline : NonCopyable {
 public:
  virtual ~Deadline() = default;

  /// Cheap, and safe to ask from any thread.
  virtual bool has_passed() = 0;
};

/// What a piece of work runs on: a number of threads, and perhaps a deadline. Work that is given a
/// deadline may throw Interrupted.
struct Threads {
  // NOLINTNEXTLINE(google-explicit-constructor): a plain count is the usual case.
  Threads(int requested = 1, Deadline* until = nullptr) : count(requested), deadline(until) {}

  Threads with(int requested) const { return {requested, deadline}; }

  void check_deadline() const {
    if (deadline != nullptr && deadline->has_passed()) throw Interrupted();
  }

  int count;
  Deadline* deadline;
};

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
