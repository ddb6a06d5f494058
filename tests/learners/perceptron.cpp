#include <cmath>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/synthetic.hpp"

using namespace hinge;

TEST_CASE("the perceptron keeps to Novikoff's bound") {
  test::Dice dice(GENERATE(range(1, 21)));
  const bool offset = dice.chance(0.5);
  const Eigen::VectorXd teacher = dice.matrix(6, 1).normalized();
  Eigen::MatrixXd points = dice.matrix(200, 6);
  const double margin = dice.between(0.05, 0.5);
  if (offset) points.col(5).setOnes();  // an offset is the weight of a constant feature
  std::vector<Index> clear;
  for (Index i = 0; i < 200; ++i) {
    if (std::abs(points.row(i).dot(teacher)) >= margin) clear.push_back(i);
  }
  const Eigen::MatrixXd kept = points(clear, Eigen::seq(0, 5));
  const Eigen::MatrixXd x = kept.leftCols(offset ? 5 : 6);
  const Eigen::VectorXd y = (kept * teacher).cwiseSign();

  const auto model = train(Perceptron{.offset = offset, .max_passes = 100000}, x, y);
  CHECK(model.report().status == Status::Converged);
  CHECK(double(model.report().iterations) <=
        kept.rowwise().squaredNorm().maxCoeff() / margin / margin);
  CHECK(model.predict(x) == y);
}

TEST_CASE("smooth activations take gradient steps on every row") {
  const Activation activation = GENERATE(Activation::Logistic, Activation::Tanh);
  const auto [x, y] = test::clouds(60, 3);
  Eigen::VectorXd w = Eigen::VectorXd::Zero(3);
  double b = 0;
  for (Index step = 0; step < 180; ++step) {
    const Index i = step % 60;
    const double g = x.row(i).dot(w) + b;
    const double error = activation == Activation::Tanh ? 2 * y[i] - 1 - std::tanh(g)
                                                        : y[i] - 1 / (1 + std::exp(-g));
    w += 0.05 * error * x.row(i).transpose();
    b += 0.05 * error;
  }
  const auto model =
      train(Perceptron{.activation = activation, .learning_rate = 0.05, .max_passes = 3}, x, y);
  CHECK(test::distance(model.weights(), w) < 1e-12);
  CHECK_THAT(model.bias(), WithinAbs(b, 1e-12));
  CHECK(model.machine().training_error ==
        double((model.predict(x).array() != y.array()).count()) / 60);
}

TEST_CASE("the perceptron takes many classes, sparse data and scaling") {
  const Options options{.multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll),
                        .scaling = Scale::Standard};
  const Perceptron rule{.activation =
                            GENERATE(Activation::Step, Activation::Logistic, Activation::Tanh)};
  const Eigen::MatrixXd x{{1e6, 0},        {1e6 + 1, 0}, {1e6 + 9, 0},
                          {1e6 + 8, 1e-4}, {1e6, 1e-3},  {1e6 + 1, 9e-4}};
  const std::vector<std::string> y{"a", "a", "b", "b", "c", "c"};
  const auto model = train(rule, x, y, options);
  CHECK(model.report().status == Status::Converged);
  CHECK(model.predict(x) == y);
  CHECK(model.support_rows().empty());
  const SparseRowMatrix sparse = x.sparseView();
  CHECK(test::distance(train(rule, sparse, y, options).decision_function(sparse),
                       model.decision_function(x)) < 1e-9);
}

TEST_CASE("the perceptron gives one result whatever the features' indices") {
  const auto values = [](const char* name) {
    const auto data = read_libsvm(test::input_path(name));
    return train(Perceptron{}, data.x, data.y).decision_function(data.x);
  };
  CHECK(test::distance(values("same/hashed-indices.svm"), values("same/clean.svm")) < 1e-9);
}

TEST_CASE("the perceptron stops when asked, and refuses what it has no use for") {
  const test::Synthetic data = test::clouds(50, 2);
  const auto with = [&](const Options& options, const Perceptron& rule = {}) {
    return train(rule, data.x, data.y, options);
  };
  const auto stopped = with({.max_seconds = 0});
  CHECK(stopped.report().status == Status::TimeLimit);
  CHECK(stopped.machine().training_error == 1.0);  // every point is on the boundary of w = 0

  CHECK_THROWS_WITH(with({.tolerance = 0.1}), ContainsSubstring("no use for tolerance"));
  CHECK_THROWS_WITH(with({.cache_mb = 1}), ContainsSubstring("cache_mb"));
  CHECK_THROWS_WITH(with({.shrinking = false}), ContainsSubstring("shrinking"));
  CHECK_THROWS_WITH(with({.max_iterations = 1}), ContainsSubstring("max_passes"));
  CHECK_THROWS_WITH(with({.sample_weights = std::vector<double>(50, 2)}),
                    ContainsSubstring("sample_weights"));
  CHECK_THROWS_WITH(with({.class_weights = ClassWeights::balanced()}),
                    ContainsSubstring("class_weights"));
  CHECK_THROWS_WITH(with({.warm_start = stopped}), ContainsSubstring("warm_start"));
  CHECK_THROWS_WITH(with({}, {.learning_rate = 0}), ContainsSubstring("learning_rate"));
  CHECK_THROWS_WITH(with({}, {.max_passes = 0}), ContainsSubstring("max_passes"));
  CHECK_THROWS_WITH(diagnose(stopped, data.x, data.y), "a perceptron has no margins");
}
