#pragma once

#include <algorithm>
#include <atomic>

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

#include "hinge/detail/core/compiler.hpp"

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

}  // namespace hinge::detail
