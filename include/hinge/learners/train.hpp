#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/learners/fit.hpp"
#include "hinge/learners/spaces.hpp"

namespace hinge {
namespace detail {

/// Targets, and the labels that their classes stand for.
template <LabelRange Y>
struct Labelled {
  using Label = typename LabelsOf<Y>::value_type;

  Labelled(const Y& y, Index rows, const Options& options)
      : targets{Goal::Classification,
                row_weights(rows, static_cast<Index>(std::size(y)), options)} {
    const std::vector<Label> all = to_vector<Label>(y);
    labels = distinct_labels(all, targets.weights);
    targets.classes = assign_classes(all, labels);
  }

  Targets targets;
  std::vector<Label> labels;
};

template <LabelRange Y>
Targets regression_targets(const Y& y, Index rows, const Options& options) {
  constexpr bool numeric = std::is_arithmetic_v<typename LabelsOf<Y>::value_type>;
  static_assert(numeric, "regression needs y to hold numbers");
  Targets targets{Goal::Regression, row_weights(rows, static_cast<Index>(std::size(y)), options)};
  if constexpr (numeric) targets.values = to_vector<double>(y);  // else a second error would follow
  return targets;
}

Recipe recipe_of(const Formulation auto& formulation, const Options& options) {
  Recipe recipe = formulation.recipe();
  recipe.multiclass = options.multiclass;
  recipe.scaling = options.scaling;
  recipe.tolerance = options.tolerance;
  return recipe;
}

/// Processes that each held a share of the data would make a model of none of it.
template <ObjectRange X>
void require_same_data(const X& x, const Targets& targets, const Options& options) {
  if (!options.cluster) return;
  Samples samples;
  if constexpr (FeatureMatrix<X>) samples = as_samples(x);
  options.cluster->require_same(samples, targets);
}

/// The space is made last, so that bad parameters are refused before any work on the data.
template <Formulation F, std::invocable MakeSpace, std::invocable<std::vector<Machine>> GiveUp>
auto train_in(const MakeSpace& make, const GiveUp& give_up, const F& formulation,
              const Targets& targets, const Options& options, Monitor& monitor) {
  const Tasks tasks(targets, options);
  formulation.check(tasks);
  const auto space = space_in_time(make, options, monitor);
  if (!space) return give_up(untrained(tasks, monitor.status()));
  std::vector<Machine> machines =
      fit_machines(fit_of(formulation), space->gram(), targets, tasks, options, monitor);
  return std::move(*space).expand(std::move(machines));
}

/// Compiled once for every built-in kernel, matrix expression and label type.
template <Formulation F>
std::shared_ptr<const VectorExpansion> train_builtin(const F& formulation,
                                                     const BuiltinKernel& kernel, const Samples& x,
                                                     const Targets& targets, const Options& options,
                                                     Monitor& monitor) {
  const auto make = [&] {
    VectorSpace space(kernel, x, targets, options, monitor.threads());
    if constexpr (requires { F::check_origin(kernel.type, true); }) {
      F::check_origin(kernel.type, centres(options.scaling, space.scaling()));
    }
    return space;
  };
  const auto give_up = [&](std::vector<Machine> machines) {
    return VectorSpace::without_support(std::move(machines), kernel, x);
  };
  return train_in(make, give_up, formulation, targets, options, monitor);
}

template <Formulation F, ObjectRange X, KernelFor<X> K>
auto train_expansion(const F& formulation, const K& kernel, const X& x, const Targets& targets,
                     const Options& options, Monitor& monitor) {
  require_same_data(x, targets, options);
  if constexpr (Builtin<K>) {
    return train_builtin(formulation, kernel, as_samples(x), targets, options, monitor);
  } else {
    const auto make = [&] { return make_space(kernel, x, targets, options, monitor.threads()); };
    const auto give_up = [&](std::vector<Machine> machines) {
      return without_support(std::move(machines), kernel, x);
    };
    return train_in(make, give_up, formulation, targets, options, monitor);
  }
}

template <class K, class X>
requires KernelFor<K, X>
using ExpansionFor = typename decltype(make_space(std::declval<K>(), std::declval<X>(), Targets(),
                                                  Options()))::Expansion;

/// Says in plain words what is wrong with the arguments' types, in place of a page of candidates.
template <class K, class X>
constexpr bool explain_kernel() {
  static_assert(ObjectRange<X>,
                "x must be an Eigen matrix of float or double, or a range of samples");
  static_assert(!ObjectRange<X> || !Builtin<K> || FeatureMatrix<X>,
                "a built-in kernel needs x to be an Eigen matrix of float or double");
  static_assert(
      !ObjectRange<X> || Builtin<K> || KernelFor<K, X>,
      "the kernel must be a built-in one, or callable as kernel(sample, sample) giving a number");
  return KernelFor<K, X>;
}

template <class Y>
constexpr bool explain_labels() {
  static_assert(LabelRange<Y>,
                "y must be an Eigen vector, or a range of integers, floating-point numbers, enums "
                "or strings");
  return LabelRange<Y>;
}

}  // namespace detail

/// Trains a classifier or a regressor, as the formulation has it. x holds one sample a row.
template <SupervisedFormulation F, class K, class X, class Y>
auto train(const F& formulation, const K& kernel, const X& x, const Y& y,
           const Options& options = {}) {
  if constexpr (detail::explain_kernel<K, X>() && detail::explain_labels<Y>()) {
    using Expansion = detail::ExpansionFor<K, X>;
    const Index rows = detail::count_samples(x);
    const Recipe recipe = detail::recipe_of(formulation, options);
    return options.scheduler().together([&] {
      detail::Monitor monitor(options.solver());
      if constexpr (F::goal == Goal::Classification) {
        detail::Labelled<Y> labelled(y, rows, options);
        auto expansion =
            detail::train_expansion(formulation, kernel, x, labelled.targets, options, monitor);
        return Classifier<detail::LabelsOf<Y>, Expansion>(std::move(expansion), recipe,
                                                          std::move(labelled.labels));
      } else {
        const detail::Targets targets = detail::regression_targets(y, rows, options);
        return Regressor<Expansion>(
            detail::train_expansion(formulation, kernel, x, targets, options, monitor), recipe);
      }
    });
  }
}

/// Trains a novelty detector, which needs no labels.
template <NoveltyFormulation F, class K, class X>
auto train(const F& formulation, const K& kernel, const X& x, const Options& options = {}) {
  if constexpr (detail::explain_kernel<K, X>()) {
    const Index rows = detail::count_samples(x);
    return options.scheduler().together([&] {
      detail::Monitor monitor(options.solver());
      const detail::Targets targets{Goal::Novelty, detail::row_weights(rows, rows, options)};
      return NoveltyDetector<detail::ExpansionFor<K, X>>(
          detail::train_expansion(formulation, kernel, x, targets, options, monitor),
          detail::recipe_of(formulation, options));
    });
  }
}

}  // namespace hinge
