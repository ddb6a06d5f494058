#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "hinge/models/recipe.hpp"
#include "hinge/selection/metrics.hpp"
#include "hinge/solver/options.hpp"

// What cross-validation is given, and what it gives.
namespace hinge {

/// What cross-validation scores by: one of those below, or the caller's function, as in
/// Metric{"recall", [](const Predictions& rows) { ... }}.
struct Metric {
  std::string name;
  std::function<double(const Predictions&)> score;
  bool greater_is_better = true;
  std::optional<Goal> goal = std::nullopt;  ///< If it suits only one.
  /// Decides between equal scores in a search, if it is set. Greater is better.
  std::function<double(const Predictions&)> tie_break = nullptr;

  static Metric accuracy() { return of_classes("accuracy", &ConfusionMatrix::accuracy); }
  static Metric balanced_accuracy() {
    return of_classes("balanced accuracy", &ConfusionMatrix::balanced_accuracy);
  }
  static Metric f1() { return of_classes("F1", &ConfusionMatrix::f1); }
  static Metric auc() { return {"AUC", &Predictions::auc, true, Goal::Classification}; }
  static Metric mean_squared_error() {
    return {"mean squared error", &Predictions::mean_squared_error, false, Goal::Regression};
  }
  static Metric r_squared() {
    return {"R squared", &Predictions::r_squared, true, Goal::Regression};
  }

 private:
  static Metric of_classes(const char* name, double (ConfusionMatrix::*read)() const) {
    const auto score = [read](const Predictions& rows) {
      return (rows.confusion_matrix().*read)();
    };
    const auto ranking = [](const Predictions& rows) {
      return rows.decision_values.empty() ? 0 : rows.auc();
    };
    return {name, score, true, Goal::Classification, ranking};
  }
};

/// How rows are held out, and how the predictions for them are scored.
struct Validation {
  int folds = 5;  ///< Shuffled, and stratified by class.
  std::uint64_t seed = 0;
  /// The caller's own folds, in place of those: rows with the same number are held out together.
  std::vector<int> fold_of_row = {};
  std::optional<Metric> metric = std::nullopt;  ///< Unset: accuracy, or R squared in regression.
};

/// A call that was cancelled or ran out of time has a score of NaN, and no predictions.
template <LabelRange Labels>
struct CrossValidation {
  double score = std::numeric_limits<double>::quiet_NaN();  ///< Over all rows together.
  std::vector<double> fold_scores;
  Labels predictions;               ///< For each row, by the model that did not see it.
  Eigen::VectorXd decision_values;  ///< Likewise, if there are two classes.
  std::vector<int> fold_of_row;
  Status status = Status::Converged;
  std::vector<std::string> classes;  ///< The labels as text, ascending.
};

}  // namespace hinge
