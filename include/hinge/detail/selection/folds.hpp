#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hinge/detail/learners/targets.hpp"
#include "hinge/selection/validation.hpp"

namespace hinge::detail {

/// Gives a validation the usual metric, if it has none. A novelty detector should take every
/// held-out row for normal, which is +1.
inline Validation with_metric(Validation validation, Goal goal) {
  const Metric accepted{"share accepted",
                        [](const Predictions& rows) { return 1 - rows.mean_squared_error() / 4; }};
  if (goal == Goal::Novelty && !validation.metric) validation.metric = accepted;
  if (!validation.metric)
    validation.metric = goal == Goal::Regression ? Metric::r_squared() : Metric::accuracy();
  return validation;
}

/// The rows in each fold, and the scores of what was predicted for them.
class Folds {
 public:
  /// The validation must have its metric, and the targets must outlive it.
  Folds(const Validation& validation, const Targets& targets)
      : targets_(targets),
        metric_(validation.metric.value()),
        of_row_(validation.fold_of_row.empty() ? shuffled(validation)
                                               : given(validation.fold_of_row)) {
    require(metric_.score != nullptr, {"the metric has no function"});
    require(
        metric_.goal.value_or(targets.goal) == targets.goal,
        {metric_.name, " is not a metric for ", classifies() ? "classification" : "regression"});
    rows_.resize(std::ranges::max(of_row_) + 1);
    for (Index i = 0; i < std::ssize(of_row_); ++i) {
      // A row of weight 0 is in no fold's training part, so the first may as well predict it.
      of_row_[i] = std::max(of_row_[i], 0);
      rows_[of_row_[i]].push_back(i);
    }
  }

  /// The first `count` folds of some of another's rows, whose targets are given. The rows have
  /// other weights in training than in a score.
  Folds(const Folds& whole, Index count, Indices rows, const Targets& targets,
        std::vector<double> training_weights)
      : targets_(targets),
        metric_(whole.metric_),
        of_row_(gather(whole.of_row_, rows)),
        rows_(count),
        training_weights_(std::move(training_weights)) {
    for (const Index i : scored_rows()) rows_[of_row_[i]].push_back(i);
  }

  Index size() const { return std::ssize(rows_); }
  const std::vector<int>& of_row() const { return of_row_; }
  const std::vector<Index>& rows(Index fold) const { return rows_[fold]; }
  const Metric& metric() const { return metric_; }

  /// The targets with no weight on a fold's rows.
  Targets training_part(Index fold) const {
    Targets part = targets_;
    if (!training_weights_.empty()) part.weights = training_weights_;
    for (const Index i : rows_[fold]) part.weights[i] = 0;
    return part;
  }

  /// The class, or the quantity, that one of HeldOut's values stands for.
  double predicted(double value) const {
    if (targets_.goal == Goal::Novelty) return value >= 0 ? 1 : -1;
    if (targets_.classes.count() != 2) return value;
    return value > 0 ? 1 : 0;
  }

  /// The rows that have weight and are in a fold.
  std::vector<Index> scored_rows() const {
    std::vector<Index> rows = all_indices(std::ssize(of_row_));
    std::erase_if(rows, [&](Index i) { return of_row_[i] >= size() || targets_.weights[i] == 0; });
    return rows;
  }

  /// How many rows have weight in training, before a fold is held out.
  Index rows_used() const {
    return rows_with_weight(training_weights_.empty() ? targets_.weights : training_weights_);
  }

  /// What was predicted for some rows, given a value for every row.
  Predictions predictions(const std::vector<double>& values, Indices rows) const {
    Predictions scored{{}, {}, {}, targets_.classes.names};
    for (const Index i : rows) {
      if (targets_.weights[i] == 0) continue;
      const bool is_novelty = targets_.goal == Goal::Novelty;
      scored.truth.push_back(classifies() ? targets_.classes.of_row[i]
                             : is_novelty ? 1
                                          : targets_.values[i]);
      scored.predicted.push_back(predicted(values[i]));
      scored.weights.push_back(targets_.weights[i]);
      scored.folds.push_back(of_row_[i]);
      if (targets_.classes.count() == 2) scored.decision_values.push_back(values[i]);
    }
    return scored;
  }

  double score(const std::vector<double>& values, Indices rows) const {
    return metric_.score(predictions(values, rows));
  }

  /// The metric on all rows at once, which has a meaning even where a fold lacks a class.
  double score(const std::vector<double>& values) const {
    const double total = score(values, scored_rows());
    require(is_finite(total), {"the metric ", metric_.name, " gave ", total});
    return total;
  }

  /// Lets a metric refuse these data before any training.
  void try_metric() const { score(std::vector<double>(of_row_.size()), rows_[0]); }

 private:
  bool classifies() const { return targets_.goal == Goal::Classification; }

  std::vector<int> shuffled(const Validation& validation) const {
    const std::vector<double>& weights = targets_.weights;
    const Index rows = rows_with_weight(weights);
    require(validation.folds <= rows,
            {validation.folds, " folds need as many rows, but there are ", rows});
    return assign_folds(weights, targets_.classes.of_row, validation.folds, validation.seed);
  }

  /// Renumbered from 0, in order.
  std::vector<int> given(std::vector<int> folds) const {
    const std::vector<double>& weights = targets_.weights;
    require(folds.size() == weights.size(),
            {"x has ", weights.size(), " rows but fold_of_row has ", folds.size()});
    std::vector<int> numbers;
    for (std::size_t i = 0; i < folds.size(); ++i) {
      if (weights[i] == 0) continue;
      require(folds[i] >= 0, {"fold_of_row[", i, "] must be at least 0, not ", folds[i]});
      numbers.push_back(folds[i]);
    }
    numbers = sorted_distinct(std::move(numbers));
    require(numbers.size() >= 2, {"fold_of_row must name at least two folds"});
    for (std::size_t i = 0; i < folds.size(); ++i) {
      const auto at = std::ranges::lower_bound(numbers, folds[i]);
      folds[i] = weights[i] == 0 ? -1 : static_cast<int>(at - numbers.begin());
    }
    return folds;
  }

  const Targets& targets_;
  Metric metric_;
  std::vector<int> of_row_;
  std::vector<std::vector<Index>> rows_;
  std::vector<double> training_weights_;  ///< None if they are the targets' own.
};

}  // namespace hinge::detail
