#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "hinge/core/deferred.hpp"
#include "hinge/selection/search.hpp"

namespace hinge {

/// Every score, and the model trained on all rows at the best point. If the search stopped before
/// it had one, the model has the parameters that were passed in.
template <class M>
struct Tuned : SearchResult {
  M model;
};

namespace detail {

/// Runs the search, and turns `options` into those of the refit, which is part of the same call: it
/// has the time that is left, and its progress counts on from the search's.
template <Deferred = void>
SearchResult search_grid(const Learner& learner, const Targets& targets, const Search& search,
                         Options& options) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const bool has_formula = learner.builtin && learner.builtin->type != KernelType::Precomputed;
  if (options.scaling == Scale::None && has_formula) options.scaling = Scale::Auto;
  options.scaling = search.scaling.value_or(options.scaling);

  SolverOptions limits = options.solver();
  limits.check();
  if (search.max_seconds) {
    require_non_negative("the search's max_seconds", *search.max_seconds);
    limits.max_seconds = std::min(*search.max_seconds, options.max_seconds.value_or(unbounded));
  }
  Index searched = 0;
  if (options.progress) {
    limits.progress = [&, refit = Tasks(targets, options).size()](Progress now) {
      searched = std::exchange(now.problems, now.problems + refit);
      options.progress(now);
    };
  }
  Monitor monitor(limits);
  SearchResult result = Searcher(learner, targets, search, options, monitor).run();

  if (options.max_seconds) {
    const std::chrono::duration<double> spent = Clock::now() - start;
    options.max_seconds = std::max(0.0, *options.max_seconds - spent.count());
  }
  if (result.status == Status::Cancelled) options.cancelled = [] { return true; };
  if (options.progress) {
    options.progress = [searched, report = options.progress](const Progress& now) {
      report({now.iterations, now.violation, searched + now.solved, searched + now.problems});
    };
  }
  return result;
}

template <Formulation F, LabelRange Y>
Targets targets_for(const Y& y, Index rows, const Options& options) {
  if constexpr (F::goal == Goal::Classification) {
    return Labelled<Y>(y, rows, options).targets;
  } else {
    return regression_targets(y, rows, options);
  }
}

}  // namespace detail

/// The whole recipe: scales the features, cross-validates a coarse grid, then a fine one around the
/// best point, and trains on all rows with what it found.
template <Formulation F, class K, class X, class Y>
auto tune(const F& formulation, const K& kernel, const X& x, const Y& y, const Search& search = {},
          const Options& options = {}) {
  static_assert(F::goal != Goal::Novelty, "novelty detection has no labels to score by");
  if constexpr (detail::explain_kernel<K, X>() && detail::explain_labels<Y>()) {
    return options.scheduler().together([&] {
      const detail::Targets targets = detail::targets_for<F>(y, detail::count_samples(x), options);
      detail::require_same_data(x, targets, options);
      Options refit = options;
      SearchResult found = detail::search_grid({formulation, kernel, x}, targets, search, refit);
      Parameters point;
      if (found.best) point = found.best->parameters;
      auto model = train(detail::with_parameters(formulation, point),
                         detail::with_parameters(detail::KernelOf<K>(kernel), point), x, y, refit);
      return Tuned<decltype(model)>{std::move(found), std::move(model)};
    });
  }
}

}  // namespace hinge
