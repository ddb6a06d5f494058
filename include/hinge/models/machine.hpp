#pragma once

#include <optional>
#include <vector>

#include "hinge/solver/options.hpp"

namespace hinge {

/// One decision function, g(x) = sum of coefficients[j] K(training row rows[j], x) + bias.
struct Machine {
  std::vector<Index> rows;           ///< Its support vectors, ascending.
  std::vector<double> coefficients;  ///< alpha * y
  double bias = 0;
  double self_weight = 0;  ///< g(x) also has this times K(x, x): -1 in SVDD, else 0.

  /// The non-zeros of w, if training kept it; then g(x) is evaluated as w.x + bias.
  std::vector<int> weight_columns;
  std::vector<double> weights;

  int positive = -1;  ///< The class on the side g > 0,
  int negative = -1;  ///< and that on the other; -1 for all the rest.

  double squared_norm = 0;    ///< |w|^2 in the kernel's space.
  double c = 0;               ///< The bound on alpha at weight 1: C, or what it comes to.
  Index at_bound = 0;         ///< How many multipliers are at that bound.
  std::optional<double> rho;  ///< nu-SVM: the margin before it is scaled to 1. One-class: -bias.
  std::optional<double> epsilon;  ///< Regression: the tube's half-width, in the targets' units.
  std::optional<double> radius;   ///< SVDD: the ball's radius.
  bool single_precision = false;  ///< Whether single precision keeps g within the tolerance.
  Report report;

  std::optional<Index> passes;           ///< Perceptron: its updates are report.iterations.
  std::optional<double> training_error;  ///< Perceptron: the share of its rows that are mistakes.

  bool operator==(const Machine&) const = default;
};

/// One sample's decision values, one for each machine. It is valid only in the call that gets it.
struct DecisionValues {
  const double* values;
  Index stride;

  double operator[](Index machine) const { return values[machine * stride]; }
};

}  // namespace hinge
