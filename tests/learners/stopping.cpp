#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// Cancels a call after some number of kernel values, and counts those that are computed too late.
/// The kernel sleeps through the time that steps are given to finish, so no clock is compared.
class Stopwatch {
 public:
  explicit Stopwatch(Index values) : allowed_(values) {}

  auto kernel() {
    return [this](double a, double b) {
      ++computed_;
      if (cancelled_) {
        std::call_once(slept_, [] { std::this_thread::sleep_for(std::chrono::milliseconds(40)); });
        ++late_;
      }
      return std::exp(-(a - b) * (a - b));
    };
  }

  Options options() {
    return {.threads = 2, .cancelled = [this] { return cancelled_ = computed_ >= allowed_; }};
  }

  /// Each thread may finish a strip of about 6,000 values, and begin one as the call is cancelled.
  bool stopped_at_once() const {
    return cancelled_ && late_ < 30'000 && computed_ < allowed_ + 3'000'000;
  }

 private:
  Index allowed_;
  std::atomic<Index> computed_ = 0;
  std::atomic<Index> late_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::once_flag slept_;
};

struct Line {
  explicit Line(Index rows) {
    Dice dice(1);
    for (Index i = 0; i < rows; ++i) {
      y.push_back(static_cast<int>(i % 2));
      x.push_back(dice.uniform() * 4 + 2 * y.back());
    }
  }

  std::vector<double> x;
  std::vector<int> y;
};

// With 20,000 rows, a first gradient takes up to 200 million values. The counts fall in the
// diagonal, and early and late in the gradient or the rounds.
TEST_CASE("Every formulation stops in the middle of any phase") {
  const Line line(20'000);
  const Index values = GENERATE(0, 60'000, 1'500'000);
  CAPTURE(values);
  const auto check = [&](const auto& formulation, const auto&... y) {
    Stopwatch watch(values);
    const auto model = train(formulation, watch.kernel(), line.x, y..., watch.options());
    CAPTURE(model.recipe().method);
    CHECK(watch.stopped_at_once());
    CHECK(model.report().status == Status::Cancelled);
    CHECK(std::isfinite(model.decision_function(1.0)));
  };
  check(OneClass{0.5});
  check(Svdd{0.5});
  check(NuSvm{0.5}, line.y);
  check(SoftMargin{}, line.y);
  check(NuSvr{}, line.x);
}

TEST_CASE("Calibration and cross-validation stop in the middle of any phase") {
  const Line line(20'000);
  const Index values = GENERATE(0, 150'000, 1'500'000);
  Stopwatch watch(values);
  CAPTURE(values);
  SECTION("calibration") {
    const auto model =
        train_calibrated(NuSvm{0.5}, watch.kernel(), line.x, line.y, watch.options());
    CHECK(model.report().status == Status::Cancelled);
  }
  SECTION("cross-validation") {
    const auto result =
        cross_validate(NuSvm{0.5}, watch.kernel(), line.x, line.y, {}, watch.options());
    CHECK(result.status == Status::Cancelled);
    CHECK(std::isnan(result.score));
  }
  CHECK(watch.stopped_at_once());
}

TEST_CASE("A dual QP that is stopped before it has a gradient returns a feasible point") {
  const Index n = 20'000;
  Stopwatch watch(0);
  const auto q = [kernel = watch.kernel()](Index i, Index j) {
    return kernel(double(i), double(j));
  };
  DualQp qp;
  qp.p.setZero(n);
  qp.upper.setOnes(n);
  qp.sum = 100;
  const QpSolution solution = solve_qp(q, qp, watch.options().solver());
  CHECK(watch.stopped_at_once());
  CHECK(solution.report.status == Status::Cancelled);
  CHECK(solution.alpha.sum() == 100);
  CHECK(solution.gradient.size() == 0);
}

TEST_CASE("A warm start that is stopped in its first gradient still predicts as it did") {
  const Line line(6000);
  const auto earlier = train(
      SoftMargin{}, [](double a, double b) { return std::exp(-(a - b) * (a - b)); }, line.x,
      line.y);
  REQUIRE(earlier.machine().rows.size() > 2000);
  Stopwatch watch(1'000'000);
  Options options = watch.options();
  options.warm_start = earlier;
  const auto stopped = train(SoftMargin{}, watch.kernel(), line.x, line.y, options);
  CHECK(watch.stopped_at_once());
  CHECK(stopped.machine().rows == earlier.machine().rows);
  CHECK_THAT(stopped.machine().bias, WithinAbs(earlier.machine().bias, 2e-3));
}

TEST_CASE("A call that is stopped before it has read the data gives a model that can be saved") {
  const Synthetic data = clouds(50, 3, 3);
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{}, Precomputed{});
  const detail::Learner learner(SoftMargin{}, kernel, data.x, data.y, {});
  const AnyModel model = detail::unfitted_model(
      learner, TrainingTasks(learner.targets, learner.options), Status::TimeLimit);
  std::stringstream file;
  save_model(file, model);
  const AnyModel loaded = load_model(file);
  CHECK(loaded.report().status == Status::TimeLimit);
  CHECK(loaded.decision_function(data.x).isZero(0));
}

}  // namespace
}  // namespace hinge::test
