#include "worked_examples/lecture.hpp"

namespace lecture {

TEST_CASE("Example 2.1: the corners of a square, with a hard margin") {
  const Points points = square();
  const auto model = hinge::train(hinge::HardMargin{}, hinge::Linear{}, points.x, points.y, tight);

  check_line(model, 1, 0, 0);
  CHECK_THAT(model.margin_width(), near(2));
  CHECK_THAT(model.report().objective, near(-0.5));
  for (const double margin : points.margins(model)) CHECK_THAT(margin, near(1));
  CHECK_THAT(model.decision_function(Eigen::Vector2d(3, 7)) / model.weights().norm(), near(3));

  // The hyperplane is unique but the multipliers are not: any that meet these are optimal.
  const Eigen::VectorXd alpha = points.multipliers(model);
  CHECK_THAT(alpha[0], near(alpha[2]));
  CHECK_THAT(alpha[1], near(alpha[3]));
  CHECK_THAT(alpha[0] + alpha[1], near(0.5));
}

TEST_CASE("Example 2.1: C = 1000 gives the hard margin") {
  const auto [x, y] = square();
  const auto model = hinge::train(hinge::SoftMargin{.c = 1000}, hinge::Linear{}, x, y, tight);

  check_line(model, 1, 0, 0);
  CHECK_THAT(model.margin_width(), near(2));
  CHECK_THAT(model.report().objective, near(-0.5));
}

TEST_CASE("Example 2.1: C = 0.2 widens the band past the points") {
  const Points points = square();
  const auto model =
      hinge::train(hinge::SoftMargin{.c = 0.2}, hinge::Linear{}, points.x, points.y, tight);

  check_line(model, 0.8, 0, 0);  // b is the midpoint of [-0.2, 0.2]
  CHECK_THAT(model.margin_width(), near(2.5));
  CHECK_THAT(model.report().objective, near(-0.48));
  for (const double alpha : points.multipliers(model)) CHECK_THAT(alpha, near(0.2));
  for (const double margin : points.margins(model)) CHECK_THAT(1 - margin, near(0.2));
}

TEST_CASE("Example 2.1: nu = 0.5") {
  const auto [x, y] = square();
  const auto model = hinge::train(hinge::NuSvm{.nu = 0.5}, hinge::Linear{}, x, y, tight);
  const double rho = model.machine().rho.value();

  CHECK_THAT(rho, near(0.5));
  check_line(model, 0.5, 0, 0, rho);
  CHECK_THAT(model.margin_width(), near(2));
}

}  // namespace lecture
