#pragma once

#include <functional>
#include <optional>
#include <string>

#include "hinge/learners/tasks.hpp"
#include "hinge/selection/metrics.hpp"

namespace hinge {

/// What cross-validation scores by: one of those below, or the caller's function, as in
/// Metric{"recall", [](const Predictions& rows) { ... }}.
struct Metric {
  std::string name;
  std::function<double(const Predictions&)> score;
  bool greater_is_better = true;
  std::optional<Goal> goal = std::nullopt;  ///< If it suits only one.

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
    return {name, score, true, Goal::Classification};
  }
};

}  // namespace hinge
