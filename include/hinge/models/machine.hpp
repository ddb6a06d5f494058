#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/compute/dense_mixture.hpp"
#include "hinge/data/fit_scaling.hpp"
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

enum class Method { HardMargin, SoftMargin, NuSvm, EpsilonSvr, NuSvr, OneClass, Svdd, Perceptron };

enum class Multiclass { OneVsOne, OneVsAll };

/// How a model was trained.
struct Recipe {
  Method method = Method::SoftMargin;
  std::optional<double> c = std::nullopt;
  std::optional<double> nu = std::nullopt;
  std::optional<double> epsilon = std::nullopt;
  Multiclass multiclass = Multiclass::OneVsOne;
  Scale scaling = Scale::None;
  double tolerance = 0;

  bool operator==(const Recipe&) const = default;
};

namespace detail {

/// Whether training kept w, so that the support vectors are not needed to predict.
inline bool any_keeps_weights(const std::vector<Machine>& machines) {
  return std::any_of(machines.begin(), machines.end(),
                     [](const Machine& machine) { return !machine.weights.empty(); });
}

/// A w for each of thousands of pairs of classes, over a wide vocabulary, would dwarf the data x.
inline bool weights_are_compact(Index machines, const Samples& x, const ColumnMap& columns) {
  return machines * columns.size() <= 8 * x.stored_values() + (1 << 20);
}

/// The training rows that any machine uses, ascending.
inline std::vector<Index> support_rows(const std::vector<Machine>& machines) {
  Index end = 0;
  Index terms = 0;
  for (const Machine& machine : machines) {
    if (!machine.rows.empty()) end = std::max(end, machine.rows.back() + 1);
    terms += std::ssize(machine.rows);
  }
  std::vector<Index> rows;
  if (end > 64 * terms) {  // A mark for every row would be out of proportion to the model.
    for (const Machine& machine : machines) {
      rows.insert(rows.end(), machine.rows.begin(), machine.rows.end());
    }
    return sorted_distinct(std::move(rows));
  }
  std::vector<char> used(end);
  for (const Machine& machine : machines) {
    for (const Index row : machine.rows) used[row] = 1;
  }
  rows.reserve(std::count(used.begin(), used.end(), 1));
  for (Index row = 0; row < std::ssize(used); ++row) {
    if (used[row] != 0) rows.push_back(row);
  }
  return rows;
}

/// Calls visit(position in `support`, coefficient) for each of a machine's support vectors.
template <std::invocable<Index, double> Visit>
void for_each_support(const Machine& machine, Indices support, const Visit& visit) {
  auto at = support.begin();
  for (std::size_t j = 0; j < machine.rows.size(); ++j, ++at) {
    if (*at != machine.rows[j]) at = std::lower_bound(at, support.end(), machine.rows[j]);
    visit(at - support.begin(), machine.coefficients[j]);
  }
}

template <class T>
concept MixtureType = std::same_as<T, DenseMixture> || std::same_as<T, Mixture>;

/// From support vectors to machines.
template <MixtureType Held = DenseMixture>
Held mixture_of(const std::vector<Machine>& machines, Indices support) {
  const ColumnMap positions({support.begin(), support.end()});
  return {std::ssize(support), std::ssize(machines), [&](const auto& visit) {
            for (Index m = 0; m < std::ssize(machines); ++m) {
              const Machine& machine = machines[m];
              for (std::size_t j = 0; j < machine.rows.size(); ++j) {
                visit(positions.slot(machine.rows[j]), m, machine.coefficients[j]);
              }
            }
          }};
}

}  // namespace detail
}  // namespace hinge
