#include <atomic>
#include <cmath>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {

TEST_CASE("Repeated rows give the model of weighted rows, for about as many kernel values") {
  const Synthetic once = clouds(600, 3);
  const Eigen::MatrixXd x = once.x.replicate(5, 1);
  const Eigen::VectorXd y = once.y.replicate(5, 1);
  std::atomic<Index> calls = 0;
  const auto kernel = [&](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    ++calls;
    return std::exp(-(a - b).squaredNorm());
  };
  const auto weighted = train(SoftMargin{5}, kernel, once.x, once.y);
  const Index weighted_calls = calls.exchange(0);
  const auto repeated = train(SoftMargin{1}, kernel, x, y);
  CHECK(calls < 2 * weighted_calls);
  CHECK(distance(repeated.decision_function(once.x), weighted.decision_function(once.x)) < 5e-3);
}

TEST_CASE("A fit that has a time limit and is stopped early still scores nearly as well as any") {
  // Normal clouds of unit variance whose centres are 2 apart: at best, 84.1% are right.
  constexpr Index rows = 30'000;
  Synthetic data{Dice(3).matrix(rows, 8), Eigen::VectorXd(rows)};
  for (Index i = 0; i < rows; ++i) {
    data.y[i] = 2 * i < rows ? -1 : 1;  // Sorted by class, as many files are.
    data.x(i, 0) += data.y[i];
  }
  // Cancelling part of the way through one sample makes the stop the same on any machine.
  const Index finished = GENERATE(1, 4);
  const Recipe recipe = GENERATE(recipe_of(SoftMargin{}), recipe_of(NuSvm{0.45}));
  bool stop = false;
  const auto watch = [&](const Progress& now) {
    stop |= now.solved >= finished && now.iterations > 300;
  };
  const auto model =
      train_any(recipe, Rbf{0.1}, data.x, data.y,
                {.max_seconds = 1e6, .progress = watch, .cancelled = [&] { return stop; }})
          .as<Classifier<Eigen::VectorXd>>();
  REQUIRE(model.report().status == Status::Cancelled);
  CHECK((model.predict(data.x).array() == data.y.array()).count() > rows * 82 / 100);
}

TEST_CASE("A sparse matrix that is given up is freed once scaled, and gives the same model") {
  const Synthetic data = clouds(200, 6);
  const Options options{.scaling = GENERATE(Scale::None, Scale::Standard)};
  SparseRowMatrix x = data.x.sparseView();
  const AnyModel kept = train_any(SoftMargin{}, Rbf{}, x, data.y, options);
  REQUIRE(x.nonZeros() == 1200);
  const SparseRowMatrix* const watched = &x;
  const AnyModel given = train_any(SoftMargin{}, Rbf{}, std::move(x), data.y, options);
  CHECK(watched->nonZeros() == (options.scaling == Scale::None ? 1200 : 0));
  CHECK(given.decision_function(data.x) == kept.decision_function(data.x));
}

TEST_CASE("Rows of weight 0 do not make a time limit's samples smaller") {
  const Synthetic data = clouds(20'000, 3);
  std::vector<double> weights(20'000);
  std::fill_n(weights.begin(), 600, 1.0);
  Index problems = 0;
  const auto watch = [&](const Progress& now) { problems = now.problems; };
  train(SoftMargin{}, Rbf{}, data.x, data.y,
        {.max_seconds = 1e6, .progress = watch, .sample_weights = weights});
  CHECK(problems == 1);
}

TEST_CASE("A fit of many classes that has a time limit is stopped with every machine trained") {
  const Synthetic data = clouds(12'000, 4, 4);
  bool stop = false;
  const auto watch = [&](const Progress& now) { stop |= now.solved > 7; };
  const auto model = train(
      SoftMargin{}, Rbf{}, data.x, data.y,
      {.threads = 1, .max_seconds = 1e6, .progress = watch, .cancelled = [&] { return stop; }});
  REQUIRE(model.report().status == Status::Cancelled);
  for (const Machine& machine : model.machines()) CHECK(!machine.rows.empty());
}

}  // namespace hinge::test
