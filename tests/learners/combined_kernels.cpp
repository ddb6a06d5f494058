#include <cmath>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

using namespace hinge;

TEST_CASE("a combination of kernels trains as its Gram matrix does") {
  const test::Synthetic data = test::clouds(200, 3, 3);
  const Eigen::MatrixXd x = data.x.cwiseMax(0.0);
  const double gamma = 200 / (x.rowwise() - x.colwise().mean()).squaredNorm();
  Eigen::MatrixXd gram(200, 200);
  for (Index i = 0; i < 200; ++i) {
    for (Index j = 0; j < 200; ++j) {
      const double dot = x.row(i).dot(x.row(j));
      gram(i, j) = 2 * std::exp(-gamma * (x.row(i) - x.row(j)).squaredNorm()) * dot +
                   std::pow(0.1 * dot + 1, 2) * 0.5 +
                   x.row(i).cwiseAbs2().dot(x.row(j).cwiseAbs2()) + x.row(i).sum() * x.row(j).sum();
    }
  }
  const Options options{.tolerance = 1e-8};
  const auto expected =
      train(SoftMargin{}, Precomputed{}, gram, data.y, options).decision_function(gram);

  const auto kernel = 2 * Rbf{} * Linear{} +
                      Polynomial{.degree = 2, .gamma = 0.1, .coef0 = 1} * 0.5 +
                      FeatureMap([](const auto& v) { return v.cwiseAbs2(); }) +
                      [](const auto& a, const auto& b) { return a.sum() * b.sum(); };
  CHECK(test::distance(train(SoftMargin{}, kernel, x, data.y, options).decision_function(x),
                       expected) < 1e-5);
  const SparseRowMatrix sparse = x.sparseView();
  CHECK(
      test::distance(train(SoftMargin{}, kernel, sparse, data.y, options).decision_function(sparse),
                     expected) < 1e-5);
  const auto model = train(SoftMargin{}, kernel, x, data.y, options);
  CHECK(test::distance(model.decision_values(x.row(3)), expected.row(3).transpose()) < 1e-5);
  CHECK(check_semidefinite(kernel, x));
}

TEST_CASE("combinations refuse parts that make no kernel") {
  CHECK_THROWS_WITH(-1 * Rbf{}, ContainsSubstring("factor must be positive"));
  CHECK_THROWS_WITH(Linear{} + Rbf{.gamma = -1}, ContainsSubstring("gamma"));
  CHECK_THROWS_WITH(Linear{} + Precomputed{}, ContainsSubstring("precomputed"));
  const FeatureMap ragged([](int size) { return Eigen::VectorXd::Ones(size); });
  CHECK(ragged(3, 3) == 3);
  CHECK_THROWS_WITH(ragged(2, 3), ContainsSubstring("different sizes"));
}

TEST_CASE("true kernels pass the semidefinite check, at any rank and scale") {
  Eigen::MatrixXd x = test::Dice(1).matrix(300, 3) * GENERATE(1e-6, 1.0, 1e6);
  x.row(7) = x.row(200);
  x.row(9).setZero();
  CHECK(check_semidefinite(Linear{}, x));
  CHECK(check_semidefinite(Rbf{}, x));
  CHECK(check_semidefinite(Polynomial{.degree = 5, .coef0 = 1}, x));
}

TEST_CASE("one small negative eigenvalue fails the check, with a witness") {
  const Eigen::MatrixXd root = test::Dice(2).matrix(250, 249);
  const Eigen::MatrixXd gram = root * root.transpose() - 1e-3 * Eigen::MatrixXd::Identity(250, 250);
  const Definiteness found = check_semidefinite(Precomputed{}, gram);
  REQUIRE_FALSE(found);
  CHECK_THAT(found.witness.norm(), WithinAbs(1, 1e-12));
  CHECK_THAT(found.witness_value, WithinAbs(found.witness.dot(gram * found.witness), 1e-10));
  CHECK(found.witness_value < 0);
  CHECK(found.witness_value >= -1e-3 - 1e-10);
  CHECK_FALSE(check_semidefinite(Precomputed{}, Eigen::MatrixXd{{0, 1}, {1, 0}}));
}

TEST_CASE("the semidefinite check refuses an asymmetric function, and too many rows") {
  const auto lopsided = [](int a, int b) { return a == b ? 10.0 : double(a); };
  CHECK_THROWS_WITH(check_semidefinite(lopsided, std::vector<int>{1, 2}),
                    ContainsSubstring("symmetric"));
  CHECK_THROWS_WITH(check_semidefinite(Linear{}, Eigen::MatrixXd(max_semidefinite_rows + 1, 1)),
                    ContainsSubstring("at most 16384"));
}
