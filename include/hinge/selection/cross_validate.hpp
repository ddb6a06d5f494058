#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/learners/typed.hpp"
#include "hinge/detail/selection/validator.hpp"

namespace hinge {

/// Cross-validation with the arguments of train_any. Its predictions are numbers: a position in
/// `classes`, a quantity, or 1 for normal and -1 for novel. A novelty detector's score is the share
/// of rows that it accepts.
template <detail::Deferred Later = void>
CrossValidation<Eigen::VectorXd> cross_validate_any(const AnyFormulation& formulation,
                                                    const AnyKernel& kernel, const AnyFeatures& x,
                                                    const AnyLabels& y,
                                                    const Validation& validation = {},
                                                    const Options& options = {},
                                                    const AnyCalibration& calibration = {}) {
  return options.scheduler().together([&] {
    const detail::Learner learner(formulation, kernel, x, y, options, calibration);
    const detail::Folds folds(detail::with_metric(validation, learner.targets.goal),
                              learner.targets);
    const auto [values, status, failure] = detail::held_out_values<Later>(learner, folds);
    if (!failure.empty()) throw NoSolution(failure);

    CrossValidation<Eigen::VectorXd> result;
    result.fold_of_row = folds.of_row();
    result.status = status;
    result.classes = learner.targets.classes.names;
    if (values.empty()) return result;
    result.score = folds.score(values);
    for (Index fold = 0; fold < folds.size(); ++fold)
      result.fold_scores.push_back(folds.score(values, folds.rows(fold)));
    const auto all = Eigen::VectorXd::Map(values.data(), std::ssize(values));
    result.predictions = all.unaryExpr([&](double value) { return folds.predicted(value); });
    if (result.classes.size() == 2) result.decision_values = all;
    return result;
  });
}

/// Predicts each row with a model trained as `train` would on the other folds, scaling and default
/// gamma included, and scores the predictions. With a calibration, the models are
/// train_calibrated's.
template <Formulation F, class K, class X, class Y>
auto cross_validate(const F& formulation, const K& kernel, const X& x, const Y& y,
                    const Validation& validation = {}, const Options& options = {},
                    const std::optional<Calibration>& calibration = std::nullopt) {
  static_assert(F::goal != Goal::Novelty, "novelty detection has no labels to score by");
  if constexpr (detail::explain_arguments<K, X, Y, F::goal>()) {
    auto result = cross_validate_any(formulation, detail::kernel_on<X>(kernel), x, y, validation,
                                     options, calibration);
    if constexpr (F::goal == Goal::Regression) {
      return result;
    } else {
      using Labels = detail::LabelsOf<Y>;
      using Label = typename Labels::value_type;
      const auto classes = detail::labels_from_text<Label>(result.classes, label_type_of<Label>);
      const std::vector<Index> positions = detail::to_vector<Index>(result.predictions);
      return CrossValidation<Labels>{result.score,
                                     std::move(result.fold_scores),
                                     detail::labels_at<Labels>(classes, positions),
                                     std::move(result.decision_values),
                                     std::move(result.fold_of_row),
                                     result.status,
                                     std::move(result.classes)};
    }
  }
}

/// The same with the models of `train_calibrated`. Where those predict the most probable of two
/// classes, the decision values are its log odds.
template <ClassifierFormulation F, class K, class X, class Y>
auto cross_validate_calibrated(const F& formulation, const K& kernel, const X& x, const Y& y,
                               const Validation& validation = {}, const Options& options = {},
                               const Calibration& calibration = {}) {
  return cross_validate(formulation, kernel, x, y, validation, options, calibration);
}

}  // namespace hinge
