#include <vector>

#include "hinge/detail/data/eigen.hpp"
#include "hinge/detail/data/fit_scaling.hpp"
#include "hinge/kernels/sums.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

Eigen::MatrixXd scaled(Scale method, const FeatureMatrix auto& x,
                       const std::vector<double>& weights = {}) {
  const detail::Samples samples = detail::as_samples(x);
  return detail::to_dense(detail::fit_scaling(method, samples, weights).apply(samples));
}

TEST_CASE("Each scaling maps columns as it says, and a constant one to zero") {
  const Eigen::MatrixXd x{{0, 5, -8}, {2, 5, 4}, {4, 5, 4}, {2, 5, 4}};
  const SparseRowMatrix sparse = x.sparseView();
  const auto check = [&](Scale method, const Eigen::MatrixXd& expected) {
    CHECK(distance(scaled(method, x), expected) < 1e-14);
    CHECK(distance(scaled(method, sparse), expected) < 1e-14);
  };
  const double a = std::sqrt(2.0);
  const double b = 1 / std::sqrt(3.0);
  check(Scale::None, x);
  check(Scale::Standard, Eigen::MatrixXd{{-a, 0, -3 * b}, {0, 0, b}, {a, 0, b}, {0, 0, b}});
  check(Scale::Range, Eigen::MatrixXd{{-1, 0, -1}, {0, 0, 1}, {1, 0, 1}, {0, 0, 1}});
  check(Scale::UnitRange, Eigen::MatrixXd{{0, 0, 0}, {0.5, 0, 1}, {1, 0, 1}, {0.5, 0, 1}});
  check(Scale::MaxAbs, Eigen::MatrixXd{{0, 0, -1}, {0.5, 0, 0.5}, {1, 0, 0.5}, {0.5, 0, 0.5}});
}

TEST_CASE("A column that varies only by rounding is constant") {
  const Scale method = GENERATE(Scale::Auto, Scale::Standard, Scale::Range, Scale::UnitRange);
  const double size = GENERATE(1e-20, 0.3, 1.0, 1e20);
  const auto near = [](auto value) {
    return Eigen::MatrixX<decltype(value)>{
        {value}, {std::nextafter(value, 2 * value)}, {std::nextafter(value, value / 2)}};
  };
  CHECK(scaled(method, near(size)).isZero(0));
  CHECK(scaled(method, near(static_cast<float>(size))).isZero(0));
  CHECK(scaled(method, near(static_cast<float>(size)).sparseView(0, 0)).isZero(0));
}

TEST_CASE("A small spread that is not rounding is scaled like any other") {
  const Eigen::MatrixXd expected{{-1}, {1}};
  CHECK(distance(scaled(Scale::Standard, Eigen::MatrixXd{{1}, {1 + 1e-9}}), expected) < 1e-6);
  CHECK(distance(scaled(Scale::Standard, Eigen::MatrixXd{{1e15}, {1e15 + 2}}), expected) < 1e-6);
  CHECK(distance(scaled(Scale::Standard, Eigen::MatrixXf{{1e7F}, {1e7F + 2}}), expected) < 1e-6);
}

TEST_CASE("Standardising is not upset by a large offset") {
  const Eigen::MatrixXd x = Dice(1).matrix(200, 2);
  const Eigen::MatrixXd timestamps = x.array() + 1.7e9;
  CHECK(distance(scaled(Scale::Standard, timestamps), scaled(Scale::Standard, x)) < 1e-5);
}

TEST_CASE("Dividing keeps sparse data sparse, and filling a huge matrix is refused") {
  SparseRowMatrix x(20000, 20000);
  x.setIdentity();
  const detail::Samples samples = detail::as_samples(x);
  CHECK(detail::fit_scaling(Scale::MaxAbs, samples, {}).apply(samples).stored_values() == 20000);
  CHECK_THROWS_WITH(detail::fit_scaling(Scale::Standard, samples, {}).apply(samples),
                    ContainsSubstring("max-abs"));
}

TEST_CASE("Automatic scaling goes by the data and not by their storage") {
  Dice dice(2);
  Eigen::MatrixXd table = 100 * dice.matrix(300, 3);
  table.col(2) = (table.col(2).array() > 0).cast<double>();
  Eigen::MatrixXd expected = scaled(Scale::Standard, table);
  expected.col(2) = table.col(2);
  CHECK(distance(scaled(Scale::Auto, table), expected) < 1e-14);
  CHECK(distance(scaled(Scale::Auto, SparseRowMatrix(table.sparseView())), expected) < 1e-14);

  const Eigen::MatrixXd text = dice.matrix(300, 500, 0.03).cwiseAbs();
  CHECK(scaled(Scale::Auto, text) == text);
  CHECK(scaled(Scale::Auto, SparseRowMatrix(text.sparseView())) == text);
}

TEST_CASE("The default gamma is one over the total variance, whatever shifts and empty columns") {
  const auto gamma = [](const auto& x) {
    return detail::default_gamma(detail::as_samples(x), {},
                                 [](double a, double b) { return SquaredDistance::term(a, b); });
  };
  const Eigen::MatrixXd x{{0, 1}, {2, 1}, {0, 5}, {2, 5}};  // variances 1 and 4
  Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(4, 50);
  padded.middleCols(7, 2) = x;

  CHECK_THAT(gamma(x), WithinRel(0.2, 1e-14));
  CHECK_THAT(gamma((x.array() + 1e9).matrix()), WithinRel(0.2, 1e-14));
  CHECK_THAT(gamma(SparseRowMatrix(padded.sparseView())), WithinRel(0.2, 1e-14));
  CHECK(gamma(Eigen::MatrixXd::Ones(3, 2)) == 1);
}

TEST_CASE("A scaling's columns must ascend and be finite") {
  CHECK_THROWS_WITH(Scaling({{2, 0, 1}, {1, 0, 1}}, true), ContainsSubstring("ascend"));
  CHECK_THROWS_WITH(Scaling({{2, 0, HUGE_VAL}}, true), ContainsSubstring("column 2"));
}

}  // namespace
}  // namespace hinge::test
