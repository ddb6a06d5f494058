// The kernel trick. No line separates a ring from a ring around it, but a plane does once each
// point is mapped to (x1^2, sqrt(2) x1 x2, x2^2). Training needs only inner products of mapped
// points, and those are (x.z)^2, so the map need never be computed.

#include <cmath>
#include <hinge/hinge.hpp>
#include <iostream>
#include <numbers>

int main() {
  // Eight points at radius 1, and eight at radius 2.
  Eigen::MatrixXd x(16, 2);
  Eigen::VectorXd y(16);
  for (int i = 0; i < 16; ++i) {
    const double radius = i < 8 ? 1 : 2;
    const double angle = i * std::numbers::pi / 4;
    x.row(i) << radius * std::cos(angle), radius * std::sin(angle);
    y[i] = i < 8 ? -1 : 1;
  }

  try {
    hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y);
  } catch (const hinge::NotSeparable&) {
    std::cout << "no line separates the rings\n";
  }

  // The long way, through the map, and the short way, through the kernel.
  const hinge::FeatureMap map([](const Eigen::VectorXd& v) {
    return Eigen::Vector3d(v[0] * v[0], std::numbers::sqrt2 * v[0] * v[1], v[1] * v[1]);
  });
  const hinge::Polynomial kernel{.degree = 2, .gamma = 1};
  const hinge::Options precise{.tolerance = 1e-8};
  const auto by_map = hinge::train(hinge::HardMargin{}, map, x, y, precise);
  const auto by_kernel = hinge::train(hinge::HardMargin{}, kernel, x, y, precise);

  // Both find g(x) = 2/3 |x|^2 - 5/3, whose boundary is a circle.
  for (const double radius : {0.0, 1.0, 2.0, 3.0}) {
    const Eigen::Vector2d point(0.6 * radius, 0.8 * radius);
    std::cout << "at radius " << radius << ", g = " << by_map.decision_function(point)
              << " by the map and " << by_kernel.decision_function(point) << " by the kernel\n";
  }

  // Not every function has a map behind it. One that has gives a positive semidefinite matrix.
  std::cout << std::boolalpha << "(x.z)^2 passes the check: "
            << hinge::check_semidefinite(kernel, x).positive_semidefinite << '\n'
            << "tanh(x.z) passes the check: "
            << hinge::check_semidefinite(hinge::Sigmoid{.gamma = 1}, x).positive_semidefinite
            << '\n';
  return 0;
}
