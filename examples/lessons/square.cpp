// The hard margin: of all the lines that separate two classes, take the one farthest from both.
// Here the classes are the right and the left corners of a square.

#include <hinge/hinge.hpp>
#include <iostream>

int main() {
  // One sample a row, and a label for each.
  const Eigen::MatrixXd x{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  const Eigen::VectorXd y{{1, 1, -1, -1}};

  const auto model = hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y);

  // The boundary is g(x) = w.x + b = 0. The empty band runs from g = -1 to g = +1.
  const Eigen::VectorXd w = model.weights();
  std::cout << "w = (" << w[0] << ", " << w[1] << "), b = " << model.bias() + 0.0 << '\n'
            << "the band is " << model.margin_width() << " wide\n";

  // All four corners touch the band, though two are enough to hold it in place: the boundary is
  // unique, and the choice of support vectors is not.
  for (const auto& point : hinge::diagnose(model, x, y).points) {
    std::cout << "corner " << point.row << " is " << to_string(point.place) << '\n';
  }
  std::cout << model.support_rows().size() << " of them are support vectors\n";

  // A new point's class is the sign of g, and its distance from the boundary is g / |w|.
  const Eigen::Vector2d point(3, 7);
  std::cout << "(3, 7) is in class " << model.predict(point) << ", at distance "
            << hinge::signed_distance(model, point) << '\n';
  return 0;
}
