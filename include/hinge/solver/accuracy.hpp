#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/solver/solution.hpp"

// How far a solution's gradient can be trusted.
namespace hinge::detail {

/// A quick estimate of the rounding error of K b in double precision, at the points that matter.
inline double double_noise(const Gram& gram, const PointWeights& sum) {
  double largest = 0;
  double squares = 0;
  double weights = 0;
  for (std::size_t j = 0; j < sum.points.size(); ++j) {
    const double self = std::abs(gram.diagonal()[sum.points[j]]);
    largest = std::max(largest, self);
    squares += sum.weights[j] * self * sum.weights[j];
    weights += sum.weights[j] * sum.weights[j];
  }
  return 2e-16 *
         (std::sqrt(largest) * std::sqrt(squares) + gram.sensitivity() * std::sqrt(weights));
}

/// A gradient far from the level may be wrong in its thirteenth digit.
inline double allowance(const Problem& problem, const Solution& solution, Index v) {
  return 1e-13 * std::abs(solution.gradient[v] - solution.level[problem.variables[v].group]);
}

/// What is lost merely by holding a gradient and its linear term in doubles.
inline double representation_error(const Problem& problem, const Solution& solution) {
  double largest = 0;
  for (Index v = 0; v < std::ssize(problem.variables); ++v) {
    const double size =
        std::max(std::abs(solution.gradient[v]), std::abs(problem.variables[v].linear));
    // Prediction rounds a huge w.x only once, which leaves room for the solver's coarser gradient.
    const bool is_w_dot_x = !solution.w.empty() && problem.variables[v].linear == 0;
    largest =
        std::max(largest, 1e-15 * size - (is_w_dot_x ? 64 : 1) * allowance(problem, solution, v));
  }
  return largest;
}

/// double_noise from the kernel values themselves: dearer, but seldom so gloomy.
inline double measured_noise(const Gram& gram, const Problem& problem, const Solution& solution,
                             Threads threads) {
  const PointWeights sum = weights_of(problem, solution.values);
  const std::vector<Index> points = points_of(problem);
  std::vector<double> squares(points.size());
  parallel_chunks(std::ssize(sum.points), max_packed, 1, [&](Index first, Index count) {
    const auto columns =
        gram.columns(Indices(sum.points).subspan(first, count), Precision::Double, 1);
    Buffer<double> row(columns->stride());
    for (Index v = 0; v < std::ssize(points); ++v) {
      threads.check_deadline();
      columns->fill({&points[v], 1}, row.data());
      for (Index j = 0; j < count; ++j) {
        const double size =
            std::abs(row[j]) + gram.sensitivity_at(points[v], sum.points[first + j], row[j]);
        const double error = 2e-16 * sum.weights[first + j] * size;
        squares[v] += error * error;
      }
    }
  });
  double largest = 0;
  for (Index v = 0; v < std::ssize(points); ++v) {
    largest = std::max(largest, std::sqrt(squares[v]) - allowance(problem, solution, v));
  }
  return largest;
}

/// Single, unless a problem is too small to gain by it or the kernel too coarse in it.
inline Precision precision_to_try(const Gram& gram, Index variables) {
  const double cost = gram.cost(Precision::Single);
  const bool gains = cost > mirror_cost || static_cast<double>(variables) * cost > 200;
  return gains && gram.single_precision_error() < 1e-2 ? Precision::Single : Precision::Double;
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
                           Threads threads) {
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
  gram.multiply_once(points, weights_of(problem, solution.values), errors.data(), threads);
  double largest = 0;
  for (const double error : errors) largest = std::max(largest, std::abs(error));
  return largest;
}

/// A stand-in for the gradient, at a cost that grows only with the support vectors. Variables of
/// one group that are in the same place (at either bound, or free) are cut into a few stretches,
/// and each takes the gradient of its first. That is enough to place the bias roughly.
inline std::vector<double> sketched_gradient(const Gram& gram, const Problem& problem,
                                             const std::vector<double>& values, Threads threads) {
  constexpr Index stretches = 12;
  std::array<std::vector<Index>, 6> alike;
  for (Index v = 0; v < std::ssize(values); ++v) {
    const auto& [point, linear, lower, upper, group] = problem.variables[v];
    alike[3 * group + (values[v] <= lower ? 0 : values[v] < upper ? 1 : 2)].push_back(v);
  }
  std::vector<Indices> parts;
  std::vector<Index> points;
  std::vector<double> probed;
  for (const Indices some : alike) {
    parallel_chunks(std::ssize(some), 1 + std::ssize(some) / stretches, 1,
                    [&](Index first, Index count) {
                      parts.push_back(some.subspan(first, count));
                      points.push_back(problem.variables[some[first]].point);
                      probed.push_back(problem.variables[some[first]].linear);
                    });
  }
  gram.multiply_once(points, weights_of(problem, values), probed.data(), threads);
  std::vector<double> gradient(values.size());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (const Index v : parts[k]) gradient[v] = probed[k];
  }
  return gradient;
}

}  // namespace hinge::detail
