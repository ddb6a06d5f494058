// A kernel of your own that runs as fast as a built-in one. Most kernels on vectors are a function,
// called the profile, of one sum over the features. Name the sum and write the profile, and hinge
// computes it in vector code, on dense or sparse data, with the usual promise of precision.

#include <cmath>
#include <hinge/hinge.hpp>
#include <iostream>
#include <optional>
#include <sstream>

/// K(x, z) = (1 + gamma |x - z|^2 / alpha)^-alpha. It mixes RBF kernels of many widths, and becomes
/// the RBF kernel as alpha grows.
struct RationalQuadratic {
  using Sum = hinge::SquaredDistance;

  double alpha = 1.5;
  std::optional<double> gamma = std::nullopt;  // If it is unset, training chooses it from the data.

  // `distance` holds many numbers at once, so call pow, and not std::pow.
  auto profile(hinge::Numbers auto distance) const {
    return pow(1 + *gamma / alpha * distance, -alpha);
  }
};

int main() {
  // A chessboard of 4 by 4 squares, with 25 points in each.
  Eigen::MatrixXd x(400, 2);
  Eigen::VectorXi y(400);
  for (int i = 0; i < 400; ++i) {
    const int row = i / 20;
    const int column = i % 20;
    x.row(i) << row, column;
    y[i] = (row / 5 + column / 5) % 2;
  }

  // A field named gamma is tuned, as a built-in kernel's is.
  const auto tuned = hinge::tune(hinge::SoftMargin{}, RationalQuadratic{}, x, y);
  std::cout << "at " << to_string(tuned.best->parameters) << ", "
            << (tuned.model.predict(x).array() == y.array()).count() << " of 400 are right\n";

  // A file cannot hold code, so loading takes the kernel again, and checks that it is the same.
  std::stringstream file;
  hinge::save_model(file, tuned.model);
  const hinge::AnyModel loaded = hinge::load_model(file, RationalQuadratic{});
  std::cout << "the loaded model puts (2, 7) in class " << loaded.predict(Eigen::Vector2d(2, 7))
            << '\n';
  try {
    file.seekg(0);
    hinge::load_model(file, RationalQuadratic{.alpha = 3});
  } catch (const hinge::Error& error) {
    std::cout << error.what() << '\n';
  }
  return 0;
}
