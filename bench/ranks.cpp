// Times one process against several single-threaded ranks, and projects to more ranks from the
// times of single jobs. Run by bench/cluster, with the folder of the data sets as its argument.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "hinge/mpi.hpp"

namespace {

using namespace hinge;
using Work = std::function<void(const Options&)>;

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs here, one by one, the jobs that some number of ranks would get, and finds how much sooner
/// they would end if each went to the first rank that is free.
class Projection final : public detail::Scheduler {
 public:
  explicit Projection(int ranks) : ranks_(ranks) {}

  int processes() const override { return ranks_; }
  double seconds_saved() const { return saved_; }

  std::vector<detail::JobResult> run(const detail::Jobs& jobs, detail::Monitor&) const override {
    std::vector<detail::JobResult> results(jobs.count());
    std::vector<double> busy_until(ranks_);
    for (Index j = 0; j < jobs.count(); ++j) {
      const double seconds = seconds_of([&] { results[j] = jobs.run(j); });
      *std::ranges::min_element(busy_until) += seconds;
      saved_ += seconds;
    }
    saved_ -= *std::ranges::max_element(busy_until);
    return results;
  }

 private:
  int ranks_;
  mutable double saved_ = 0;
};

/// A barrier that leaves the cores to the rank that is being timed.
void wait_for_all() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

void measure(const char* name, const mpi::Session& session, const Work& work) {
  const Options spread = mpi::across(MPI_COMM_WORLD, {.threads = 1});
  double alone = 1e100;
  double together = 1e100;
  for (int round = 0; round < 3; ++round) {
    if (session.rank() == 0) alone = std::min(alone, seconds_of([&] { work({.threads = 1}); }));
    wait_for_all();
    together = std::min(together, seconds_of([&] { work(spread); }));
  }
  if (session.rank() == 0) {
    std::printf("| %s | %.2f s | %.2f s | %.2f× |", name, alone, together, alone / together);
    for (const int ranks : {2, 8, 64}) {
      const auto projection = std::make_shared<Projection>(ranks);
      const double total = seconds_of([&] { work({.threads = 1, .cluster = projection}); });
      std::printf(" %.1f× |", alone / (total - projection->seconds_saved()));
    }
    std::printf("\n");
  }
  wait_for_all();
}

}  // namespace

int main(int count, char** words) {
  const mpi::Session session;
  const std::filesystem::path folder = count > 1 ? words[1] : ".";
  const Dataset letter = read_libsvm(folder / "letter");
  const Dataset sector = read_libsvm(folder / "sector");
  if (session.rank() == 0) {
    std::printf(
        "| work | one process | %d ranks | speed-up | projected: 2 ranks | 8 ranks | 64 ranks |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n",
        session.size());
  }

  const SparseRowMatrix x = letter.x.topRows(3000);
  const Eigen::VectorXd y = letter.y.head(3000);
  const Search grid{.grid = {.c = powers_of_two(-5, 15, 2), .gamma = powers_of_two(-15, 3, 2)},
                    .refine = false,
                    .scaling = Scale::None};
  measure("11 × 10 grid, 5 folds, letter's first 3,000 rows", session,
          [&](const Options& options) { tune(SoftMargin{}, Rbf{}, x, y, grid, options); });
  measure("sector, 105 classes, C 16, γ 0.25", session, [&](const Options& options) {
    train(SoftMargin{16}, Rbf{0.25}, sector.x, sector.y, options);
  });
}
