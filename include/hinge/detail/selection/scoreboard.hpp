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

/// Rough scores come from a loose tolerance, and with a measure of their noise.
enum class Scoring { Exact, Rough };

/// Scores points of a grid on one set of folds, and ranks them.
template <Deferred = void>
class Scoreboard {
 public:
  struct Entry : Trial {
    double tie_break = 0;
    std::vector<double> part_scores = {};
  };

  /// The arguments must outlive it.
  Scoreboard(const Learner& learner, const Folds& folds, SolverOptions limits,
             Scoring scoring = Scoring::Exact)
      : learner_(learner),
        folds_(folds),
        monitor_(std::move(limits), learner.start),
        validator_(learner, folds, monitor_),
        rows_(folds.scored_rows()),
        parts_(scoring == Scoring::Rough ? parts : 0) {
    for (Index k = 0; !parts_.empty() && k < std::ssize(rows_); ++k)
      parts_[k % parts].push_back(rows_[k]);
  }

  const std::vector<Entry>& entries() const { return entries_; }
  const TrainingTasks& tasks() const { return validator_.tasks(); }
  Threads threads() { return monitor_.threads(); }
  bool is_stopped() const { return status_ > Status::IterationLimit; }
  Status status() const { return status_; }

  /// Scores those of the points that are new. They must be in the order of points_of. `later` is
  /// how many more are likely to follow.
  void score(const std::vector<Parameters>& points, Stage stage, Index later = 0) {
    std::vector<Parameters> feasible;
    const Index first = std::ssize(entries_);
    for (const Parameters& point : points) {
      if (std::ranges::contains(std::span(entries_).first(first), point, &Trial::parameters))
        continue;
      entries_.push_back({{point, std::nullopt, stage, Status::Converged, refusal(point)}});
      if (entries_.back().failure.empty()) feasible.push_back(point);
    }
    if (feasible.empty()) return;

    planned_ += std::ssize(feasible);
    monitor_.expect((planned_ + later) * validator_.problems_per_point());
    std::vector<HeldOut> results = validator_.run(feasible);
    auto result = results.begin();
    for (Entry& entry : std::span(entries_).subspan(first)) {
      if (entry.failure.empty()) record(entry, std::move(*result++));
    }
  }

  /// Up to `count` entries that have a score, the best first.
  std::vector<Entry> leaders(Index count) const {
    std::vector<Entry> scored = entries_;
    std::erase_if(scored, [](const Entry& entry) { return !entry.score; });
    count = std::min(count, std::ssize(scored));
    const auto beats = [&](const Entry& a, const Entry& b) {
      if (ties(a, b)) return simpler(a.parameters, b.parameters);
      if (equal(*a.score, *b.score)) return a.tie_break > b.tie_break;
      return (a.score > b.score) == folds_.metric().greater_is_better;
    };
    // Ties are not quite transitive, which a sort would need.
    for (auto at = scored.begin(); at != scored.begin() + count; ++at)
      std::iter_swap(at, std::min_element(at, scored.end(), beats));
    scored.resize(count);
    return scored;
  }

  std::optional<Entry> best() const {
    std::vector<Entry> first = leaders(1);
    return first.empty() ? std::nullopt : std::optional(std::move(first[0]));
  }

  static bool ties(const Entry& a, const Entry& b) {
    return equal(*a.score, *b.score) && equal(a.tie_break, b.tie_break);
  }

  /// Whether a is better than b by more than some standard errors of their difference, or wins a
  /// tie with it.
  bool leads(const Entry& a, const Entry& b, double errors) const {
    if (equal(*a.score, *b.score)) return !ties(a, b) && a.tie_break > b.tie_break;
    Moments gains;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      if (const double gain = a.part_scores[k] - b.part_scores[k]; is_finite(gain))
        gains.add(folds_.metric().greater_is_better ? gain : -gain, 1);
    }
    return gains.weight() > 1 &&
           gains.mean() > errors * gains.deviation() / std::sqrt(gains.weight() - 1);
  }

  SearchResult result() const {
    return {{entries_.begin(), entries_.end()}, best(), folds_.metric(), status_};
  }

 private:
  /// The noise of a rough score is judged from the scores of this many parts of its rows.
  static constexpr Index parts = 16;

  /// But for rounding.
  static bool equal(double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); }

  /// Why the refit would be infeasible, if it would. Parameters out of range throw.
  std::string refusal(const Parameters& point) const try {
    learner_.kernel.with(point);
    learner_.formulation.with(point).check(tasks());
    return {};
  } catch (const NoSolution& failure) {
    return failure.what();
  }

  /// Decision values in steps of the tolerance, with their signs kept. Where all of them lie closer
  /// together than that, their order shows only where the solver happened to stop.
  std::vector<double> resolved(std::vector<double> values) const {
    if (tasks().classes() != 2) return values;
    const double step = monitor_.options().tolerance;
    for (double& value : values) value = step * (std::ceil(value / step) - 0.5);
    return values;
  }

  void record(Entry& entry, HeldOut result) {
    entry.status = result.status;
    entry.failure = std::move(result.failure);
    status_ = std::max(status_, entry.status);
    if (result.values.empty()) return;
    const std::vector<double> values = resolved(result.values);
    entry.score = folds_.score(parts_.empty() ? result.values : values);
    entry.rows = folds_.rows_used();
    entry.folds = folds_.size();
    if (const auto& tie_break = folds_.metric().tie_break) {
      const double value = tie_break(folds_.predictions(values, rows_));
      entry.tie_break = is_finite(value) ? value : 0;
    }
    for (const std::vector<Index>& part : parts_)
      entry.part_scores.push_back(folds_.score(values, part));
  }

  const Learner& learner_;
  const Folds& folds_;
  Monitor monitor_;
  Validator<> validator_;
  std::vector<Index> rows_;
  std::vector<std::vector<Index>> parts_;
  std::vector<Entry> entries_;
  Index planned_ = 0;  ///< Points so far.
  Status status_ = Status::Converged;
};

}  // namespace hinge::detail
