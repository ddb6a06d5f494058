#include <cmath>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"
#include "support/user_kernels.hpp"

namespace hinge::test {
namespace {

TEST_CASE("A default gamma is the reciprocal of the mean distance from the mean row") {
  const Eigen::MatrixXd x{{0, 1}, {2, 1}, {4, 7}};  // the mean is (2, 3)
  const std::vector y{0, 0, 1};
  const auto gamma = [&](const BuiltinKernel& kernel) {
    const double dense = train(SoftMargin{}, kernel, x, y).kernel().gamma.value();
    CHECK_THAT(
        train(SoftMargin{}, kernel, SparseRowMatrix(x.sparseView()), y).kernel().gamma.value(),
        WithinRel(dense, 1e-14));
    return dense;
  };
  CHECK_THAT(gamma(Rbf{}), WithinRel(3.0 / (4 + 4 + 4 + 4 + 16), 1e-14));
  CHECK_THAT(gamma(Laplacian{}), WithinRel(3.0 / (2 + 2 + 2 + 2 + 4), 1e-14));
  CHECK_THAT(gamma(ChiSquared{}), WithinRel(3 / (4.0 / 2 + 4.0 / 6 + 1 + 1 + 16.0 / 10), 1e-14));
  CHECK_THAT(train(SoftMargin{}, RationalQuadratic{}, x, y).kernel().gamma.value(),
             WithinRel(gamma(Rbf{}), 1e-14));
}

TEST_CASE("Kernels for histograms refuse negative values, wherever they come") {
  const auto [x, y] = clouds(60, 3);
  const Eigen::MatrixXd counts = x.cwiseAbs();
  const BuiltinKernel kernel =
      GENERATE(as<BuiltinKernel>(), ChiSquared{}, Intersection{}, Rbf{} + Intersection{});
  const auto negative = ContainsSubstring("takes no negative values");
  CHECK_THROWS_WITH(train(SoftMargin{}, kernel, x, y), negative);
  CHECK_THROWS_WITH(train(SoftMargin{}, kernel, x, y, {.scaling = Scale::Auto}), negative);
  CHECK_THROWS_WITH(cross_validate(SoftMargin{}, kernel, x, y), negative);
  CHECK_THROWS_WITH(train(SoftMargin{}, kernel, counts, y, {.scaling = Scale::Standard}), negative);
  CHECK_THROWS_WITH(train(SoftMargin{}, kernel, counts, y).predict(Eigen::Vector3d(1, -2, 1)),
                    ContainsSubstring("x(0, 1) is -2"));
}

TEST_CASE("Scaling keeps a histogram kernel's data non-negative") {
  const auto [x, y] = clouds(200, 3);
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), ChiSquared{}, Intersection{});
  const Eigen::MatrixXd counts = 100 * (x.array() - x.minCoeff());
  const auto tuned = tune(SoftMargin{}, kernel, counts, y);
  CHECK(tuned.model.support_vectors().minCoeff() >= 0);
  CHECK(tuned.model.support_vectors().maxCoeff() <= 1);
  CHECK(*tuned.best->score >= *tune(SoftMargin{}, BuiltinKernel(), counts, y).best->score - 0.05);

  // A unit range takes any data, and a value below the training range counts as its lower end.
  const auto ranged = train(SoftMargin{}, kernel, x, y, {.scaling = Scale::UnitRange});
  const Eigen::VectorXd least = x.colwise().minCoeff();
  CHECK_THAT(ranged.decision_function((least.array() - 5).matrix()),
             WithinAbs(ranged.decision_function(least), 1e-9));
}

TEST_CASE("A user's kernel and a sum run in single precision where the RBF kernel does") {
  const auto [x, y] = clouds(2000, 8);
  CHECK(train(SoftMargin{}, RationalQuadratic{}, x, y).machine().single_precision);
  CHECK(train(SoftMargin{}, Rbf{} + 0.1 * Linear{}, x, y).machine().single_precision);
  CHECK_FALSE(train(SoftMargin{}, RationalQuadratic{}, x, y, {.tolerance = 1e-9})
                  .machine()
                  .single_precision);
}

/// It fades so slowly that a sample's exact distance matters however far out it is.
struct SlowlyFading {
  using Sum = SquaredDistance;
  static auto profile(Numbers auto sum) { return pow(1 + sum / 200, -0.05); }
};

TEST_CASE("Single precision does not cut short the distance to a sample far from the data") {
  const auto [x, y] = clouds(600, 200);
  const auto model = train(OneClass{0.5}, SlowlyFading{}, x);
  REQUIRE(model.machine().single_precision);
  const double total = model.coefficients().sum();
  CHECK_THAT(model.decision_function(Eigen::VectorXd::Constant(200, 1e40)),
             WithinAbs(total * std::pow(1e80, -0.05) + model.bias(), 1e-6));
}

/// Far out, its two factors overflow and underflow.
struct Damped {
  using Sum = SquaredDistance;
  static auto profile(Numbers auto sum) { return pow(1 + 6 * sum, 3) * exp(-6 * sum); }
};

TEST_CASE("A kernel that grows before it fades gives a far sample the bias") {
  const Eigen::MatrixXd x = Dice(3).matrix(1500, 3);
  const Eigen::VectorXi y = (x.col(0).array() > x.col(0).mean()).cast<int>();
  const auto damped = train(SoftMargin{}, Damped{}, x, y);
  const auto product = train(SoftMargin{}, Rbf{} * Polynomial{}, x, y);
  for (const double far : {1e6, 1e9, 1e20, 1e40}) {
    CHECK(damped.decision_function(Eigen::Vector3d(far, 0, 0)) == damped.bias());
    CHECK(product.decision_function(Eigen::Vector3d(far, 0, 0)) == product.bias());
  }
}

TEST_CASE("With a default gamma, the size of the data does not change a model") {
  const auto [signed_x, y] = clouds(1500, 3);
  const Eigen::MatrixXd x = signed_x.cwiseAbs();
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Rbf{}, Laplacian{}, ChiSquared{});
  const Eigen::MatrixXd queries = 2 * x.topRows(100);
  const Eigen::MatrixXd usual = train(SoftMargin{}, kernel, x, y).decision_function(queries);
  for (const double size : {1e7, 2e14, 1e15}) {
    CAPTURE(to_string(kernel.type), size);
    const auto model = train(SoftMargin{}, kernel, size * x, y);
    CHECK(distance(model.decision_function(size * queries), usual) < 0.01);
  }
}

struct RootOfProduct {
  using Sum = DotProduct;
  static auto profile(Numbers auto sum) { return sqrt(sum); }
};

TEST_CASE("A profile that is undefined on the data is an error, and otherwise is not") {
  const auto [x, y] = clouds(GENERATE(50, 1500), 3);
  const Eigen::MatrixXd centred = x.rowwise() - x.colwise().mean();
  CHECK_THROWS_WITH(train(SoftMargin{}, RootOfProduct{}, centred, y),
                    ContainsSubstring("gives nan") || ContainsSubstring("not a number"));
  CHECK(train(SoftMargin{}, RootOfProduct{}, x.cwiseAbs(), y).report().status == Status::Converged);
}

TEST_CASE("Sparse rows too large for sums of norms get exact distances") {
  // Pairs of rows, each pair at 1e9 in a column of its own, and 1 apart in the next.
  const Index rows = 2000;
  SparseRowMatrix x(rows, rows);
  Eigen::VectorXd y(rows);
  for (Index i = 0; i < rows; ++i) {
    x.insert(i, i / 2 * 2) = 1e9;
    if (i % 2 == 1) x.insert(i, i) = 1;
    y[i] = double(i % 2);
  }
  // Each pair is a hard-margin problem of its own, with alpha = 1 / (1 - K).
  const auto model = train(SoftMargin{100}, BuiltinKernel(Rbf{.gamma = 1}), x, y);
  CHECK(distance(model.multipliers(), Eigen::VectorXd::Constant(rows, 1 / (1 - std::exp(-1)))) <
        5e-3);
}

}  // namespace
}  // namespace hinge::test
