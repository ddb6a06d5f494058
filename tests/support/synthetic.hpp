#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

#include "hinge/core/error.hpp"
#include "hinge/detail/core/indices.hpp"

// Seeded data, the same with any standard library.
namespace hinge::test {

class Dice : public detail::Random {
 public:
  using Random::Random;

  bool chance(double probability) { return uniform() < probability; }
  double between(double low, double high) { return low + (high - low) * uniform(); }
  double log_between(double low, double high) { return low * std::pow(high / low, uniform()); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Normal values in a share `density` of the entries, and zero in the rest.
  Eigen::MatrixXd matrix(Index rows, Index cols, double density = 1) {
    Eigen::MatrixXd values(rows, cols);
    for (double& value : values.reshaped()) value = chance(density) ? normal() : 0;
    return values;
  }

  template <std::copyable T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
};

struct Synthetic {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
};

/// Overlapping clouds labelled 0, 1, ..., whose rows take turns.
inline Synthetic clouds(Index rows, Index cols, int classes = 2, std::uint64_t seed = 1) {
  Dice dice(seed);
  const Eigen::MatrixXd centres = dice.matrix(classes, cols).rowwise().normalized() * 2;
  Synthetic data{dice.matrix(rows, cols), Eigen::VectorXd(rows)};
  for (Index i = 0; i < rows; ++i) {
    data.y[i] = static_cast<double>(i % classes);
    data.x.row(i) += centres.row(i % classes);
  }
  return data;
}

/// A smooth function of the features, with noise.
inline Synthetic wave(Index rows, Index cols, std::uint64_t seed = 1) {
  Dice dice(seed);
  Synthetic data{dice.matrix(rows, cols), {}};
  data.y = 2 * data.x.col(0).array().sin() + data.x.rowwise().mean().array();
  data.y += 0.2 * dice.matrix(rows, 1);
  return data;
}

/// A chessboard of cells by cells, whose best gamma grows with their number.
inline Synthetic chessboard(Index rows, int cells, std::uint64_t seed) {
  Dice dice(seed);
  Synthetic board{Eigen::MatrixXd(rows, 2), Eigen::VectorXd(rows)};
  for (double& value : board.x.reshaped()) value = dice.between(0, cells);
  for (Index i = 0; i < rows; ++i) board.y[i] = std::fmod(board.x.row(i).array().floor().sum(), 2);
  return board;
}

/// The largest difference between two matrices' entries; NaN if there is one among them.
inline double distance(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  require(a.rows() == b.rows() && a.cols() == b.cols(), {"the matrices differ in shape"});
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace hinge::test
