#pragma once

#include <utility>

#include "hinge/detail/learners/typed.hpp"
#include "hinge/detail/selection/searcher.hpp"

namespace hinge {

/// `tune`, with the arguments of train_any.
template <detail::Deferred Later = void>
Tuned<AnyModel> tune_any(const AnyFormulation& formulation, const AnyKernel& kernel,
                         const AnyFeatures& x, const AnyLabels& y, const Search& search = {},
                         const Options& options = {}) {
  return options.scheduler().together([&] {
    detail::Learner learner(formulation, kernel, x, y, options);
    const detail::Folds folds(detail::with_metric(search.validation, learner.targets.goal),
                              learner.targets);
    SearchResult found = detail::search_grid<Later>(learner, search, folds);
    return Tuned<AnyModel>{std::move(found), detail::train_model<Later>(learner)};
  });
}

/// The whole recipe: scales the features, cross-validates a coarse grid, then a fine one around the
/// best point, and trains on all rows with what it found.
template <Formulation F, class K, class X, class Y>
auto tune(const F& formulation, const K& kernel, const X& x, const Y& y, const Search& search = {},
          const Options& options = {}) {
  static_assert(F::goal != Goal::Novelty, "novelty detection has no labels to score by");
  if constexpr (detail::explain_arguments<K, X, Y, F::goal>()) {
    using M = detail::ModelFor<F, K, X, Y>;
    Tuned<AnyModel> tuned =
        tune_any(formulation, detail::kernel_on<X>(kernel), x, y, search, options);
    return Tuned<M>{std::move(static_cast<SearchResult&>(tuned)), tuned.model.as<M>()};
  }
}

}  // namespace hinge
