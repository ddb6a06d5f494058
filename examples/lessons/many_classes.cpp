// Many classes. A machine tells two sides apart, so k classes take either a machine for each of
// the k (k - 1) / 2 pairs, which then vote, or k machines that each set one class against the rest.

#include <hinge/hinge.hpp>
#include <iostream>
#include <string>
#include <vector>

int main() {
  // Five points around each point of the compass. Labels may be numbers, enums or strings.
  const std::vector<std::string> names{"north", "east", "south", "west"};
  const Eigen::MatrixXd centres{{0, 3}, {3, 0}, {0, -3}, {-3, 0}};
  const Eigen::MatrixXd spread{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  Eigen::MatrixXd x(20, 2);
  std::vector<std::string> y;
  for (int i = 0; i < 20; ++i) {
    x.row(i) = centres.row(i / 5) + spread.row(i % 5);
    y.push_back(names[i / 5]);
  }
  const Eigen::Vector2d point(1, 2);

  for (const auto strategy : {hinge::Multiclass::OneVsOne, hinge::Multiclass::OneVsAll}) {
    const auto model =
        hinge::train(hinge::SoftMargin{}, hinge::Rbf{}, x, y, {.multiclass = strategy});
    std::cout << model.machines().size() << " machines put (1, 2) in the " << model.predict(point)
              << '\n';

    // Each machine's value is positive for the first class named.
    const Eigen::VectorXd g = model.decision_values(point);
    for (hinge::Index m = 0; m < g.size(); ++m) {
      const hinge::Machine& machine = model.machine(m);
      std::cout << "  " << model.classes()[machine.positive] << " against "
                << (machine.negative < 0 ? "the rest" : model.classes()[machine.negative]) << ": "
                << g[m] << '\n';
    }
  }

  // Decision values are not probabilities. Calibration learns those from held-out points.
  const auto calibrated = hinge::train_calibrated(hinge::SoftMargin{}, hinge::Rbf{}, x, y);
  const Eigen::VectorXd p = calibrated.probabilities(point);
  for (hinge::Index k = 0; k < p.size(); ++k) {
    std::cout << "P(" << calibrated.classes()[k] << ") = " << p[k] << '\n';
  }
  return 0;
}
