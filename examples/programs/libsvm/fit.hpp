#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "predictor.hpp"
#include "training_set.hpp"

namespace svm {

template <hinge::Formulation F>
hinge::LibsvmModel fit(const F& formulation, const TrainingSet& data, const TrainFlags& flags,
                       const hinge::Options& options) {
  hinge::LibsvmModel file = [&] {
    if constexpr (F::goal == hinge::Goal::Novelty) {
      return to_libsvm(hinge::train(formulation, flags.kernel, data.x, options));
    } else {
      if constexpr (F::goal == hinge::Goal::Classification) {
        if (flags.probabilities) {
          return to_libsvm(
              hinge::train_calibrated(formulation, flags.kernel, data.x, data.y, options));
        }
      }
      return to_libsvm(hinge::train(formulation, flags.kernel, data.x, data.y, options));
    }
  }();
  file.serials = data.serials;
  file.first_index = numbering;
  for (const int label : data.labels) {
    const Index k = hinge::detail::position_of(file.labels, label);
    if (k < std::ssize(file.labels)) file.order.push_back(static_cast<int>(k));
  }
  return file;
}

/// Predicts some rows by a model of all the others, which may lack a rare class.
void predict_held_out(const hinge::Formulation auto& formulation, const TrainingSet& data,
                      const TrainFlags& flags, const std::vector<Index>& held_out,
                      Eigen::VectorXd& predictions) {
  hinge::Options options = flags.options;
  std::vector<double>& weights = options.sample_weights.values;
  weights.assign(data.x.rows(), 1);
  for (const Index i : held_out) weights[i] = 0;
  if (flags.classifies()) {
    std::set<int> labels;
    for (Index i = 0; i < data.y.size(); ++i) {
      if (weights[i] > 0) labels.insert(static_cast<int>(data.y[i]));
    }
    if (labels.size() == 1) {
      for (const Index i : held_out) predictions[i] = *labels.begin();
      return;
    }
    std::erase_if(options.class_weights.given,
                  [&](const auto& entry) { return !labels.contains(std::stoi(entry.label)); });
  }
  const hinge::LibsvmModel file = fit(formulation, data, flags, options);
  const Predictor predictor(file, file.has_probabilities());
  const hinge::detail::Samples x = hinge::detail::as_samples(data.x).select(held_out);
  file.model.expansion()->evaluate(x, 0, [&](Index k, hinge::detail::Outputs values) {
    std::string line;
    predictions[held_out[k]] = predictor.predict(values, line);
  });
}

/// Cross-validation by training a whole model for each fold.
Eigen::VectorXd predict_fold_by_fold(const hinge::Formulation auto& formulation,
                                     const TrainingSet& data, const TrainFlags& flags, int folds) {
  const std::vector<double> ones(data.x.rows(), 1);
  std::vector<int> classes;
  for (Index i = 0; flags.classifies() && i < data.y.size(); ++i) {
    const auto at = std::find(data.labels.begin(), data.labels.end(), data.y[i]);
    classes.push_back(static_cast<int>(at - data.labels.begin()));
  }
  const std::vector<int> fold_of = hinge::detail::assign_folds(ones, classes, folds, 0);
  Eigen::VectorXd predictions(data.x.rows());
  for (int fold = 0; fold < folds; ++fold) {
    std::vector<Index> held_out = hinge::detail::all_indices(data.x.rows());
    std::erase_if(held_out, [&](Index i) { return fold_of[i] != fold; });
    predict_held_out(formulation, data, flags, held_out, predictions);
  }
  return predictions;
}

/// Each row's prediction by a model that was trained without its fold. The library's
/// cross-validation shares work between folds, but is not for one-class or calibrated models.
template <hinge::Formulation F>
Eigen::VectorXd held_out_predictions(const F& formulation, const TrainingSet& data,
                                     const TrainFlags& flags, int most_folds) {
  const int folds = static_cast<int>(std::min<Index>(most_folds, data.x.rows()));
  require(folds > 1, {flags.data_file, " has one row, and cross-validation needs two"});
  if constexpr (F::goal != hinge::Goal::Novelty) {
    if (flags.regresses() || !flags.probabilities) {
      return hinge::cross_validate(formulation, flags.kernel, data.x, data.y, {.folds = folds},
                                   flags.options)
          .predictions;
    }
  }
  return predict_fold_by_fold(formulation, data, flags, folds);
}

}  // namespace svm
