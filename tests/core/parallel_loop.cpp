#include <latch>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/detail/core/parallel.hpp"
#include "support/catch.hpp"
#include "support/skip.hpp"

TEST_CASE("Chunks cover their range once, on any number of threads") {
  const int threads = GENERATE(0, 1, 3, 7, 64);
  std::vector<int> visits(1001);
  hinge::detail::parallel_chunks(1001, 64, threads, [&](hinge::Index first, hinge::Index size) {
    for (hinge::Index i = first; i < first + size; ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(1001, 1));
}

TEST_CASE("A loop gets the threads that it asks for, however few processors there are") {
  hinge::test::skip_unless(hinge::detail::thread_count(2) == 2, "the build has no OpenMP");
  const int threads = GENERATE(2, 7, 64);
  REQUIRE(hinge::detail::thread_count(threads) == threads);
  std::latch all_here(threads);
  std::vector<std::thread::id> names(threads);
  hinge::detail::parallel_for(threads, threads, [&](hinge::Index i) {
    names[i] = std::this_thread::get_id();
    all_here.arrive_and_wait();
  });
  CHECK(std::ssize(std::set(names.begin(), names.end())) == threads);
}

TEST_CASE("The parallel loop rethrows the first failure") {
  const int threads = GENERATE(0, 1, 3, 7, 64);
  const auto body = [](hinge::Index i) { hinge::require(i < 40, {"step ", i}); };
  CHECK_THROWS_WITH(hinge::detail::parallel_for(100, threads, body), "step 40");
}
