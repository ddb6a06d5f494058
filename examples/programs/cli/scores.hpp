#pragma once

#include <string>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/io/dataset.hpp"
#include "hinge/models/any_model.hpp"
#include "hinge/selection/metrics.hpp"
#include "report.hpp"

namespace hinge::cli {

/// A quantity for each row, or a position in outcomes_of(model).
std::vector<double> predict_rows(const AnyModel& model, const Dataset& batch, int threads);

/// Compares predictions with the truth as they stream past, in constant memory.
class Scores {
 public:
  explicit Scores(const AnyModel& model);

  /// Takes a batch of for_each_batch, and what predict_rows gave for it.
  void add(const Dataset& batch, const std::vector<double>& predicted);

  /// Empty if no row had a label.
  Json report() const;

  /// Whether no label is a class that the model knows.
  bool has_only_new_classes() const;

 private:
  ConfusionMatrix confusion_;  // The last class stands for all labels that the model lacks.
  double truth_mean_ = 0;
  double truth_squares_ = 0;  // Of the distances from that mean.
  double squared_error_ = 0;
  double absolute_error_ = 0;
  Index rows_ = 0;
  Index unlabelled_ = 0;
};

}  // namespace hinge::cli
