#pragma once

#include <optional>

#include "hinge/detail/learners/trainer.hpp"
#include "hinge/detail/learners/typed.hpp"

namespace hinge {

/// The one training call, on which the others stand. The formulation may be a Recipe and the kernel
/// a BuiltinKernel, so that both can be chosen at run time. With a calibration, a classifier also
/// gives probabilities.
template <detail::Deferred = void>
AnyModel train_any(const AnyFormulation& formulation, const AnyKernel& kernel, const AnyFeatures& x,
                   const AnyLabels& y = {}, const Options& options = {},
                   const AnyCalibration& calibration = {}) {
  return options.scheduler().together(
      [&] { return detail::train_model({formulation, kernel, x, y, options, calibration}); });
}

/// Trains a classifier or a regressor, as the formulation has it. x holds one sample a row.
template <SupervisedFormulation F, class K, class X, class Y>
auto train(const F& formulation, const K& kernel, const X& x, const Y& y,
           const Options& options = {}) {
  if constexpr (detail::explain_arguments<K, X, Y, F::goal>()) {
    const AnyModel model = train_any(formulation, detail::kernel_on<X>(kernel), x, y, options);
    return model.as<detail::ModelFor<F, K, X, Y>>();
  }
}

/// Trains a novelty detector, which needs no labels.
template <NoveltyFormulation F, class K, class X>
auto train(const F& formulation, const K& kernel, const X& x, const Options& options = {}) {
  if constexpr (detail::explain_arguments<K, X>()) {
    const AnyModel model = train_any(formulation, detail::kernel_on<X>(kernel), x, {}, options);
    return model.as<NoveltyDetector<detail::SignatureFor<K, X>>>();
  }
}

/// Trains a linear classifier with no support vectors. Reaching max_passes is a normal end, which
/// the report gives as Status::IterationLimit. With on_update, its machines train in order.
template <FeatureMatrix X, LabelRange Y>
auto train(const Perceptron& perceptron, const X& x, const Y& y, Options options = {}) {
  if (perceptron.on_update) options.threads = 1;
  return train(perceptron, Linear{}, x, y, options);
}

/// Trains a classifier as `train` does, and fits each machine's sigmoid by Platt's method.
template <ClassifierFormulation F, class K, class X, class Y>
auto train_calibrated(const F& formulation, const K& kernel, const X& x, const Y& y,
                      const Options& options = {}, const Calibration& calibration = {}) {
  if constexpr (detail::explain_arguments<K, X, Y>()) {
    const AnyModel model =
        train_any(formulation, detail::kernel_on<X>(kernel), x, y, options, calibration);
    return model.as<CalibratedClassifier<detail::LabelsOf<Y>, detail::SignatureFor<K, X>>>();
  }
}

}  // namespace hinge
