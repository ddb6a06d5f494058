#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test::training_options {

/// Trains any formulation; those that need no labels ignore y.
template <Formulation F>
auto fit(const F& formulation, const Eigen::MatrixXd& x, const Eigen::VectorXd& y, Options options,
         const BuiltinKernel& kernel = Rbf{}) {
  options.tolerance = 1e-9;
  if constexpr (F::goal == Goal::Novelty) {
    return train(formulation, kernel, x, options);
  } else {
    return train(formulation, kernel, x, y, options);
  }
}

void for_each_soft_formulation(const auto& check) {
  check(SoftMargin{2});
  check(NuSvm{0.4});
  check(EpsilonSvr{2});
  check(NuSvr{2, 0.4});
  check(OneClass{0.3});
  check(Svdd{0.3});
}

TEST_CASE("Fault: weights are ignored, or zero weights shift indices") {
  const Scale scaling = GENERATE(Scale::None, Scale::Standard, Scale::Range);
  Synthetic data = clouds(90, 3, 3);
  data.x.row(0) *= 1000;  // it has no weight, so it must not reach gamma or the scaling
  data.y[0] = 77;         // nor the classes
  std::vector<int> weights;
  std::vector<Index> copies;
  for (Index i = 0; i < 90; ++i) {
    weights.push_back(static_cast<int>(i % 4));
    copies.insert(copies.end(), weights.back(), i);
  }
  for_each_soft_formulation([&](const auto& formulation) {
    CAPTURE(scaling, recipe_of(formulation).method);
    const auto weighted =
        fit(formulation, data.x, data.y, {.scaling = scaling, .sample_weights = weights});
    const auto copied =
        fit(formulation, data.x(copies, Eigen::seqN(0, 3)), data.y(copies), {.scaling = scaling});
    CHECK(distance(weighted.decision_function(data.x), copied.decision_function(data.x)) < 1e-6);
    for (const Index row : weighted.support_rows()) CHECK(weights[row] > 0);
  });
}

TEST_CASE("Class weights, given or balanced, are weights on the classes' rows") {
  const auto [x, thirds] = clouds(90, 3, 3);
  const Eigen::VectorXd y = thirds.cwiseMin(1);  // 30 of class 0 and 60 of class 1
  const Eigen::MatrixXd& features = x;
  const auto values = [&](const Options& options) {
    return fit(SoftMargin{}, features, y, options, Rbf{.gamma = 0.3}).decision_function(features);
  };
  CHECK(distance(values({.class_weights = {{1, 4}}}),
                 values({.sample_weights = 1 + 3 * y.array()})) < 1e-7);
  CHECK(distance(values({.class_weights = ClassWeights::balanced()}),
                 values({.class_weights = {{0, 1.5}, {1, 0.75}}})) < 1e-7);
}

TEST_CASE("A warm start reaches the same optimum, from any earlier model of the same rows") {
  const Synthetic data = clouds(150, 3, 3);
  const BuiltinKernel kernel = Rbf{.gamma = 0.3};
  const WarmStart stranger =
      fit(SoftMargin{50}, data.x, clouds(150, 1, 4).y, {.scaling = Scale::Range}, Polynomial{});
  const auto check = [&](const auto& formulation) {
    CAPTURE(recipe_of(formulation).method);
    const auto cold = fit(formulation, data.x, data.y, {}, kernel);
    const auto fewer = fit(formulation, data.x.topRows(120), data.y.head(120), {}, kernel);
    const auto from = [&](const WarmStart& earlier) {
      const auto warm = fit(formulation, data.x, data.y, {.warm_start = earlier}, kernel);
      CHECK(distance(warm.decision_function(data.x), cold.decision_function(data.x)) < 1e-5);
      return warm.report().iterations;
    };
    CHECK(from(cold) < cold.report().iterations / 4);
    from(fewer);
    from(stranger);
  };
  for_each_soft_formulation(check);
  check(HardMargin{});
}

TEST_CASE("A warm start from a model of other rows is refused") {
  const Synthetic all = clouds(200, 3);
  const Eigen::MatrixXd old = all.x.topRows(100);
  const Eigen::MatrixXd fresh = all.x.bottomRows(100);
  const Eigen::VectorXd y = all.y.head(100);
  const auto refused = ContainsSubstring("trained on other rows");
  const Scale scaling = GENERATE(Scale::None, Scale::Standard);
  const auto check = [&](const auto& kernel) {
    const Options options{.scaling = scaling,
                          .warm_start = train(SoftMargin{}, kernel, old, y, {.scaling = scaling})};
    CHECK_THROWS_WITH(train(SoftMargin{}, kernel, fresh, y, options), refused);
    CHECK_THROWS_WITH(train(SoftMargin{}, kernel, old.topRows(50), y.head(50), options), refused);
    CHECK_NOTHROW(train(SoftMargin{}, kernel, all.x, all.y, options));
    CHECK_NOTHROW(
        train(SoftMargin{}, BuiltinKernel(), Eigen::MatrixXf(all.x.cast<float>()), all.y, options));
    CHECK_NOTHROW(
        train(SoftMargin{}, BuiltinKernel(), SparseRowMatrix(all.x.sparseView()), all.y, options));
  };
  check(BuiltinKernel(Rbf{}));
  check(BuiltinKernel(Linear{}));
  check([](const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return a.dot(b); });
  CHECK_THROWS_WITH(
      train(SoftMargin{}, BuiltinKernel(), old, y, {.warm_start = train(Perceptron{}, old, y)}),
      ContainsSubstring("perceptron"));
}

TEST_CASE("A warm start recognises samples of any type by their kernel") {
  struct Word {
    double length;
  };
  const auto kernel = [](const Word& a, const Word& b) { return a.length * b.length; };
  const Eigen::VectorXd y{{0, 1}};
  const std::vector<Word> words{{1}, {3}};
  const Options options{.warm_start = train(SoftMargin{}, kernel, words, y)};
  CHECK_NOTHROW(train(SoftMargin{}, kernel, words, y, options));
  CHECK_THROWS_WITH(train(SoftMargin{}, kernel, std::vector<Word>{{1}, {4}}, y, options),
                    ContainsSubstring("its row 1 is not row 1 of x"));
}

TEST_CASE("A row of weight 0 may hold any value") {
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Polynomial{12, 0.05, 1},
                                        Polynomial{}, Rbf{}, Sigmoid{0.1});
  Synthetic data = clouds(61, GENERATE(3, 120));
  data.x = data.x / std::sqrt(data.x.cols() / 3);
  data.x.row(0).setConstant(GENERATE(1e30, -1e120));
  const Eigen::MatrixXd x = data.x.bottomRows(60);
  const Eigen::VectorXd y = data.y.tail(60);
  Options options{.tolerance = 1e-8, .sample_weights = std::vector<double>(61, 1)};
  options.sample_weights.values[0] = 0;
  CAPTURE(kernel.type, kernel.degree, x.cols(), data.x(0, 0));

  const auto expected = train(SoftMargin{}, kernel, x, y, {.tolerance = 1e-8});
  CHECK(distance(train(SoftMargin{}, kernel, data.x, data.y, options).decision_function(x),
                 expected.decision_function(x)) < 1e-6);
  CHECK(distance(train(SoftMargin{}, 1 * kernel, data.x, data.y, options).decision_function(x),
                 expected.decision_function(x)) < 1e-6);
  CHECK(distance(
            cross_validate(SoftMargin{}, kernel, data.x, data.y, {}, options)
                .decision_values.tail(60),
            cross_validate(SoftMargin{}, kernel, x, y, {}, {.tolerance = 1e-8}).decision_values) <
        1e-6);
}

TEST_CASE("A warm start saves steps after a change of C, and with rows added") {
  const auto [x, y] = clouds(1500, 5);
  const BuiltinKernel kernel = Rbf{.gamma = 0.2};
  const Index cold = train(SoftMargin{1}, kernel, x, y).report().iterations;
  const Eigen::MatrixXd first_rows = x.topRows(1480);
  for (const auto& earlier :
       {train(SoftMargin{0.95}, kernel, x, y),
        train(SoftMargin{1}, kernel, first_rows, Eigen::VectorXd(y.head(1480)))}) {
    CHECK(train(SoftMargin{1}, kernel, x, y, {.warm_start = earlier}).report().iterations < cold);
  }
}

TEST_CASE("Fault: scaling is refitted on the test set") {
  auto [x, y] = clouds(100, 3);
  x.col(0) = 1000 * x.col(0).array() + 5e4;
  const Eigen::RowVectorXd mean = x.colwise().mean();
  const Eigen::RowVectorXd deviation = (x.rowwise() - mean).colwise().norm() / 10;
  const auto standardised = [&](const Eigen::MatrixXd& raw) -> Eigen::MatrixXd {
    return (raw.rowwise() - mean).array().rowwise() / deviation.array();
  };
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const auto model = fit(SoftMargin{}, x, y, {.scaling = Scale::Standard}, kernel);
  const auto by_hand = fit(SoftMargin{}, standardised(x), y, {}, kernel);

  Eigen::MatrixXd fresh = x.topRows(5).array() + 1;
  fresh.col(1).setZero();
  const Eigen::MatrixXd expected = by_hand.decision_function(standardised(fresh));
  CHECK(distance(model.decision_function(fresh), expected) < 1e-6);
  CHECK(distance(model.decision_function(SparseRowMatrix(fresh.sparseView())), expected) < 1e-6);
  CHECK_THAT(model.decision_function(fresh.row(2)), WithinAbs(expected(2), 1e-6));
}

TEST_CASE("With scaling, regression does not depend on the targets' units") {
  const Synthetic data = wave(100, 2);
  const double unit = GENERATE(1e-6, 1e6);
  const auto check = [&](const auto& formulation) {
    const auto predicted = [&](const Eigen::VectorXd& y) -> Eigen::ArrayXd {
      return fit(formulation, data.x, y, {.scaling = Scale::Auto}).predict(data.x);
    };
    CHECK(distance(predicted(unit * (data.y.array() + 50)) / unit - 50, predicted(data.y)) < 1e-6);
  };
  check(EpsilonSvr{});
  check(NuSvr{});
}

}  // namespace hinge::test::training_options
