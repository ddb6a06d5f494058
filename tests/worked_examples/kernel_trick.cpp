#include <cmath>
#include <numbers>

#include "support/synthetic.hpp"
#include "worked_examples/lecture.hpp"

namespace lecture {
namespace {

constexpr hinge::Polynomial squared_product{.degree = 2, .gamma = 1};

Eigen::MatrixXd quadratic_features(const Eigen::MatrixXd& x) {
  Eigen::MatrixXd phi(x.rows(), 3);
  phi << x.col(0).cwiseAbs2(), std::numbers::sqrt2 * x.rowwise().prod(), x.col(1).cwiseAbs2();
  return phi;
}

Eigen::MatrixXd ring(double radius) {
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(8, 0, 7) * std::numbers::pi / 4;
  Eigen::MatrixXd x(8, 2);
  x << radius * angles.cos(), radius * angles.sin();
  return x;
}

TEST_CASE("The kernel trick: (x.z)^2 is an inner product of quadratic features") {
  const auto [x, y] = overlapping();
  const Eigen::MatrixXd phi = quadratic_features(x);
  CHECK_THAT(squared_product(x.row(0), x.row(1)), near(phi.row(0).dot(phi.row(1))));

  const auto implicit = hinge::train(hinge::SoftMargin{}, squared_product, x, y, tight);
  const auto mapped = hinge::train(hinge::SoftMargin{}, hinge::Linear{}, phi, y, tight);
  CHECK(hinge::test::distance(implicit.decision_function(x), mapped.decision_function(phi)) < 1e-6);
}

TEST_CASE("The kernel trick: a circle") {
  const auto [x, y] = two_classes(ring(2), ring(1));
  CHECK_THROWS_AS(hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y), hinge::NotSeparable);

  const auto model = hinge::train(hinge::HardMargin{}, squared_product, x, y, tight);
  CHECK_THAT(model.report().objective, near(-4.0 / 9));
  for (const Eigen::Vector2d& z : {Eigen::Vector2d(0, 0), {1, 0}, {0.3, -1.7}, {-3, 2}}) {
    CHECK_THAT(model.decision_function(z), near(2.0 / 3 * z.squaredNorm() - 5.0 / 3));
  }
}

TEST_CASE("The kernel trick: XOR") {
  const Points points =
      two_classes(Eigen::MatrixXd{{1, 1}, {-1, -1}}, Eigen::MatrixXd{{1, -1}, {-1, 1}});
  const hinge::Polynomial kernel{.degree = 2, .gamma = 1, .coef0 = 1};
  const auto model = hinge::train(hinge::HardMargin{}, kernel, points.x, points.y, tight);

  for (const double alpha : points.multipliers(model)) CHECK_THAT(alpha, near(0.125));
  for (const Eigen::Vector2d& z : {Eigen::Vector2d(0, 0), {1, 1}, {0.3, -1.7}, {-3, 2}}) {
    CHECK_THAT(model.decision_function(z), near(z[0] * z[1]));
  }
}

TEST_CASE("The Gaussian kernel by sigma has gamma = 1 / (2 sigma^2)") {
  const auto [x, y] = overlapping();
  const auto by_sigma = hinge::train(hinge::SoftMargin{}, hinge::Rbf{.sigma = 2}, x, y);
  const auto by_gamma = hinge::train(hinge::SoftMargin{}, hinge::Rbf{.gamma = 0.125}, x, y);

  CHECK(by_sigma.decision_function(x) == by_gamma.decision_function(x));
}

TEST_CASE("The sigmoid's Gram matrix can have a negative eigenvalue") {
  const hinge::Sigmoid k{.gamma = 1};
  const Eigen::Vector2d a(1, 0);
  const Eigen::Vector2d b(2, 0);

  CHECK(k(a, a) * k(b, b) - k(a, b) * k(b, a) < 0);  // the product of the two eigenvalues
}

TEST_CASE("A trained machine is a two-layer network") {
  const auto [x, y] = overlapping();
  const auto model = hinge::train(hinge::SoftMargin{}, hinge::Rbf{.gamma = 0.5}, x, y, tight);
  const Eigen::RowVector2d input(1.5, 2.1);

  const Eigen::VectorXd hidden =
      (-0.5 * (model.support_vectors().rowwise() - input).rowwise().squaredNorm()).array().exp();
  const Eigen::VectorXd output_weights = model.multipliers().cwiseProduct(y(model.support_rows()));
  CHECK_THAT(output_weights.dot(hidden) + model.bias(), near(model.decision_function(input)));
}

}  // namespace
}  // namespace lecture
