// The recipe: scale the features, start with the RBF kernel, search a coarse grid of C and gamma,
// search again around the best point, and train with what was found. hinge::tune does all five.

#include <cmath>
#include <cstdio>
#include <hinge/hinge.hpp>

namespace {

struct Readings {
  Eigen::MatrixXd x;
  Eigen::VectorXi y;
};

// A machine runs well (+1) near 3,000 rpm and 0.2 mm of play. The two features differ in size ten
// thousand times over, so without scaling the kernel sees only the first.
Readings measure(int first, int count) {
  Readings data{Eigen::MatrixXd(count, 2), Eigen::VectorXi(count)};
  for (int i = 0; i < count; ++i) {
    const double u = 2 * std::fmod((first + i) * 0.754877666, 1) - 1;  // spread evenly in a square
    const double v = 2 * std::fmod((first + i) * 0.569840291, 1) - 1;
    const double noise = 0.1 * std::sin(first + i);
    data.x.row(i) << 3000 + 1000 * u, 0.2 + 0.1 * v;
    data.y[i] = u * u + v * v + noise < 0.6 ? 1 : -1;
  }
  return data;
}

}  // namespace

int main() {
  const Readings training = measure(0, 400);
  const Readings test = measure(400, 2000);

  const auto plain = hinge::train(hinge::SoftMargin{}, hinge::Rbf{}, training.x, training.y);
  std::printf("Raw features and default parameters: %.1f%% of the test rows right\n\n",
              100 * hinge::accuracy(test.y, plain.predict(test.x)));

  // Each point is scored by cross-validation on the training rows; the test rows play no part.
  const auto tuned = hinge::tune(hinge::SoftMargin{}, hinge::Rbf{}, training.x, training.y);

  std::printf("The coarse grid, as C: accuracy");
  double gamma = 0;
  for (const hinge::Trial& trial : tuned.trials) {
    if (trial.stage != hinge::Stage::Coarse) break;
    if (trial.parameters.gamma != gamma) {
      gamma = *trial.parameters.gamma;
      std::printf("\n  gamma %-8.3g", gamma);
    }
    std::printf(" %6g: %.3f", *trial.parameters.c, *trial.score);
  }
  std::printf("\n\nAfter the fine grid: %s, with a cross-validated accuracy of %.3f\n",
              to_string(tuned.best->parameters).c_str(), *tuned.best->score);

  // The model keeps its scaling, so it takes raw features.
  std::printf("Scaled and tuned: %.1f%% of the test rows right\n",
              100 * hinge::accuracy(test.y, tuned.model.predict(test.x)));
  return 0;
}
