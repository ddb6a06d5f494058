#pragma once

#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/selection/validator.hpp"

namespace hinge {

/// A call that was cancelled or ran out of time has a score of NaN, and no predictions.
template <LabelRange Labels>
struct CrossValidation {
  double score = std::numeric_limits<double>::quiet_NaN();  ///< Over all rows together.
  std::vector<double> fold_scores;
  Labels predictions;               ///< For each row, by the model that did not see it.
  Eigen::VectorXd decision_values;  ///< Likewise, if there are two classes.
  std::vector<int> fold_of_row;
  Status status = Status::Converged;
};

namespace detail {

/// Predictions are quantities, or positions among the classes.
template <Deferred = void>
CrossValidation<std::vector<double>> validate(const Learner& learner, const Targets& targets,
                                              const Validation& validation,
                                              const Options& options) {
  Monitor monitor(options.solver());
  const Folds folds(validation, targets);
  const Validator validator(learner, targets, folds, options, monitor);
  monitor.expect(validator.problems_per_point());
  const auto [values, status, failure] = std::move(validator.run({&learner.given, 1})[0]);
  if (!failure.empty()) throw NoSolution(failure);

  CrossValidation<std::vector<double>> result;
  result.fold_of_row = folds.of_row();
  result.status = status;
  if (values.empty()) return result;
  result.score = folds.score(values);
  for (Index fold = 0; fold < folds.size(); ++fold) {
    result.fold_scores.push_back(folds.score(values, folds.rows(fold)));
  }
  for (const double value : values) result.predictions.push_back(folds.predicted(value));
  if (targets.classes.count() == 2) {
    result.decision_values = Eigen::VectorXd::Map(values.data(), std::ssize(values));
  }
  return result;
}

template <LabelRange Labels, std::invocable<double> Read>
CrossValidation<Labels> with_labels(CrossValidation<std::vector<double>> plain, const Read& read) {
  Labels labels(plain.predictions.size());
  for (Index i = 0; i < std::ssize(plain.predictions); ++i) labels[i] = read(plain.predictions[i]);
  return {plain.score,
          std::move(plain.fold_scores),
          std::move(labels),
          std::move(plain.decision_values),
          std::move(plain.fold_of_row),
          plain.status};
}

template <Formulation F, class K, class X, class Y>
auto validate_typed(const F& formulation, const K& kernel, const X& x, const Y& y,
                    const Validation& validation, const Options& options,
                    const std::optional<Calibration>& calibration) {
  if constexpr (explain_kernel<K, X>() && explain_labels<Y>()) {
    return options.scheduler().together([&] {
      const auto validate_on = [&](const Targets& targets) {
        require_same_data(x, targets, options);
        Learner learner(formulation, kernel, x);
        learner.calibration = calibration;
        return validate(learner, targets, validation, options);
      };
      const Index rows = count_samples(x);
      if constexpr (F::goal == Goal::Classification) {
        const Labelled<Y> labelled(y, rows, options);
        return with_labels<LabelsOf<Y>>(validate_on(labelled.targets), [&](double k) {
          return labelled.labels[static_cast<Index>(k)];
        });
      } else {
        return with_labels<Eigen::VectorXd>(validate_on(regression_targets(y, rows, options)),
                                            std::identity());
      }
    });
  }
}

}  // namespace detail

/// Predicts each row with a model trained as `train` would on the other folds, scaling and default
/// gamma included, and scores the predictions.
template <Formulation F, class K, class X, class Y>
auto cross_validate(const F& formulation, const K& kernel, const X& x, const Y& y,
                    const Validation& validation = {}, const Options& options = {}) {
  static_assert(F::goal != Goal::Novelty, "novelty detection has no labels to score by");
  return detail::validate_typed(formulation, kernel, x, y, validation, options, std::nullopt);
}

/// The same with the models of `train_calibrated`. Where those predict the most probable of two
/// classes, the decision values are its log odds.
template <ClassifierFormulation F, class K, class X, class Y>
auto cross_validate_calibrated(const F& formulation, const K& kernel, const X& x, const Y& y,
                               const Validation& validation = {}, const Options& options = {},
                               const Calibration& calibration = {}) {
  const bool votes = detail::rule_for(options) == DecisionRule::Vote;
  return detail::validate_typed(formulation, kernel, x, y, validation, options,
                                votes ? std::nullopt : std::optional(calibration));
}

}  // namespace hinge
