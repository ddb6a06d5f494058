#include <atomic>
#include <chrono>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "hinge/mpi.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

// Every rank runs every case, and compares with what it gets by itself.

using namespace hinge;
using namespace hinge::test;

namespace {

const mpi::Session& session() {
  static const mpi::Session running;
  return running;
}

Options spread(const Options& options = {}) {
  session();
  return mpi::across(MPI_COMM_WORLD, options);
}

int some_rank() { return GENERATE(0, 1) == 0 ? 0 : session().size() - 1; }

/// Never returns unless the monitor is stopped.
detail::JobResult wait_for_stop(detail::Monitor& monitor) {
  while (monitor.status() == Status::Converged) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {.held_out = {{.status = monitor.status()}}};
}

}  // namespace

TEST_CASE("a model equals that of one process, also with more ranks than machines") {
  const Synthetic data = clouds(280, GENERATE(3, 150), GENERATE(2, 3, 14));
  const Options options{.multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  CHECK(train(SoftMargin{}, Rbf{}, data.x, data.y, spread(options)).machines() ==
        train(SoftMargin{}, Rbf{}, data.x, data.y, options).machines());
}

TEST_CASE("probabilities equal those of one process") {
  const Synthetic data = clouds(120, 3, 4);
  CHECK(train_calibrated(SoftMargin{}, Rbf{}, data.x, data.y, spread()).probabilities(data.x) ==
        train_calibrated(SoftMargin{}, Rbf{}, data.x, data.y).probabilities(data.x));
}

TEST_CASE("cross-validation equals that of one process, also with more ranks than folds") {
  const Synthetic data = clouds(120, GENERATE(3, 150));
  const Validation three{.folds = 3};
  CHECK(cross_validate(SoftMargin{}, Rbf{0.01}, data.x, data.y, three, spread()).decision_values ==
        cross_validate(SoftMargin{}, Rbf{0.01}, data.x, data.y, three).decision_values);
}

TEST_CASE("a search's scores and model equal those of one process") {
  const Search search{.scaling = GENERATE(Scale::None, Scale::Auto)};
  const Index columns = GENERATE(3, 150);
  const auto check = [&](const auto& formulation, const Synthetic& data) {
    const auto alone = tune(formulation, Rbf{}, data.x, data.y, search);
    const auto shared = tune(formulation, Rbf{}, data.x, data.y, search, spread({.threads = 2}));
    CHECK(shared.trials == alone.trials);
    CHECK(shared.model.machines() == alone.model.machines());
  };
  check(NuSvm{}, clouds(60, columns, 3));
  check(EpsilonSvr{}, wave(60, columns));
  if (columns == 3 && search.scaling == Scale::Auto)
    check(SoftMargin{}, clouds(4200, 2));  // a race
}

TEST_CASE("each job runs once, and a rank that is busy is given no more") {
  const int busy = some_rank();
  const Options options = spread();
  const int ranks = session().size();
  detail::Monitor monitor({});
  const Index last = 39;
  std::atomic<Index> runs = 0;
  // The busy rank's first job ends only when the last job has been reached.
  const auto job = [&](Index j) {
    ++runs;
    if (j == last) monitor.stop(Status::Cancelled);
    if (j == busy && ranks > 1) wait_for_stop(monitor);
    return detail::JobResult{.held_out = {{{double(j), double(session().rank())}}}};
  };
  const auto results = options.scheduler().run({job, 1, std::vector<Index>(last + 1)}, monitor);
  Index mine = 0;
  for (Index j = 0; j <= last; ++j) {
    const std::vector<double>& values = results[j].held_out.at(0).values;
    CHECK(values[0] == double(j));
    CHECK((values[1] == busy) == (j == busy || ranks == 1));
    mine += values[1] == session().rank() ? 1 : 0;
  }
  CHECK(runs == mine);
}

TEST_CASE("an error in one rank's job stops the jobs of the others") {
  const int failing = some_rank();
  const Options options = spread();
  detail::Monitor monitor({});
  const auto job = [&](Index j) {
    if (j == failing) throw std::runtime_error("the disk is on fire");
    return wait_for_stop(monitor);
  };
  CHECK_THROWS_WITH(options.scheduler().run({job, 1, std::vector<Index>(1000)}, monitor),
                    "the disk is on fire");
}

TEST_CASE("an error on one rank ends the call on all, and the next call works") {
  const bool mine = some_rank() == session().rank();
  const Synthetic data = clouds(120, 2, 6);
  const Options options = spread();

  SECTION("before any job") {
    const Eigen::MatrixXd& x = data.x;
    CHECK_THROWS_WITH(train(SoftMargin{mine ? -1.0 : 1.0}, Rbf{}, x, data.y, options),
                      ContainsSubstring("C must be above 0"));
    CHECK_THROWS_AS(train(NuSvm{mine ? 1.0 : 0.3}, Rbf{}, Eigen::MatrixXd(x.topRows(119)),
                          Eigen::VectorXd(data.y.head(119)), options),
                    NoSolution);
  }
  SECTION("in the caller's own code") {
    const auto job = [&] {
      if (mine) read_libsvm("no such file");
      train(SoftMargin{}, Rbf{}, data.x, data.y, options);
    };
    CHECK_THROWS_WITH(mpi::together(options, job), ContainsSubstring("no such file"));
  }
  SECTION("in a callback") {
    Options throwing = options;
    if (mine) throwing.progress = [](const Progress&) { throw std::runtime_error("no terminal"); };
    CHECK_THROWS_WITH(tune(SoftMargin{}, Rbf{}, data.x, data.y, {}, throwing), "no terminal");
  }
  SECTION("between the search and the refit") {
    int calls = 0;
    const Metric metric{"late", [&](const Predictions&) {
                          if (mine && ++calls == 2) throw std::runtime_error("no score");
                          return 1.0;
                        }};
    const Search search{{.c = {1}, .gamma = {1}}, false, {.metric = metric}};
    CHECK_THROWS_WITH(tune(SoftMargin{}, Rbf{}, data.x, data.y, search, options), "no score");
  }
  CHECK(train(SoftMargin{}, Rbf{}, data.x, data.y, options).report().status == Status::Converged);
}

TEST_CASE("every rank learns which rows are not separable") {
  // The last row repeats the fourth under another label, so only one pair of classes fails.
  const Eigen::MatrixXd x = Eigen::Vector<double, 7>(0, 1, 10, 11, 20, 21, 11);
  const Eigen::VectorXd y = Eigen::Vector<double, 7>(0, 0, 1, 1, 2, 2, 2);
  const auto refusal = [](const auto& call) -> std::optional<NotSeparable> {
    try {
      call();
    } catch (const NotSeparable& error) {
      return error;
    }
    return std::nullopt;
  };
  const Options options = spread();

  SECTION("from training") {
    const auto alone = refusal([&] { train(HardMargin{}, Linear{}, x, y); });
    const auto shared = refusal([&] { train(HardMargin{}, Linear{}, x, y, options); });
    REQUIRE(alone);
    REQUIRE(shared);
    CHECK(shared->rows == std::vector<Index>{3, 6});
    CHECK(std::string(shared->what()) == alone->what());
  }
  SECTION("with the resolution") {
    const bool mine = some_rank() == session().rank();
    const auto job = [&] {
      if (mine) throw NotSeparable({2, 5, 8}, 0.1);
    };
    const auto shared = refusal([&] { mpi::together(options, job); });
    REQUIRE(shared);
    CHECK(shared->rows == std::vector<Index>{2, 5, 8});
    CHECK(shared->resolution == 0.1);
  }
}

TEST_CASE("a cancellation on one rank ends the call on all") {
  const bool mine = some_rank() == session().rank();
  const Synthetic data = clouds(120, 2, 3);
  const Options options = spread({.cancelled = [mine] { return mine; }});
  CHECK(train(SoftMargin{}, Rbf{}, data.x, data.y, options).report().status == Status::Cancelled);
  CHECK(tune(SoftMargin{}, Rbf{}, data.x, data.y, {}, options).status == Status::Cancelled);
}

TEST_CASE("a rank that has no job can cancel those that are running") {
  const Options options = spread();
  int polls = 0;
  const bool last = session().rank() == session().size() - 1;
  detail::Monitor monitor({.cancelled = [&] { return last && ++polls > 20; }});
  const auto job = [&](Index) { return wait_for_stop(monitor); };
  CHECK(options.scheduler().run({job, 1, {1}}, monitor)[0].held_out[0].status == Status::Cancelled);
}

TEST_CASE("ranks that hold different data are refused", "[several]") {
  const Options options = spread();
  const Synthetic data = clouds(60, 2, 3, 1 + session().rank());
  CHECK_THROWS_WITH(train(SoftMargin{}, Rbf{}, data.x, data.y, options),
                    ContainsSubstring("different data"));
}

TEST_CASE("a message of over 2 GB arrives whole", "[.][large]") {
  session();
  const detail::Communicator ranks(MPI_COMM_WORLD);
  constexpr Index size = (Index{1} << 31U) + 12345;
  constexpr Index step = 1'000'003;
  const auto mark = [](Index at) { return static_cast<char>(1 + at % 101); };
  std::string bytes;
  if (ranks.rank() == 1) {
    bytes.resize(size);
    for (Index at = size - 1; at >= 0; at -= step) bytes[at] = mark(at);
  }
  ranks.broadcast(bytes, 1);
  REQUIRE(std::ssize(bytes) == size);
  Index wrong = 0;
  for (Index at = size - 1; at >= 0; at -= step) wrong += bytes[at] != mark(at) ? 1 : 0;
  CHECK(wrong == 0);
}
