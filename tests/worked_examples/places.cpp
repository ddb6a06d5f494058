#include <array>
#include <cmath>
#include <utility>

#include "hinge/hinge.hpp"
#include "lecture.hpp"
#include "support/catch.hpp"

using namespace hinge;

TEST_CASE("the places of the overlapping classes' points") {
  const auto [x, y] = lecture::overlapping();
  using Counts = std::array<Index, 4>;
  const auto [c, expected] =
      GENERATE(std::pair(0.2, Counts{9, 3, 6, 2}), std::pair(5.0, Counts{13, 3, 2, 2}),
               std::pair(1000.0, Counts{13, 3, 2, 2}));
  const auto model = train(SoftMargin{.c = c}, Linear{}, x, y, {.tolerance = GENERATE(1e-3, 1e-9)});
  const Diagnosis found = diagnose(model, x, y);
  CHECK(Counts{found.count(Place::Outside), found.count(Place::OnMargin),
               found.count(Place::InsideBand), found.count(Place::Misclassified)} == expected);
  for (const PointDiagnosis& point : found.points) {
    CHECK((point.slack > 1) == (point.place == Place::Misclassified));
  }
}

TEST_CASE("slacks and distances on the square") {
  const auto [x, y] = lecture::square();
  const auto model = train(SoftMargin{.c = 0.2}, Linear{}, x, y, {.tolerance = 1e-9});
  for (const PointDiagnosis& point : diagnose(model, x, y).points) {
    CHECK_THAT(point.slack, WithinAbs(0.2, 1e-6));
  }
  CHECK_THAT(signed_distance(model, Eigen::Vector2d(3, 7)), WithinAbs(3, 1e-6));
  CHECK_THAT(signed_distance(model, Eigen::Vector2d(-2, 0)), WithinAbs(-2, 1e-6));
  CHECK_THAT(optimality(model).primal, WithinAbs(0.48, 1e-6));
  CHECK_THAT(optimality(model).dual, WithinAbs(0.48, 1e-6));
}

TEST_CASE("a feature map is a kernel, and the sigmoid need not be") {
  const FeatureMap squares([](const Eigen::VectorXd& v) {
    return Eigen::Vector3d(v[0] * v[0], std::sqrt(2.0) * v[0] * v[1], v[1] * v[1]);
  });
  CHECK_THAT(squares(Eigen::Vector2d(1, 2), Eigen::Vector2d(3, -4)), WithinAbs(25, 1e-12));
  // tanh 1 * tanh 4 < (tanh 2)^2, so the determinant is negative.
  CHECK_FALSE(check_semidefinite(Sigmoid{.gamma = 1}, Eigen::MatrixXd{{1}, {2}}));
}
