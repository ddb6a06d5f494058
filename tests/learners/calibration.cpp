#include <cmath>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/synthetic.hpp"

using namespace hinge;

namespace {

template <class M>
double log_loss_of(const M& model, const FeatureMatrix auto& x, const Eigen::VectorXd& y) {
  const Eigen::MatrixXd p = model.probabilities(x);
  const std::vector<double>& classes = model.classes();
  double sum = 0;
  for (Index i = 0; i < y.size(); ++i) {
    sum -= std::log(p(i, std::ranges::find(classes, y[i]) - classes.begin()));
  }
  return sum / double(y.size());
}

}  // namespace

TEST_CASE("pairwise coupling recovers the probabilities that the pairs came from") {
  const std::vector<double> truth{0.05, 0.6, 0.001, 0.149, 0.2};
  std::vector<double> pairwise;
  for (const auto [later, earlier] : detail::sides_of(5, Multiclass::OneVsOne)) {
    pairwise.push_back(truth[later] / (truth[later] + truth[earlier]));
  }
  std::vector<double> p(5);
  couple_pairwise(pairwise, p);
  for (int k = 0; k < 5; ++k) CHECK_THAT(p[k], WithinAbs(truth[k], 1e-6));

  // Three classes that beat each other in a ring are equally probable.
  p.resize(3);
  couple_pairwise(std::vector<double>{1, 0, 1}, p);
  for (const double each : p) CHECK_THAT(each, WithinAbs(1.0 / 3, 1e-6));
}

TEST_CASE("on two values of g, Platt's sigmoid passes through the mean targets") {
  const double size = GENERATE(1.0, 1e8);
  const std::vector<double> g{size, size, -size, -size};
  const std::vector<double> y{1, -1, 1, -1};
  const PlattSigmoid sigmoid = detail::PlattFit(g, y, std::vector<double>{6, 2, 2, 16}).sigmoid();
  // 8 positives have the target 9/10, and 18 negatives 1/20.
  CHECK_THAT(sigmoid(size), WithinAbs((6 * 0.9 + 2 * 0.05) / 8, 1e-6));
  CHECK_THAT(sigmoid(-size), WithinAbs((2 * 0.9 + 16 * 0.05) / 18, 1e-6));
}

TEST_CASE("the sigmoid is that of machines trained from nothing on each fold") {
  const BuiltinKernel kernel = GENERATE(BuiltinKernel(Linear{}), BuiltinKernel(Rbf{.gamma = 2}));
  const auto [x, y] = test::clouds(150, 3);
  std::vector<double> weights(150);
  std::vector<int> classes(150);
  for (int i = 0; i < 150; ++i) weights[i] = i % 7, classes[i] = i % 2;
  const Options options{.tolerance = 1e-8, .sample_weights = weights, .class_weights = {{1, 3}}};
  const auto model = train_calibrated(SoftMargin{}, kernel, x, y, options, {.folds = 4, .seed = 9});

  const std::vector<int> fold_of = detail::assign_folds(weights, classes, 4, 9);
  std::vector<double> g;
  std::vector<double> signs;
  std::vector<double> kept;
  for (int fold = 0; fold < 4; ++fold) {
    Options part = options;
    for (int i = 0; i < 150; ++i) part.sample_weights.values[i] *= fold_of[i] == fold ? 0 : 1;
    const Eigen::VectorXd values = train(SoftMargin{}, kernel, x, y, part).decision_function(x);
    for (int i = 0; i < 150; ++i) {
      if (fold_of[i] != fold) continue;
      g.push_back(values[i]);
      signs.push_back(2 * y[i] - 1);
      kept.push_back(weights[i]);
    }
  }
  const PlattSigmoid expected = detail::PlattFit(g, signs, kept).sigmoid();
  CHECK_THAT(model.sigmoids()[0].a, WithinAbs(expected.a, 1e-5));
  CHECK_THAT(model.sigmoids()[0].b, WithinAbs(expected.b, 1e-5));
  CHECK(model.machines() == train(SoftMargin{}, kernel, x, y, options).machines());
}

TEST_CASE("a calibrated model predicts its most probable class") {
  const int classes = GENERATE(2, 4);
  const Multiclass strategy = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll);
  const auto [x, y] = test::clouds(240, 3, classes);
  const auto model = train_calibrated(SoftMargin{}, Rbf{}, x, y, {.multiclass = strategy});
  const Eigen::MatrixXd p = model.probabilities(x);
  const Eigen::VectorXd predicted = model.predict(x);
  CHECK(p.minCoeff() >= 0);
  CHECK(test::distance(p.rowwise().sum(), Eigen::VectorXd::Ones(240)) < 1e-12);
  for (Index i = 0; i < 240; ++i) REQUIRE(p(i, Index(predicted[i])) == p.row(i).maxCoeff());
  CHECK(test::distance(model.probabilities(x.row(5)), p.row(5).transpose()) < 1e-6);
  CHECK(model.predict(x.row(5)) == predicted[5]);
  CHECK(log_loss_of(model, x, y) < 0.7 * std::log(classes));
}

TEST_CASE("class weights decide a calibrated model's predictions, and not its probabilities") {
  const auto [x, tenths] = test::clouds(600, 2, 10);
  const Eigen::VectorXd y = tenths.cwiseMin(GENERATE(1, 2));  // Class 0 has a tenth of the rows.
  const Options options{.class_weights = ClassWeights::balanced()};
  const auto model = train_calibrated(SoftMargin{}, Rbf{}, x, y, options);
  const Eigen::VectorXd expected = train(SoftMargin{}, Rbf{}, x, y, options).predict(x);
  CHECK(model.predict(x) == expected);
  for (Index i = 0; i < 20; ++i) CHECK(model.predict(x.row(i)) == expected[i]);
  CHECK_THAT(model.probabilities(x).col(0).mean(), WithinAbs(0.1, 0.02));

  const CalibratedClassifier most_probable(model.classifier(), model.sigmoids());
  CHECK((most_probable.predict(x).array() == 0).count() < (expected.array() == 0).count() / 2);
}

TEST_CASE("a machine that has memorised noise is not confident") {
  test::Dice dice(3);
  const Eigen::MatrixXd x = dice.matrix(400, 5);
  const Eigen::VectorXd y = dice.matrix(400, 1).cwiseSign();
  const auto model = train_calibrated(HardMargin{}, Rbf{.gamma = 1}, x, y);
  CHECK(model.classifier().predict(x) == y);
  CHECK(model.probabilities(x).maxCoeff() < 0.7);
}

TEST_CASE("calibration is never inverted on tiny sets") {
  const int each = GENERATE(1, 2, 3, 4);
  const double c = GENERATE(0.01, 1.0, 100.0);
  const double gamma = GENERATE(0.1, 100.0);
  CAPTURE(each, c, gamma);
  Eigen::MatrixXd x(2 * each, 1);
  Eigen::VectorXd y(2 * each);
  for (int i = 0; i < 2 * each; ++i) y[i] = i < each ? 0 : 1, x(i, 0) = i + 3 * y[i];
  const auto model = train_calibrated(SoftMargin{.c = c}, Rbf{.gamma = gamma}, x, y);
  CHECK(model.sigmoids()[0].a < 0);
  CHECK(model.predict(x) == y);
}

TEST_CASE("calibration keeps a class of one, and takes a nu that a fold could not") {
  const auto data = read_libsvm(test::input_path("hard/class-of-one.svm"));
  const Options options{.multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  const auto model = train_calibrated(SoftMargin{.c = 10}, Rbf{}, data.x, data.y, options);
  const Eigen::MatrixXd p = model.probabilities(data.x);
  REQUIRE(p.cols() == 3);
  for (Index k = 0; k < 3; ++k) {
    Index likeliest = 0;
    p.col(k).maxCoeff(&likeliest);
    CHECK(data.y[likeliest] == model.classes()[k]);
  }

  const Eigen::MatrixXd x{{0}, {1}, {2}, {3}, {4}, {5}, {9}, {10}};
  const Eigen::VectorXd y{{0, 0, 0, 0, 0, 0, 1, 1}};
  CHECK(train_calibrated(NuSvm{.nu = 0.5}, Rbf{}, x, y).predict(x) == y);
}

TEST_CASE("calibration reports a stop, and refuses bad arguments") {
  const auto [x, y] = test::clouds(100, 2, 3);
  const auto stopped =
      train_calibrated(SoftMargin{}, Rbf{}, x, y, {.cancelled = [] { return true; }});
  CHECK(stopped.report().status == Status::Cancelled);
  CHECK(stopped.probabilities(x).allFinite());
  const auto limited = train_calibrated(SoftMargin{}, Rbf{}, x, y, {.max_iterations = 2});
  CHECK(limited.report().status == Status::IterationLimit);
  CHECK_THROWS_WITH(train_calibrated(SoftMargin{}, Rbf{}, x, y, {}, {.folds = 1}),
                    ContainsSubstring("folds"));
  CHECK_THROWS_WITH(CalibratedClassifier(stopped.classifier(), {{}}),
                    "there are 1 sigmoids for 3 machines");
}

TEST_CASE("held-out log loss is within 2% of LIBSVM's") {
  struct Case {
    const char* name;
    double c;
    double gamma;
    Scale scaling;
    double libsvm;  // from svm-train -b 1 and svm-predict -b 1, version 3.24
  };
  const Case set = GENERATE(Case{"svmguide1", 2, 2, Scale::Range, 0.08676},
                            Case{"reuters", 4, 1, Scale::None, 0.07701},
                            Case{"letter", 16, 4, Scale::None, 0.09962});
  const auto path = test::data_path(set.name);
  const auto data = read_libsvm(path);
  const auto held_out = read_libsvm(path.string() + ".t");
  const auto model = train_calibrated(SoftMargin{.c = set.c}, Rbf{.gamma = set.gamma}, data.x,
                                      data.y, {.scaling = set.scaling});
  CHECK(log_loss_of(model, held_out.x, held_out.y) < 1.02 * set.libsvm);
}
