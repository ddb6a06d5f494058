// The perceptron against the SVM. Both find a line that separates the classes. The perceptron
// stops at the first that it meets; the SVM finds the one that leaves the most room.

#include <hinge/hinge.hpp>
#include <iostream>

int main() {
  const Eigen::MatrixXd x{{3, 1}, {-1, 2}, {2, 4}, {-2, -1}, {1, 2}, {0, -2}};
  const Eigen::VectorXd y{{1, -1, 1, -1, 1, -1}};

  // From w = 0, each mistake adds y x to w and y to b, which turns the line towards that point.
  const auto show = [](const hinge::PerceptronUpdate& update) {
    const Eigen::VectorXd w = update.weights();
    std::cout << "pass " << update.pass << ", mistake on row " << update.row << ": w = (" << w[0]
              << ", " << w[1] << "), b = " << update.bias << '\n';
  };
  const auto perceptron = hinge::train(hinge::Perceptron{.on_update = show}, x, y);
  std::cout << to_string(perceptron.report().status) << " after " << perceptron.report().iterations
            << " updates\n";

  const auto svm = hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y, {.tolerance = 1e-8});

  // The room that a line leaves is its distance from the nearest point.
  const auto room = [&](const auto& model) {
    return hinge::signed_distance(model, x).cwiseProduct(y).minCoeff();
  };
  std::cout << "the nearest point is " << room(perceptron) << " from the perceptron's line, and "
            << room(svm) << " from the SVM's\n";
  return 0;
}
