// Generates two interlocking arcs of points, then tunes, tests and draws a model of them.

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <hinge/hinge.hpp>
#include <numbers>
#include <random>
#include <vector>

#include "draw/model_scene.hpp"

namespace {

struct Arcs {
  Eigen::MatrixXd x;
  std::vector<int> y;
};

Arcs make_arcs(int rows, std::mt19937& random) {
  // Unlike the standard distributions, this gives the same points with any standard library.
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
  Arcs arcs{Eigen::MatrixXd(rows, 2), std::vector<int>(rows)};
  for (int i = 0; i < rows; ++i) {
    const int side = i % 2 == 0 ? 1 : -1;
    const double angle = std::numbers::pi * uniform();
    arcs.x.row(i) << side * (std::cos(angle) - 0.5), side * (std::sin(angle) - 0.25);
    for (int draw = 0; draw < 6; ++draw) arcs.x(i, draw % 2) += 0.36 * (uniform() - 0.5);
    arcs.y[i] = side;
  }
  return arcs;
}

}  // namespace

int main(int count, char** words) {
  std::mt19937 random(1);
  const Arcs training = make_arcs(200, random);
  const Arcs test = make_arcs(2000, random);

  const auto tuned = hinge::tune(hinge::SoftMargin{}, hinge::Rbf{}, training.x, training.y);
  const auto& model = tuned.model;
  const double accuracy = hinge::accuracy(test.y, model.predict(test.x));
  const std::string result =
      fmt::format("C = {:.3g}, γ = {:.3g}, {} support vectors; {:.1f}% right on {} new points",
                  *model.recipe().c, *model.kernel().gamma, model.support_rows().size(),
                  100 * accuracy, test.y.size());
  fmt::print("Tried {} settings on {} generated points.\n{}.\n", tuned.trials.size(),
             training.y.size(), result);

  hinge::cli::Scene scene;
  scene.title = "Soft-margin SVM, RBF kernel";
  scene.subtitle = result;
  scene.x_name = "x₁";
  scene.y_name = "x₂";
  scene.groups_name = "class";
  for (int i = 0; i < training.x.rows(); ++i) {
    scene.dots.push_back({{training.x(i, 0), training.x(i, 1)}, training.y[i] > 0 ? 1 : 0});
  }
  hinge::cli::show_model(scene, model);
  const auto picture = std::filesystem::absolute(count > 1 ? words[1] : "demo.svg");
  if (!(std::ofstream(picture) << hinge::cli::draw_scene(scene) << std::flush)) {
    fmt::print(stderr, "cannot write {}\n", picture.string());
    return 1;
  }
  fmt::print("Drew {}\n", picture.string());
  return accuracy > 0.9 ? 0 : 1;
}
