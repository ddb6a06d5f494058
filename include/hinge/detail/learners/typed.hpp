#pragma once

#include <type_traits>
#include <vector>

#include "hinge/learners/arguments.hpp"

// What the typed calls add to the run-time ones: plain compile errors, and the type of the result.
namespace hinge::detail {

/// A built-in kernel with an Eigen matrix of float or double, or another kernel on x's samples.
template <class K, class X>
concept KernelFor = (Builtin<K> && FeatureMatrix<X>) ||
                    (!Builtin<K> && SampleRange<X> && KernelOn<std::decay_t<K>, ObjectOf<X>>);

/// Says in plain words what is wrong with the arguments' types, in place of a page of candidates.
template <class K, class X, class Y = std::vector<int>, Goal ForGoal = Goal::Novelty>
constexpr bool explain_arguments() {
  static_assert(SampleRange<X>,
                "x must be an Eigen matrix of float or double, or a range of samples");
  static_assert(!SampleRange<X> || !Builtin<K> || FeatureMatrix<X>,
                "a built-in kernel needs x to be an Eigen matrix of float or double");
  static_assert(!SampleRange<X> || Builtin<K> || KernelFor<K, X>,
                "the kernel must be a built-in one, have a Sum and a profile, or be "
                "callable as kernel(sample, sample) giving a number");
  static_assert(LabelRange<Y>,
                "y must be an Eigen vector, or a range of integers, floating-point numbers, enums "
                "or strings");
  if constexpr (LabelRange<Y> && ForGoal == Goal::Regression) {
    static_assert(std::is_arithmetic_v<typename LabelsOf<Y>::value_type>,
                  "regression needs y to hold numbers");
  }
  return KernelFor<K, X> && LabelRange<Y>;
}

template <SampleRange X>
AnyKernel kernel_on(const KernelFor<X> auto& kernel) {
  return {kernel, std::type_identity<ObjectOf<X>>()};
}

template <class K, SampleRange X>
using SignatureFor =
    std::conditional_t<Builtin<K>, Signature<>, Signature<std::decay_t<K>, ObjectOf<X>>>;

/// The model that a supervised formulation gives.
template <Formulation F, class K, SampleRange X, LabelRange Y>
using ModelFor =
    std::conditional_t<F::goal == Goal::Classification, Classifier<LabelsOf<Y>, SignatureFor<K, X>>,
                       Regressor<SignatureFor<K, X>>>;

}  // namespace hinge::detail
