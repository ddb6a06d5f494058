#include <cmath>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

using namespace hinge;

TEST_CASE("the objectives are those of the slacks and the multipliers") {
  const auto [x, y] = test::clouds(150, 3, 3);
  const Options options{.tolerance = 0.05,  // so that there is a gap to get right
                        .multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  const auto model = train(SoftMargin{.c = 2}, Linear{}, x, y, options);
  for (Index m = 0; m < 3; ++m) {
    const Diagnosis diagnosis = diagnose(model, x, y, m);
    CHECK(diagnosis.points.size() == (options.multiclass == Multiclass::OneVsAll ? 150 : 100));
    double slack = 0;
    for (const PointDiagnosis& point : diagnosis.points) slack += point.slack;
    const double half_norm = model.weights(m).squaredNorm() / 2;
    const Optimality found = optimality(model, m);
    CHECK_THAT(found.primal, WithinRel(half_norm + 2 * slack, 1e-9));
    CHECK_THAT(found.dual, WithinRel(model.multipliers(m).sum() - half_norm, 1e-9));
    CHECK_THAT(found.gap, WithinAbs(found.primal - found.dual, 1e-9));
    CHECK(found.kkt_violation <= 0.05);
  }
  CHECK_THROWS_WITH(diagnose(model, x, Eigen::VectorXd::Constant(150, 1.5).eval()),
                    ContainsSubstring("label 1.5"));
  CHECK_THROWS_WITH(diagnose(model, x, Eigen::VectorXd(y.head(3))), "x has 150 rows but y has 3");
  CHECK_THROWS_WITH(diagnose(model, x, y, 3), ContainsSubstring("no machine 3"));
}

TEST_CASE("a regressor's slacks make up its primal objective") {
  const auto [x, y] = test::wave(100, 2);
  const auto model = train(EpsilonSvr{.c = 3, .epsilon = 0.2}, Linear{}, x, y);
  CHECK_THAT(optimality(model).primal,
             WithinRel(model.weights().squaredNorm() / 2 + 3 * slacks(model, x, y).sum(), 1e-9));
  CHECK_THROWS_WITH(signed_distance(model, x), ContainsSubstring("no boundary"));
}

TEST_CASE("distances from a ball are measured from its surface") {
  const Eigen::MatrixXd x{{2, 0}, {-2, 0}, {0, 1}};
  const auto ball = train(Svdd{.nu = 0.1}, Linear{}, x, {.tolerance = 1e-9});
  const Eigen::MatrixXd points{{0, 0.5}, {3, 4}};
  CHECK(test::distance(signed_distance(ball, points), Eigen::Vector2d(1.5, -3)) < 1e-6);
  CHECK(test::distance(slacks(ball, points), Eigen::Vector2d(0, 21)) < 1e-6);
}
