#include <array>
#include <limits>
#include <list>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test::front_door {

TEST_CASE("Every form of x trains the same model") {
  const auto [raw, labels] = clouds(60, 4);
  const Eigen::VectorXd y = labels;
  const Eigen::MatrixXd x = (4 * raw).array().round();  // exact in single precision, with zeros
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const auto values = [&](const auto& form) {
    return train(SoftMargin{}, kernel, form, y, {.tolerance = 1e-9}).decision_function(form);
  };
  const Eigen::MatrixXd expected = values(x);
  using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Floats floats = x.cast<float>();
  const Eigen::MatrixXd tiled = x.replicate(2, 2);
  SparseRowMatrix uncompressed = x.sparseView();
  uncompressed.reserve(Eigen::VectorXi::Constant(60, 2));

  CHECK(distance(values(Eigen::Map<const Floats>(floats.data(), 60, 4)), expected) < 1e-6);
  CHECK(distance(values(tiled.bottomRightCorner(60, 4)), expected) < 1e-6);
  CHECK(distance(values(x.array() + 100), expected) < 1e-6);
  CHECK(distance(values(uncompressed), expected) < 1e-6);
  CHECK(distance(values(Eigen::SparseMatrix<float>(floats.sparseView())), expected) < 1e-6);
}

TEST_CASE("Slices by seq are batches and samples") {
  const auto [x, y] = clouds(20, 3);
  const auto model = train(SoftMargin{}, BuiltinKernel(Linear{}), x, y);
  const Eigen::VectorXd all = model.decision_function(x);
  const auto odd = Eigen::seq(1, 19, 2);

  CHECK(distance(model.decision_function(x(odd, Eigen::seqN(0, 3))), all(odd)) < 1e-12);
  CHECK_THAT(model.decision_function(x(4, Eigen::seq(0, 2, 1))), WithinAbs(all[4], 1e-12));
}

TEST_CASE("The names of hinge and of Eigen can be used together") {
  using namespace Eigen;  // NOLINT(google-build-using-namespace)
  using namespace hinge;  // NOLINT(google-build-using-namespace)
  STATIC_REQUIRE(FeatureMatrix<SparseMatrix<float>>);
}

TEST_CASE("A column of samples that is taken for one sample is refused with the cure") {
  const auto [x, y] = clouds(20, 3);
  const Eigen::MatrixXd column = x.col(0);
  CHECK_THROWS_WITH(train(SoftMargin{}, BuiltinKernel(), column, y).predict(x.col(0)),
                    ContainsSubstring("a vector is one sample"));
}

TEST_CASE("A model that has lost its labels is a harmless warm start, and no classifier") {
  const auto [x, y] = clouds(40, 3, 4);
  const auto cold = train(SoftMargin{}, BuiltinKernel(), x, y);
  const Model<>& bare = cold;

  CHECK(train(SoftMargin{}, BuiltinKernel(), x, y, {.warm_start = bare}).machines() ==
        cold.machines());
  CHECK_THROWS_WITH(Classifier<Eigen::VectorXd>(bare.expansion(), bare.recipe(), {0, 1, 2}),
                    ContainsSubstring("3 classes cannot have 6 machines"));
}

TEST_CASE("Predictions have the type of the labels") {
  enum class Size { Small = 7, Large = -2 };
  const Eigen::MatrixXd x{{0}, {1}, {5}, {6}};
  const auto predicted = [&](const auto& y) {
    return train(SoftMargin{10}, BuiltinKernel(Linear{}), x, y).predict(x);
  };
  const std::vector sizes{Size::Small, Size::Small, Size::Large, Size::Large};
  const std::vector flags{true, true, false, false};
  const std::vector<std::int64_t> huge{(1LL << 60) + 1, (1LL << 60) + 1, 1LL << 60, 1LL << 60};
  const Eigen::RowVector4f fractions(0.25, 0.25, 0.5, 0.5);

  CHECK(predicted(sizes) == sizes);
  CHECK(predicted(flags) == flags);
  CHECK(predicted(huge) == huge);
  CHECK(predicted(fractions) == fractions.transpose());
  CHECK(predicted(std::list{"b", "b", "a", "a"}) == std::vector<std::string>{"b", "b", "a", "a"});
}

TEST_CASE("Fault: the decision value's sign depends on which label came first") {
  const Eigen::MatrixXd x{{-1}, {1}};
  const auto slope = [&](double first, double second) {
    return train(SoftMargin{}, BuiltinKernel(Linear{}), x, Eigen::VectorXd{{first, second}})
        .weights()[0];
  };
  CHECK_THAT(slope(2, 9), WithinAbs(1, 1e-9));
  CHECK_THAT(slope(9, 2), WithinAbs(-1, 1e-9));
}

TEST_CASE("Many classes take a machine for each pair, or one for each class") {
  auto [x, y] = clouds(100, 5, 5);
  for (Index i = 0; i < 100; ++i) x(i, i % 5) += 20;
  const auto pairs = train(SoftMargin{}, BuiltinKernel(Rbf{}), x, y);
  const auto each =
      train(SoftMargin{}, BuiltinKernel(Rbf{}), x, y, {.multiclass = Multiclass::OneVsAll});

  CHECK(pairs.machines().size() == 10);
  CHECK(each.machines().size() == 5);
  CHECK(pairs.predict(x) == y);
  CHECK(each.predict(x) == y);
}

TEST_CASE("A limit returns a usable model that says it stopped early") {
  const Synthetic data = clouds(300, 5, 3);
  const auto check = [&](const auto& formulation) {
    const auto status = [&](const Options& options) {
      const auto model = train(formulation, BuiltinKernel(Rbf{}), data.x, data.y, options);
      CHECK(model.decision_function(data.x).allFinite());
      return model.report().status;
    };
    CHECK(status({.max_iterations = 3}) == Status::IterationLimit);
    CHECK(status({.max_seconds = 0}) == Status::TimeLimit);
    CHECK(status({.cancelled = [] { return true; }}) == Status::Cancelled);
  };
  check(SoftMargin{});
  check(HardMargin{});
  check(NuSvm{});
  check(EpsilonSvr{});
  check(NuSvr{});
}

TEST_CASE("Bad data are refused with the argument and the cause") {
  const auto refuses = [](const auto& x, const Eigen::VectorXd& y, const char* cause) {
    CHECK_THROWS_WITH(train(SoftMargin{}, BuiltinKernel(Rbf{}), x, y), ContainsSubstring(cause));
  };
  const auto [x, y] = clouds(10, 3);
  const auto model = train(SoftMargin{}, BuiltinKernel(Rbf{}), x, y);
  for (const double bad : {std::nan(""), -HUGE_VAL, 1e200}) {
    Eigen::MatrixXd spoiled = x;
    spoiled(7, 2) = bad;
    SparseRowMatrix sparse = x.sparseView();
    sparse.coeffRef(7, 2) = bad;
    refuses(spoiled, y, "x(7, 2) is");
    refuses(sparse, y, "x(7, 2) is");
    CHECK_THROWS_WITH(model.predict(spoiled), ContainsSubstring("x(7, 2) is"));
    CHECK_THROWS_WITH(model.predict(spoiled.row(7)), ContainsSubstring("finite"));
    CHECK_THROWS_WITH(train(EpsilonSvr{}, BuiltinKernel(Rbf{}), x, Eigen::VectorXd(spoiled.col(2))),
                      ContainsSubstring("y[7] is"));
  }
  refuses(x, y / 0.0, "y[0] is");
  refuses(Eigen::MatrixXd(0, 3), {}, "no rows");
  refuses(Eigen::MatrixXd(10, 0), y, "no columns");
  refuses(x, y.head(9), "x has 10 rows but y has 9");
  refuses(x, Eigen::VectorXd::Constant(10, 4), "only one class, 4");
  refuses(Dice(1).matrix(5000, 1), Dice(2).matrix(5000, 1), "use regression");
  // Past the limits, before any of it is evaluated.
  const Index huge = Index{1} << 31U;
  refuses(Eigen::MatrixXd::Zero(huge, 1), y, "limit of 2147483646 rows");
  refuses(Eigen::MatrixXd::Zero(10, huge), y, "limit of 2147483647 columns");
}

TEST_CASE("A sparse Map whose indices or offsets are out of range is refused") {
  const Eigen::VectorXd y{{0, 1}};
  const auto model = train(SoftMargin{}, BuiltinKernel(), Eigen::MatrixXd::Identity(2, 2), y);
  const auto refuses = [&](std::array<int, 3> offsets, std::array<int, 2> indices,
                           const char* cause) {
    const auto check = [&](const auto& x) {
      for (const BuiltinKernel& kernel :
           std::array<BuiltinKernel, 3>{Rbf{}, Linear{}, Precomputed{}}) {
        CHECK_THROWS_WITH(train(SoftMargin{}, kernel, x, y), ContainsSubstring(cause));
      }
      CHECK_THROWS_WITH(tune(SoftMargin{}, BuiltinKernel(), x, y, {.validation = {.folds = 2}}),
                        ContainsSubstring(cause));
      CHECK_THROWS_WITH(model.predict(x), ContainsSubstring(cause));
    };
    const std::array values{1.0, 2.0};
    check(
        Eigen::Map<const SparseRowMatrix>(2, 2, 2, offsets.data(), indices.data(), values.data()));
    check(Eigen::Map<const Eigen::SparseMatrix<double>>(2, 2, 2, offsets.data(), indices.data(),
                                                        values.data()));
  };
  refuses({0, 1, 2}, {0, 2}, "x has an entry at");
  refuses({0, 1, 2}, {0, 100'000'000}, "100000000");
  refuses({0, 1, 2}, {-5, 1}, "-5");
  refuses({0, 100'000'000, 2}, {0, 1}, "offsets");
  refuses({-1, 1, 2}, {0, 1}, "offsets");
}

TEST_CASE("A parameter out of range is refused by name") {
  const Synthetic data = clouds(10, 3);
  const auto refuses = [&](const char* cause, const auto& formulation,
                           const BuiltinKernel& kernel = {}, const Options& options = {}) {
    CHECK_THROWS_WITH(train(formulation, kernel, data.x, data.y, options),
                      ContainsSubstring(cause));
  };
  for (const double bad : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    refuses("C must", SoftMargin{bad});
    refuses("C must", EpsilonSvr{bad});
    refuses("C must", NuSvr{bad});
    refuses("nu must", NuSvm{bad});
    refuses("nu must", NuSvr{1, bad});
    refuses("gamma must", SoftMargin{}, Rbf{bad});
    refuses("tolerance must", SoftMargin{}, {}, {.tolerance = bad});
    refuses("weight of class 1", SoftMargin{}, {}, {.class_weights = {{1, bad}}});
    CHECK_THROWS_WITH(train(OneClass{bad}, BuiltinKernel(), data.x), ContainsSubstring("nu must"));
    CHECK_THROWS_WITH(train(Svdd{bad}, BuiltinKernel(), data.x), ContainsSubstring("nu must"));
  }
  refuses("nu must", NuSvm{1.5});
  refuses("epsilon must", EpsilonSvr{1, -1});
  refuses("degree must", SoftMargin{}, Polynomial{0});
  refuses("coef0 must", SoftMargin{}, Sigmoid{1, HUGE_VAL});
  refuses("must be square", SoftMargin{}, Precomputed{});
  refuses("cache_mb must", SoftMargin{}, {}, {.cache_mb = -1});
  refuses("threads must", SoftMargin{}, {}, {.threads = -1});
  refuses("max_iterations must", SoftMargin{}, {}, {.max_iterations = -1});
  refuses("max_seconds must", SoftMargin{}, {}, {.max_seconds = -1});
  refuses("sample_weights has 2", SoftMargin{}, {}, {.sample_weights = {1, 1}});
  refuses("sample_weights[1]", SoftMargin{}, {}, {.sample_weights = -data.y});
  refuses("all 0", SoftMargin{}, {}, {.sample_weights = 0 * data.y});
  refuses("only one class", SoftMargin{}, {}, {.sample_weights = data.y});
  refuses("names 5, which is not a class", SoftMargin{}, {}, {.class_weights = {{5, 2}}});
  refuses("names 1 twice", SoftMargin{}, {}, {.class_weights = {{1, 2}, {1.0, 3}}});
  refuses("weight of class 1 is 1e+300", SoftMargin{}, {}, {.class_weights = {{1, 1e300}}});
  refuses("no use for weights", HardMargin{}, {}, {.class_weights = ClassWeights::balanced()});
  refuses("classification only", EpsilonSvr{}, {}, {.class_weights = {{1, 2}}});
}

TEST_CASE("A precomputed kernel must be symmetric, and new rows must be as wide") {
  const auto [x, y] = clouds(20, 3);
  Eigen::MatrixXd table = x.lazyProduct(x.transpose());
  const BuiltinKernel precomputed = Precomputed{};
  const auto model = train(SoftMargin{}, precomputed, table, y);
  CHECK_THROWS_WITH(model.predict(x), ContainsSubstring("each of the 20 training rows"));
  CHECK_THROWS_WITH(train(Svdd{}, precomputed, table), ContainsSubstring("constant diagonal"));
  CHECK_THROWS_WITH(train(SoftMargin{}, precomputed, table, y, {.scaling = Scale::Range}),
                    ContainsSubstring("cannot be scaled"));
  table(2, 9) += 1;
  CHECK_THROWS_WITH(train(SoftMargin{}, precomputed, table, y), ContainsSubstring("symmetric"));
}

}  // namespace hinge::test::front_door
