#include "hinge/hinge.hpp"
#include "support/catch.hpp"

// Maximise U = x1 x2 + 2 x1 subject to 4 x1 + 2 x2 = 60, in the variables u = 4 x1 and v = 2 x2.
TEST_CASE("Lagrange multipliers: utility under a budget") {
  const Eigen::Matrix2d q{{0, -0.125}, {-0.125, 0}};  // indefinite, but convex along the budget
  const auto best =
      hinge::solve_qp(q, {.p = Eigen::Vector2d(-0.5, 0), .sum = 60}, {.tolerance = 1e-9});

  CHECK_THAT(best.alpha[0] / 4, WithinAbs(8, 1e-6));
  CHECK_THAT(best.alpha[1] / 2, WithinAbs(14, 1e-6));
  CHECK_THAT(best.report.objective, WithinAbs(-128, 1e-6));
  CHECK_THAT(best.multiplier, WithinAbs(-4, 1e-6));
}
