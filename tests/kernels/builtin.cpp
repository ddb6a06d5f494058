#include "hinge/kernels/builtin.hpp"

#include <cmath>

#include "support/catch.hpp"

TEST_CASE("Each built-in kernel follows its formula, on dense and sparse samples") {
  const auto check = [](const auto& x, const auto& z) {  // x.z = -5 and |x - z|^2 = 25
    CHECK(hinge::Linear{}(x, z) == -5);
    CHECK_THAT((hinge::Polynomial{3, 0.5, 1}(x, z)), WithinRel(-3.375, 1e-15));
    CHECK_THAT(hinge::Rbf{.gamma = 0.04}(x, z), WithinRel(std::exp(-1), 1e-15));
    CHECK_THAT(hinge::Rbf{.sigma = 5}(x, z), WithinRel(std::exp(-0.5), 1e-15));
    CHECK_THAT((hinge::Sigmoid{0.2, 3}(x, z)), WithinRel(std::tanh(2), 1e-15));
  };
  const Eigen::Vector3d x(1, 0, 2);
  const Eigen::Vector3d z(1, 0, -3);
  check(x, z);
  check(x.transpose(), z.cast<float>());
  check(Eigen::SparseVector<double>(x.sparseView()), Eigen::SparseVector<double>(z.sparseView()));
}

TEST_CASE("The kernels of other sums follow their formulas, and take 0 / 0 for 0") {
  const Eigen::Vector4d x(1, 0, 2, 0);
  const Eigen::Vector4d z(3, 0, 0.5, 2);
  CHECK(hinge::Intersection{}(x, z) == 1.5);
  CHECK_THAT(hinge::Laplacian{0.5}(-x, z), WithinRel(std::exp(-0.5 * (4 + 2.5 + 2)), 1e-15));
  CHECK_THAT(hinge::ChiSquared{0.5}(x, z), WithinRel(std::exp(-0.5 * (1 + 0.9 + 2)), 1e-15));
  CHECK_THROWS_WITH(hinge::Intersection{}(-x, z), ContainsSubstring("no negative values"));
}

TEST_CASE("A kernel that cannot be evaluated says why") {
  const Eigen::VectorXd x = Eigen::VectorXd::Ones(2);
  const Eigen::VectorXd longer = Eigen::VectorXd::Ones(3);
  CHECK_THROWS_WITH(hinge::Rbf{}(x, x), ContainsSubstring("gamma is not set"));
  CHECK_THROWS_WITH(hinge::Rbf({1, 1})(x, x), ContainsSubstring("not both"));
  CHECK_THROWS_WITH(hinge::Rbf{.sigma = 0}(x, x), ContainsSubstring("sigma must be positive"));
  CHECK_THROWS_WITH(hinge::Linear{}(x, longer), ContainsSubstring("differ in size"));
}
