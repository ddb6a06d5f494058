#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hinge/solver/problem.hpp"

// How far a solution's gradient can be trusted.
namespace hinge::detail {

/// The typical rounding error of K b in double precision, at the points that matter.
inline double double_noise(const Gram& gram, const PointWeights& sum) {
  double largest = 0;
  double squares = 0;
  for (std::size_t j = 0; j < sum.points.size(); ++j) {
    const double self = std::abs(gram.diagonal()[sum.points[j]]);
    largest = std::max(largest, self);
    squares += sum.weights[j] * self * sum.weights[j];
  }
  return 2e-16 * std::sqrt(largest) * std::sqrt(squares);
}

/// The error of K b in single precision if every rounding went the same way.
inline double single_error_bound(const Gram& gram, const std::vector<double>& values) {
  double total = 0;
  for (const double value : values) total += std::abs(value);
  return gram.single_precision_error() * total;
}

/// The largest error of the gradient at a few probes, recomputed in double. Errors are not random
/// where values repeat, as in binary data, so they are measured and not estimated. Half the probes
/// are spread over the support vectors; the others are the weightiest of each stretch.
inline double probed_error(const Gram& gram, const Problem& problem, const Solution& solution,
                           int threads) {
  std::vector<Index> support;
  for (Index v = 0; v < std::ssize(solution.values); ++v) {
    if (solution.values[v] != 0) support.push_back(v);
  }
  const auto weight = [&](Index v) {
    return std::abs(solution.values[v] * gram.diagonal()[problem.variables[v].point]);
  };
  std::vector<Index> probes;
  const Index stretch = 1 + std::ssize(support) / (2 * tile_rows);
  for (Index first = 0; first < std::ssize(support); first += stretch) {
    const Indices part =
        Indices(support).subspan(first, std::min(stretch, std::ssize(support) - first));
    probes.push_back(part.back());
    probes.push_back(*std::max_element(part.begin(), part.end(),
                                       [&](Index a, Index b) { return weight(a) < weight(b); }));
  }
  std::vector<Index> points;
  std::vector<double> errors;
  for (const Index v : probes) {
    points.push_back(problem.variables[v].point);
    errors.push_back(problem.variables[v].linear - solution.gradient[v]);
  }
  gram.probe(points, weights_of(problem, solution.values), errors.data(), threads);
  double largest = 0;
  for (const double error : errors) largest = std::max(largest, std::abs(error));
  return largest;
}

}  // namespace hinge::detail
