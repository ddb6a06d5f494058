#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/selection/full_search.hpp"
#include "hinge/detail/selection/race.hpp"

// The steps of `tune` that come before the refit.
namespace hinge::detail {

/// The nu-SVM of a default search. A nu just above the least that has a margin stands for a huge C,
/// and takes as long, so this gives up a step beyond the largest C that a default grid starts with.
struct ProbingNuSvm {
  double nu = NuSvm().nu;

  static constexpr Goal goal = NuSvm::goal;
  static constexpr double stiffest = 512;

  void check(const TrainingTasks& tasks) const { NuSvm{nu}.check(tasks); }
  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    return fit_nu(nu, task, solver, earlier, stiffest);
  }
};

}  // namespace hinge::detail

template <>
inline constexpr hinge::Method hinge::method_of<hinge::detail::ProbingNuSvm> = Method::NuSvm;

namespace hinge::detail {

/// The two ends of a grid may fail for opposite reasons.
[[noreturn]] inline void refuse_grid(const std::vector<Trial>& trials) {
  const auto reason = [](const Trial& trial) {
    const std::string where = to_string(trial.parameters);
    return "; " + (where.empty() ? "" : "at " + where + ": ") + trial.failure;
  };
  throw NoSolution("no point of the grid has a solution" + reason(trials.front()) +
                   (trials.size() > 1 ? reason(trials.back()) : ""));
}

/// Points are compared without calibration, which would cost several fits each.
template <Deferred Later = void>
SearchResult compare_points(Learner learner, const Search& search, const Folds& folds,
                            const Stages& stages) {
  learner.calibration.reset();
  const auto run = [&](const Learner& trying) {
    if (Race<Later>::suits(search, folds))
      return Race<Later>(trying, learner, search, folds, stages).run();
    return FullSearch<Later>(trying, search, folds, stages.next(0.99)).run();
  };
  const auto has_failed = [](const SearchResult& result) {
    return !result.best && result.status <= Status::IterationLimit;
  };
  if (learner.formulation.recipe.method == Method::NuSvm && search.grid.nu.empty()) {
    Learner probing = learner;
    probing.formulation = erase_formulation(ProbingNuSvm());
    if (SearchResult result = run(probing); !has_failed(result)) return result;
  }
  SearchResult result = run(learner);
  if (has_failed(result)) refuse_grid(result.trials);
  return result;
}

/// Runs the search, and makes the learner that of the refit. The refit is part of the same call, so
/// it has the time that is left, and its progress counts on from the search's.
template <Deferred Later = void>
SearchResult search_grid(Learner& learner, const Search& search, const Folds& folds) {
  require(learner.targets.goal != Goal::Novelty, {"novelty detection has no labels to score by"});
  Options& options = learner.options;
  const bool has_formula =
      learner.kernel.description.is_listed() && learner.kernel.type() != KernelType::Precomputed;
  if (options.scaling == Scale::None && has_formula) options.scaling = Scale::Auto;
  options.scaling = search.scaling.value_or(options.scaling);

  SolverOptions limits = options.solver();
  limits.check();
  if (search.max_seconds) {
    require_non_negative("the search's max_seconds", *search.max_seconds);
    limits.max_seconds = std::min(*search.max_seconds, options.max_seconds.value_or(unbounded));
  }
  const Stages stages(limits, TrainingTasks(learner.targets, options).size());
  SearchResult result = compare_points<Later>(learner, search, folds, stages);

  if (result.best && learner.calibration) {
    Scoreboard<Later> board(learner, folds, stages.next(0.8));
    board.score({result.best->parameters}, result.best->stage);
    result.calibrated_score = board.entries()[0].score;
    result.status = std::max(result.status, board.status());
  }
  if (result.status == Status::Cancelled) options.cancelled = [] { return true; };
  options.progress = stages.refit();
  if (result.best) {
    learner.formulation = learner.formulation.with(result.best->parameters);
    learner.kernel = learner.kernel.with(result.best->parameters);
  }
  return result;
}

template <class M>
  requires ModelSignature<typename M::Types>
Tuned<M> tuned_as(Tuned<AnyModel> tuned) {
  return {std::move(static_cast<SearchResult&>(tuned)), tuned.model.as<M>()};
}

}  // namespace hinge::detail
