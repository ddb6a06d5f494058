#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>

#include "hinge/core/function_ref.hpp"
#include "hinge/core/index.hpp"
#include "hinge/core/noinline.hpp"

#if defined(_OPENMP) && !defined(HINGE_NO_OPENMP)
#include <omp.h>
#define HINGE_OPENMP 1
#endif

namespace hinge::detail {

/// The number of threads to use when the caller asked for `requested`; 0 asks for all.
inline int thread_count([[maybe_unused]] int requested) {
#ifdef HINGE_OPENMP
  if (requested == 1 || omp_in_parallel() != 0) return 1;
  static const int processors = omp_get_num_procs();  // a system call
  return requested > 0 ? std::min(requested, processors) : omp_get_max_threads();
#else
  return 1;
#endif
}

inline void run_on_threads(Index count, [[maybe_unused]] int threads,
                           FunctionRef<void(Index)> body) {
  std::atomic<Index> next = 0;
  Index failed_at = count;
  std::exception_ptr failure;
#ifdef HINGE_OPENMP
#pragma omp parallel num_threads(threads)
#endif
  for (Index i = next++; i < count; i = next++) {
    try {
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
HINGE_NOINLINE inline void parallel_for(Index count, int threads, FunctionRef<void(Index)> body) {
  const Index team = count > 1 && threads != 1 ? std::min<Index>(thread_count(threads), count) : 1;
  if (team > 1) {
    run_on_threads(count, static_cast<int>(team), body);
  } else {
    for (Index i = 0; i < count; ++i) body(i);
  }
}

/// Calls body(first, size) on consecutive ranges that cover [0, count).
HINGE_NOINLINE inline void parallel_chunks(Index count, Index chunk, int threads,
                                           FunctionRef<void(Index, Index)> body) {
  if (count > chunk) {
    parallel_for(ceil_div(count, chunk), threads,
                 [&](Index i) { body(i * chunk, std::min(chunk, count - i * chunk)); });
  } else if (count > 0) {
    body(0, count);
  }
}

/// One thread for work of fewer than about this many cycles, which waking others would not repay.
inline int threads_for(double cycles, int threads) { return cycles < 4e4 ? 1 : threads; }

/// The threads for a long run of short loops. Each loop ends by waiting for all of them, so on a
/// busy machine, where one may have no core, the run would be many times slower than on one thread.
class Team {
 public:
  explicit Team(int threads) : full_(thread_count(threads)), present_(full_) {}

  int threads() const { return present_; }

  /// Times an empty loop; if it was kept waiting, goes on alone for a good deal longer than that.
  void call_roll() {
    if (full_ == 1) return;
    const auto start = Clock::now();
    if (start < alone_until_) return;
    parallel_for(full_, full_, [](Index) {});
    const auto wait = Clock::now() - start;
    present_ = wait > std::chrono::milliseconds(1) ? 1 : full_;
    if (present_ == 1) alone_until_ = start + 16 * wait;
  }

 private:
  using Clock = std::chrono::steady_clock;

  int full_;
  int present_;
  Clock::time_point alone_until_;
};

}  // namespace hinge::detail
