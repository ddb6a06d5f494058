#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/simd/vector_ops.hpp"
#include "hinge/models/machine.hpp"
#include "hinge/models/recipe.hpp"

// From decision values to the probabilities of classes.
namespace hinge {

/// A machine's probability of its positive class, 1 / (1 + exp(a g + b)).
struct PlattSigmoid {
  double a = -1;
  double b = 0;

  bool operator==(const PlattSigmoid&) const = default;

  /// The exponent is capped so that the result is never 0, nor its reciprocal infinite.
  double operator()(double g) const { return 1 / (1 + std::exp(std::min(a * g + b, 600.0))); }

  /// 1 - (*this)(g), without the cancellation.
  double complement(double g) const { return PlattSigmoid{-a, -b}(g); }
};

/// How a calibrated classifier chooses the class that it predicts.
enum class DecisionRule {
  MostProbable,
  /// As its machines do without calibration. Probabilities follow the classes' frequencies in the
  /// data, so choosing the most probable would undo class weights.
  Vote,
};

/// Wu, Lin and Weng's second method: the p that sums to 1 and minimises the sum over pairs of
/// (r_ji p_i - r_ij p_j)^2, or p'Qp, where r_ij = P(i | i or j). `pairwise` holds the probability
/// of the later class, for pairs in the order of a model's machines. It stops when Qp is level to
/// within `tolerance` / (the number of classes).
inline void couple_pairwise(std::span<const double> pairwise, std::span<double> p,
                            double tolerance = 1e-6) {
  const Index k = std::ssize(p);
  detail::Scratch<double> memory(k * k + k);
  double* const q = memory.data();
  double* const slope = q + k * k;  // Qp
  for (Index i = 0; i < k; ++i) q[i * k + i] = 0;
  for (Index i = 0, pair = 0; i < k; ++i) {
    for (Index j = i + 1; j < k; ++j) {
      const double later = std::clamp(pairwise[pair++], 1e-7, 1 - 1e-7);
      q[i * k + i] += later * later;
      q[j * k + j] += (1 - later) * (1 - later);
      q[i * k + j] = q[j * k + i] = -later * (1 - later);
    }
  }

  std::ranges::fill(p, 1 / static_cast<double>(k));
  for (Index sweep = 0; sweep < std::max<Index>(100, k); ++sweep) {
    for (Index i = 0; i < k; ++i) slope[i] = detail::dot(q + i * k, p.data(), k);
    double quadratic = detail::dot(slope, p.data(), k);
    const auto [low, high] = std::minmax_element(slope, slope + k);
    if (std::max(*high - quadratic, quadratic - *low) * static_cast<double>(k) < tolerance) return;
    // Each step levels one class's slope. Dividing by the total waits until the sweep's end.
    double total = 1;
    for (Index i = 0; i < k; ++i) {
      const double step = (quadratic / total - slope[i]) / q[i * k + i];
      p[i] += step;
      total += step;
      quadratic += step * (2 * slope[i] + step * q[i * k + i]);
      detail::add_scaled(step, q + i * k, slope, k);
    }
    for (double& each : p) each = std::max(each, 0.0) / total;
  }
}

/// Fills p, which has an entry for each class, from one sample's decision values.
inline void class_probabilities(DecisionValues values, std::span<const PlattSigmoid> sigmoids,
                                Multiclass strategy, std::span<double> p) {
  const Index machines = std::ssize(sigmoids);
  if (p.size() == 2) {
    p[0] = sigmoids[0].complement(values[0]);
    p[1] = sigmoids[0](values[0]);
  } else if (strategy == Multiclass::OneVsAll) {
    double total = 0;
    for (Index m = 0; m < machines; ++m) total += p[m] = sigmoids[m](values[m]);
    for (double& each : p) each /= total;
  } else {
    detail::Scratch<double> pairwise(machines);
    for (Index m = 0; m < machines; ++m) pairwise[m] = sigmoids[m](values[m]);
    couple_pairwise({pairwise.data(), sigmoids.size()}, p);
  }
}

/// The class with the greatest probability, the first on a tie.
inline Index most_probable(DecisionValues values, std::span<const PlattSigmoid> sigmoids,
                           Multiclass strategy, Index classes) {
  detail::Scratch<double> memory(classes);
  const std::span p(memory.data(), classes);
  class_probabilities(values, sigmoids, strategy, p);
  return std::ranges::max_element(p) - p.begin();
}

}  // namespace hinge
