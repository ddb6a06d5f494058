#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/selection/grid.hpp"
#include "hinge/detail/selection/validator.hpp"

namespace hinge::detail {

/// Scores the coarse grid, widens its default axes while the best point is at an edge, and then
/// scores a fine grid around that point.
template <Deferred = void>
class Searcher {
 public:
  Searcher(const Learner& learner, const Search& search, const Folds& folds, Monitor& monitor)
      : learner_(learner),
        search_(search),
        monitor_(monitor),
        folds_(folds),
        validator_(learner, folds, monitor),
        grid_(with_default_axes(search.grid, learner, validator_.tasks(), monitor.threads())) {
    result_.metric = folds.metric();
  }

  SearchResult run() && {
    try_grid(grid_, Stage::Coarse);
    for (int round = 0; round < 4 && search_.refine && going(); ++round) {
      const Parameters best = result_.best->parameters;
      if (search_.grid.c.empty() && is_decisive(&Parameters::c)) widen(grid_.c, best.c);
      if (search_.grid.gamma.empty() && is_decisive(&Parameters::gamma)) {
        widen(grid_.gamma, best.gamma);
      }
      try_grid(neighbourhood(grid_, best), Stage::Coarse);
    }
    if (search_.refine && going()) try_grid(fine_grid(result_.best->parameters), Stage::Fine);
    if (!result_.best && result_.status <= Status::IterationLimit) give_up();
    return std::move(result_);
  }

 private:
  bool going() const { return result_.best && result_.status <= Status::IterationLimit; }

  /// Whether no other value of a parameter scores as well as the best. On a plateau, ties would
  /// lead ever outwards, to a model that is all but constant.
  bool is_decisive(std::optional<double> Parameters::* axis) const {
    const Trial& best = *result_.best;
    return std::ranges::none_of(result_.trials, [&](const Trial& trial) {
      return trial.score && ties(trial, best) && trial.parameters.*axis != best.parameters.*axis;
    });
  }

  /// The two ends of a grid may fail for opposite reasons.
  [[noreturn]] void give_up() const {
    const auto reason = [](const Trial& trial) {
      const std::string where = to_string(trial.parameters);
      return "; " + (where.empty() ? "" : "at " + where + ": ") + trial.failure;
    };
    const std::vector<Trial>& trials = result_.trials;
    throw NoSolution("no point of the grid has a solution" + reason(trials.front()) +
                     (trials.size() > 1 ? reason(trials.back()) : ""));
  }

  /// Epsilon matters less than C and gamma, so by default it is varied only here.
  Grid fine_grid(const Parameters& best) const {
    Grid fine = refined(grid_, best);
    if (search_.grid.epsilon.empty() && best.epsilon > 0.0) {
      fine.epsilon = times(*best.epsilon, {1.0 / 3, 1, 3});
    }
    return fine;
  }

  void try_grid(const Grid& grid, Stage stage) {
    std::vector<Parameters> points;
    const Index first = std::ssize(result_.trials);
    for (const Parameters& point : points_of(grid)) {
      const auto is_point = [&](const Trial& trial) { return trial.parameters == point; };
      if (std::any_of(result_.trials.begin(), result_.trials.begin() + first, is_point)) continue;
      result_.trials.push_back({point, std::nullopt, stage, Status::Converged, refusal(point)});
      if (result_.trials.back().failure.empty()) points.push_back(point);
    }
    if (points.empty()) return;

    planned_ += std::ssize(points);
    const Index later = stage == Stage::Coarse && search_.refine ? most_fine_points() : 0;
    monitor_.expect((planned_ + later) * validator_.problems_per_point());
    std::vector<HeldOut> results = validator_.run(points);
    auto result = results.begin();
    for (Trial& trial : std::span(result_.trials).subspan(first)) {
      if (trial.failure.empty()) record(trial, std::move(*result++));
    }
  }

  /// Why the refit would be infeasible, if it would. Parameters out of range throw.
  std::string refusal(const Parameters& point) const {
    try {
      learner_.kernel.with(point);
      learner_.formulation.with(point).check(validator_.tasks());
      return {};
    } catch (const NoSolution& failure) {
      return failure.what();
    }
  }

  Index most_fine_points() const {
    Parameters middle;
    for (const Axis& axis : axes) {
      const std::vector<double>& values = grid_.*axis.values;
      if (!values.empty()) middle.*axis.value = values[values.size() / 2];
    }
    return std::ssize(points_of(fine_grid(middle))) - 1;
  }

  void record(Trial& trial, HeldOut result) {
    trial.status = result.status;
    trial.failure = std::move(result.failure);
    result_.status = std::max(result_.status, trial.status);
    if (result.values.empty()) return;
    trial.score = folds_.score(result.values);
    if (!result_.best || beats(trial, *result_.best)) result_.best = trial;
  }

  /// Scores that differ only by rounding.
  static bool ties(const Trial& a, const Trial& b) {
    return std::abs(*a.score - *b.score) <= 1e-12 * std::abs(*b.score);
  }

  bool beats(const Trial& a, const Trial& b) const {
    if (ties(a, b)) return simpler(a.parameters, b.parameters);
    return (a.score > b.score) == result_.metric.greater_is_better;
  }

  const Learner& learner_;
  const Search& search_;
  Monitor& monitor_;

  const Folds& folds_;
  Validator<> validator_;
  Grid grid_;
  Index planned_ = 0;  ///< Points so far.
  SearchResult result_;
};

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
  Index searched = 0;
  if (options.progress) {
    limits.progress = [&, refit = TrainingTasks(learner.targets, options).size()](Progress now) {
      searched = std::exchange(now.problems, now.problems + refit);
      options.progress(now);
    };
  }
  Monitor monitor(limits, learner.start);
  SearchResult result = Searcher<Later>(learner, search, folds, monitor).run();

  if (result.status == Status::Cancelled) options.cancelled = [] { return true; };
  if (options.progress) {
    options.progress = [searched, report = options.progress](const Progress& now) {
      report({now.iterations, now.violation, searched + now.solved, searched + now.problems});
    };
  }
  if (result.best) {
    learner.formulation = learner.formulation.with(result.best->parameters);
    learner.kernel = learner.kernel.with(result.best->parameters);
  }
  return result;
}

}  // namespace hinge::detail
