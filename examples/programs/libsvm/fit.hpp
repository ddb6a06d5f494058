#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "hinge/hinge.hpp"
#include "training_set.hpp"

namespace svm {

inline hinge::Recipe recipe_of(const TrainFlags& flags) {
  return {flags.allows_no_errors() ? hinge::Method::HardMargin : method_for(flags.type), flags.c,
          flags.nu, flags.epsilon};
}

/// With -b 1, LIBSVM predicts the most probable class, whatever the class weights.
inline std::optional<hinge::Calibration> calibration_of(const TrainFlags& flags) {
  if (!flags.probabilities || !flags.classifies()) return std::nullopt;
  return hinge::Calibration{.rule = hinge::DecisionRule::MostProbable};
}

inline hinge::LibsvmModel fit(const TrainingSet& data, const TrainFlags& flags) {
  hinge::LibsvmModel file = to_libsvm(hinge::train_any(
      recipe_of(flags), flags.kernel, data.x, data.y, flags.options, calibration_of(flags)));
  file.serials = data.serials;
  file.first_index = numbering;
  for (const int label : data.labels) {
    const auto at = std::ranges::find(file.labels, label);
    file.order.push_back(static_cast<int>(at - file.labels.begin()));
  }
  return file;
}

/// Each row's prediction by a model that was trained without its fold.
inline Eigen::VectorXd held_out_predictions(const TrainingSet& data, const TrainFlags& flags,
                                            int most_folds) {
  const int folds = static_cast<int>(std::min<Index>(most_folds, data.x.rows()));
  require(folds > 1, {flags.data_file, " has one row, and cross-validation needs two"});
  auto result = hinge::cross_validate_any(recipe_of(flags), flags.kernel, data.x, data.y,
                                          {.folds = folds}, flags.options, calibration_of(flags));
  if (flags.classifies()) {
    for (double& position : result.predictions)
      position = std::stoi(result.classes[static_cast<Index>(position)]);
  }
  return result.predictions;
}

}  // namespace svm
