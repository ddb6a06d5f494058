#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "hinge/detail/data/labels.hpp"
#include "hinge/detail/data/samples.hpp"
#include "hinge/models/recipe.hpp"

namespace hinge::detail {

/// What there is to learn about each row, with the label type erased.
struct Targets {
  Goal goal = Goal::Novelty;
  std::vector<double> weights;  ///< One for each row; a fold holds rows out by setting them to 0.
  Classes classes = {};
  std::vector<double> values = {};
};

inline Index rows_with_weight(const std::vector<double>& weights) {
  return std::ssize(weights) - std::ranges::count(weights, 0.0);
}

/// Checks the sample weights of a training call, and returns a weight for each row.
inline std::vector<double> row_weights(Index rows, const std::vector<double>& weights) {
  if (weights.empty()) return std::vector<double>(rows, 1.0);
  require(std::ssize(weights) == rows,
          {"x has ", rows, " rows but sample_weights has ", weights.size()});
  check_values("sample_weights", weights);
  for (Index i = 0; i < rows; ++i) {
    require(weights[i] >= 0, {"sample_weights[", i, "] must be at least 0, not ", weights[i]});
  }
  require(std::ranges::max(weights) > 0, {"sample_weights are all 0"});
  return weights;
}

/// Reads classes or quantities from y, as the targets' goal has it.
template <LabelRange Y>
void read_labels(const Y& y, Targets& targets) {
  using Label = typename LabelsOf<Y>::value_type;
  require_rows(std::ssize(targets.weights), static_cast<Index>(std::size(y)));
  if (targets.goal == Goal::Classification) {
    const std::vector<Label> all = to_vector<Label>(y);
    targets.classes = assign_classes(all, distinct_labels(all, targets.weights));
  } else if constexpr (std::is_arithmetic_v<Label>) {
    targets.values = to_vector<double>(y);
  } else {
    fail({"regression needs y to hold numbers"});
  }
}

}  // namespace hinge::detail
