#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include "cold_fits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace hinge;
using namespace hinge::test;

TEST_CASE("held-out values equal those of cold fits, with scaling and gamma fitted on each fold") {
  const BuiltinKernel kernel = GENERATE(values<BuiltinKernel>(
      {Rbf{}, Rbf{.gamma = 0.01}, Linear{}, Polynomial{.degree = 2, .coef0 = 1}}));
  const Options options{.tolerance = 1e-7, .scaling = GENERATE(Scale::None, Scale::Range)};
  Synthetic data = clouds(90, GENERATE(3, 150));
  data.x(4, 0) = 25;  // moves the range and the variance of every training part that has it
  CAPTURE(kernel.type, kernel.gamma.has_value(), options.scaling, data.x.cols());

  const auto result = cross_validate(SoftMargin{2}, kernel, data.x, data.y, {.folds = 3}, options);
  const ColdFits cold = cold_fits(SoftMargin{2}, kernel, data, result.fold_of_row, options);
  CHECK(distance(result.decision_values, cold.decision_values) < 1e-4);
  CHECK(result.predictions == cold.predictions);
  CHECK(result.score == Approx(share_equal(cold.predictions, data.y)));
  CHECK((result.fold_scores[0] + result.fold_scores[1] + result.fold_scores[2]) / 3 ==
        Approx(result.score));
}

TEST_CASE("a combined kernel's default gamma is fitted on each fold") {
  const auto kernel = Rbf{} + Linear{};
  const Options options{.tolerance = 1e-7};
  Synthetic data = clouds(60, 3);
  data.x(4, 0) = 25;

  const auto result = cross_validate(SoftMargin{}, kernel, data.x, data.y, {.folds = 3}, options);
  const ColdFits cold = cold_fits(SoftMargin{}, kernel, data, result.fold_of_row, options);
  CHECK(distance(result.decision_values, cold.decision_values) < 1e-4);
}

TEST_CASE("many classes are predicted as by cold fits, though a fold lacks one") {
  Synthetic data = clouds(120, GENERATE(3, 150), 4);
  data.y[5] = 9;
  const BuiltinKernel kernel = GENERATE(values<BuiltinKernel>({Rbf{}, Linear{}}));
  const Options options{.tolerance = 1e-7,
                        .multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll),
                        .class_weights = ClassWeights::balanced()};
  const auto result = cross_validate(SoftMargin{5}, kernel, data.x, data.y, {}, options);
  CHECK(result.predictions ==
        cold_fits(SoftMargin{5}, kernel, data, result.fold_of_row, options).predictions);
}

TEST_CASE("regression is cross-validated in the targets' own units") {
  Synthetic data = wave(100, 3);
  data.y *= 1000;
  const Options options{.tolerance = 1e-7, .scaling = Scale::Standard};
  const auto result = cross_validate(EpsilonSvr{}, Rbf{}, data.x, data.y,
                                     {.metric = Metric::mean_squared_error()}, options);
  const ColdFits cold = cold_fits(EpsilonSvr{}, Rbf{}, data, result.fold_of_row, options);
  CHECK(distance(result.predictions, cold.predictions) < 0.01);
  CHECK(result.score == Approx((cold.predictions - data.y).squaredNorm() / 100));
}

TEST_CASE("nothing of a held-out row's label reaches its fold's model") {
  const Validation validation{.fold_of_row = plain_folds(84, 3)};
  const Options options{.scaling = GENERATE(Scale::None, Scale::Auto)};
  const auto check = [&](const auto& formulation, const Synthetic& data, const Options& with) {
    Eigen::VectorXd altered = data.y;
    for (Index i = 0; i < 84; ++i) altered[i] = validation.fold_of_row[i] == 1 ? 1 : data.y[i];
    const auto a = cross_validate(formulation, Rbf{0.01}, data.x, data.y, validation, with);
    const auto b = cross_validate(formulation, Rbf{0.01}, data.x, altered, validation, with);
    const bool classes = a.decision_values.size() > 0;
    const Eigen::VectorXd change =
        classes ? a.decision_values - b.decision_values : a.predictions - b.predictions;
    for (Index i = 0; i < 84; ++i) CHECK((change[i] == 0) == (validation.fold_of_row[i] == 1));
  };
  const Index columns = GENERATE(3, 150);
  check(EpsilonSvr{}, wave(84, columns), options);
  Options balanced = options;
  balanced.class_weights = ClassWeights::balanced();
  check(SoftMargin{}, clouds(84, columns), balanced);
}

TEST_CASE("folds are stratified, and follow from the seed") {
  Synthetic data = clouds(100, 2);
  for (Index i = 0; i < 100; ++i) data.y[i] = i < 10 ? 1 : 0;
  const auto folds = [&](std::uint64_t seed) {
    return cross_validate(SoftMargin{}, Rbf{}, data.x, data.y, {.seed = seed}).fold_of_row;
  };
  const std::vector<int> first = folds(1);
  for (int fold = 0; fold < 5; ++fold) {
    CHECK(std::count(first.begin(), first.begin() + 10, fold) == 2);
    CHECK(std::ranges::count(first, fold) == 20);
  }
  CHECK(folds(1) == first);
  CHECK(folds(2) != first);
}

TEST_CASE("a row of weight 0 is as no row, and other weights count in the score") {
  const Synthetic data = clouds(61, 2);
  std::vector<double> weights(61, 1.0);
  std::fill_n(weights.begin(), 20, 3.0);
  const Options fewer{.tolerance = 1e-7, .sample_weights = std::span(weights).first(60)};
  weights[60] = 0;
  const auto with = cross_validate(SoftMargin{}, Rbf{}, data.x, data.y, {},
                                   {.tolerance = 1e-7, .sample_weights = weights});
  const auto without = cross_validate(SoftMargin{}, Rbf{}, Eigen::MatrixXd(data.x.topRows(60)),
                                      Eigen::VectorXd(data.y.head(60)), {}, fewer);
  CHECK(distance(with.decision_values.head(60), without.decision_values) < 1e-5);
  double right = 0;
  for (Index i = 0; i < 60; ++i) right += with.predictions[i] == data.y[i] ? weights[i] : 0;
  CHECK(with.score == Approx(right / 100));
}

TEST_CASE("class-of-one.svm is cross-validated and tuned, and keeps every class") {
  const Dataset data = read_libsvm(input_path("hard/class-of-one.svm"));
  const auto result = cross_validate(SoftMargin{}, Rbf{}, data.x, data.y);
  const Synthetic dense{data.x, data.y};
  CHECK(result.predictions ==
        cold_fits(SoftMargin{}, Rbf{}, dense, result.fold_of_row, {}).predictions);
  CHECK(tune(SoftMargin{}, Rbf{}, dense.x, dense.y).model.classes().size() == 3);
}

TEST_CASE("leaving one out works, even where that leaves one class") {
  const Eigen::MatrixXd x{{0.0}, {1.0}, {2.0}, {9.0}};
  const Eigen::VectorXd y{{0, 0, 0, 1}};
  CHECK(cross_validate(SoftMargin{100}, Linear{}, x, y, {.folds = 4}).predictions ==
        Eigen::VectorXd::Zero(4));
}

TEST_CASE("a user's kernel on strings is evaluated about once for each pair of rows") {
  std::vector<std::string> words;
  std::vector<std::string> labels;
  for (int i = 0; i < 600; ++i) {
    words.emplace_back(i % 2 == 0 ? 1 + i % 5 : 12 + i % 7, 'a');
    labels.emplace_back(i % 2 == 0 ? "short" : "long");
  }
  std::atomic<int> calls = 0;
  const auto kernel = [&calls](const std::string& a, const std::string& b) {
    ++calls;
    return static_cast<double>(std::min(a.size(), b.size()));
  };
  const auto result = cross_validate(SoftMargin{}, kernel, words, labels, {.folds = 10});
  CHECK(result.predictions == labels);
  CHECK(calls < 600 * 600);
}

TEST_CASE("a precomputed kernel gives the scores of its formula") {
  const Synthetic data = clouds(60, 3);
  const Eigen::MatrixXd gram = data.x * data.x.transpose();
  const Options tight{.tolerance = 1e-7};
  CHECK(
      distance(cross_validate(SoftMargin{}, Precomputed{}, gram, data.y, {}, tight).decision_values,
               cross_validate(SoftMargin{}, Linear{}, data.x, data.y, {}, tight).decision_values) <
      1e-5);
}

TEST_CASE("calibrated cross-validation predicts as train_calibrated does on each fold") {
  const auto [x, y] = clouds(150, 2, GENERATE(2, 4));
  Options options{.tolerance = 1e-8,
                  .multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  if (GENERATE(false, true)) options.class_weights = {{1, 5}};
  const SoftMargin formulation{0.05};
  const auto result = cross_validate_calibrated(formulation, Rbf{}, x, y, {}, options, {.seed = 3});
  for (int fold = 0; fold < 5; ++fold) {
    options.sample_weights = {};
    for (const int own : result.fold_of_row) options.sample_weights.values.push_back(own != fold);
    const Eigen::VectorXd expected =
        train_calibrated(formulation, Rbf{}, x, y, options, {.seed = 3}).predict(x);
    for (Index i = 0; i < 150; ++i) {
      if (result.fold_of_row[i] == fold) CHECK(result.predictions[i] == expected[i]);
    }
  }
}

TEST_CASE("calibrated cross-validation never predicts a class that a fold's training part lacks") {
  const Eigen::MatrixXd x{{0}, {0.1}, {0.2}, {0.3}, {5}, {5.1}, {5.2}, {5.3}, {9}};
  const Eigen::VectorXd y{{0, 0, 0, 0, 1, 1, 1, 1, 2}};
  const Options options{.multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  CHECK(cross_validate_calibrated(SoftMargin{}, Linear{}, x, y, {.folds = 3}, options)
            .predictions[8] == 1);
}

TEST_CASE("cancelled cross-validation says so, and gives no score") {
  const Synthetic data = clouds(60, 3);
  const auto result =
      cross_validate(SoftMargin{}, Rbf{}, data.x, data.y, {}, {.cancelled = [] { return true; }});
  CHECK(result.status == Status::Cancelled);
  CHECK(std::isnan(result.score));
  CHECK(result.predictions.size() == 0);
}

TEST_CASE("cross-validation names what is wrong with its arguments") {
  const Synthetic data = clouds(12, 2, 3);
  const auto run = [&](const Validation& validation, const Options& options = {}) {
    cross_validate(SoftMargin{}, Rbf{}, data.x, data.y, validation, options);
  };
  CHECK_THROWS_WITH(run({.folds = 1}), ContainsSubstring("at least 2"));
  CHECK_THROWS_WITH(run({.folds = 13}), ContainsSubstring("13 folds"));
  CHECK_THROWS_WITH(run({.fold_of_row = {0, 1}}), ContainsSubstring("fold_of_row has 2"));
  CHECK_THROWS_WITH(run({.fold_of_row = std::vector(12, 4)}), ContainsSubstring("two folds"));
  CHECK_THROWS_WITH(run({.fold_of_row = std::vector(12, -1)}), ContainsSubstring("at least 0"));
  CHECK_THROWS_WITH(run({.metric = Metric::r_squared()}), ContainsSubstring("not a metric for"));
  CHECK_THROWS_WITH(run({.metric = Metric::auc()}), ContainsSubstring("two classes"));
  CHECK_THROWS_WITH(run({}, {.warm_start = train(SoftMargin{}, Rbf{}, data.x, data.y)}),
                    ContainsSubstring("warm_start"));
  CHECK_THROWS_AS(cross_validate(NuSvm{1}, Rbf{}, data.x, data.y), NoSolution);
}
