#include <string>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/core/parallel.hpp"
#include "support/catch.hpp"

TEST_CASE("Chunks cover their range once, on any number of threads") {
  const int threads = GENERATE(0, 1, 3);
  std::vector<int> visits(1001);
  hinge::detail::parallel_chunks(1001, 64, threads, [&](hinge::Index first, hinge::Index size) {
    for (hinge::Index i = first; i < first + size; ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(1001, 1));
}

TEST_CASE("The parallel loop rethrows the first failure") {
  const int threads = GENERATE(0, 1, 3);
  const auto body = [](hinge::Index i) { hinge::detail::require(i < 40, {"step ", i}); };
  CHECK_THROWS_WITH(hinge::detail::parallel_for(100, threads, body), "step 40");
}
