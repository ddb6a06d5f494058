#pragma once

#include <utility>

#include "hinge/detail/learners/typed.hpp"
#include "hinge/detail/selection/search_grid.hpp"

namespace hinge {

/// `tune`, with the arguments of train_any.
template <detail::Deferred Later = void>
Tuned<AnyModel> tune_any(const AnyFormulation& formulation, const AnyKernel& kernel,
                         const AnyFeatures& x, const AnyLabels& y, const Search& search = {},
                         const Options& options = {}, const AnyCalibration& calibration = {}) {
  return options.scheduler().together([&] {
    detail::Learner learner(formulation, kernel, x, y, options, calibration);
    const detail::Folds folds(detail::with_metric(search.validation, learner.targets.goal),
                              learner.targets);
    SearchResult found = detail::search_grid<Later>(learner, search, folds);
    return Tuned<AnyModel>{std::move(found), detail::train_model<Later>(learner)};
  });
}

/// The whole recipe: scales the features, searches for the parameters with the best cross-validated
/// score, and trains on all rows with those.
template <Formulation F, class K, class X, class Y>
auto tune(const F& formulation, const K& kernel, const X& x, const Y& y, const Search& search = {},
          const Options& options = {}) {
  static_assert(F::goal != Goal::Novelty, "novelty detection has no labels to score by");
  if constexpr (detail::explain_arguments<K, X, Y, F::goal>()) {
    return detail::tuned_as<detail::ModelFor<F, K, X, Y>>(
        tune_any(formulation, detail::kernel_on<X>(kernel), x, y, search, options));
  }
}

/// The same search, which ends with the model of `train_calibrated`.
template <ClassifierFormulation F, class K, class X, class Y>
auto tune_calibrated(const F& formulation, const K& kernel, const X& x, const Y& y,
                     const Search& search = {}, const Options& options = {},
                     const Calibration& calibration = {}) {
  if constexpr (detail::explain_arguments<K, X, Y>()) {
    return detail::tuned_as<CalibratedClassifier<detail::LabelsOf<Y>, detail::SignatureFor<K, X>>>(
        tune_any(formulation, detail::kernel_on<X>(kernel), x, y, search, options, calibration));
  }
}

}  // namespace hinge
