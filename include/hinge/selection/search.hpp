#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/selection/default_grid.hpp"
#include "hinge/selection/validator.hpp"

namespace hinge {

struct Search {
  /// With no values given, C (or the nu in its place) and an unset gamma get a range that suits the
  /// data, and the rest stay as the formulation and the kernel have them.
  Grid grid = {};
  bool refine = true;  ///< Whether to search again around the best point.
  Validation validation = {};
  /// Unset: the options' scaling if they have one, else Scale::Auto for the built-in formulas.
  std::optional<Scale> scaling = std::nullopt;
  /// For the search alone. The best point found by then is trained in full.
  std::optional<double> max_seconds = std::nullopt;
};

enum class Stage { Coarse, Fine };

struct Trial {
  Parameters parameters;
  std::optional<double> score;  ///< None if it has no solution, or the search stopped first.
  Stage stage = Stage::Coarse;
  Status status = Status::Converged;
  std::string failure;  ///< Why it has no solution.

  bool operator==(const Trial&) const = default;
};

struct SearchResult {
  std::vector<Trial> trials;
  std::optional<Trial> best;  ///< None only if the search stopped before it had a score.
  Metric metric;
  Status status = Status::Converged;  ///< Of the search.
};

namespace detail {

/// The coarse grid; its default axes widened while the best point is at an edge; the fine grid.
template <Deferred = void>
class Searcher {
 public:
  Searcher(const Learner& learner, const Targets& targets, const Search& search,
           const Options& options, Monitor& monitor)
      : learner_(learner),
        search_(search),
        monitor_(monitor),
        folds_(search.validation, targets),
        validator_(learner, targets, folds_, options, monitor),
        grid_(with_default_axes(search.grid, learner, targets, validator_.tasks(), options,
                                monitor.threads())) {
    result_.metric = folds_.metric();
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
  bool is_decisive(std::optional<double> Parameters::*axis) const {
    const Trial& best = *result_.best;
    return std::none_of(result_.trials.begin(), result_.trials.end(), [&](const Trial& trial) {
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
      if (learner_.builtin) with_parameters(*learner_.builtin, point).check();
      learner_.fit(point, validator_.tasks());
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
  Folds folds_;
  Validator<> validator_;
  Grid grid_;
  Index planned_ = 0;  ///< Points so far.
  SearchResult result_;
};

}  // namespace detail
}  // namespace hinge
