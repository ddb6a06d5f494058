#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/selection/default_grid.hpp"
#include "hinge/detail/selection/sample.hpp"
#include "hinge/detail/selection/scoreboard.hpp"
#include "hinge/detail/selection/stages.hpp"

namespace hinge::detail {

/// The search for many rows. The whole coarse grid is scored on a small sample. Each later round
/// has four times the rows, and scores the few points that were not clearly behind. It also scores
/// the neighbours of a centre, since the best point moves as rows are added. The last round has all
/// the rows and takes half steps. Only its winner is cross-validated in full.
template <Deferred Later = void>
class Race {
 public:
  /// The winner is cross-validated with the learner `exact`. The arguments must outlive the race.
  Race(const Learner& learner, const Learner& exact, const Search& search, const Folds& folds,
       const Stages& stages)
      : learner_(learner), exact_(exact), search_(search), folds_(folds), stages_(stages) {
    result_.metric = folds.metric();
  }

  /// Whether a search is to be a race.
  static bool suits(const Search& search, const Folds& folds) {
    const auto is_list = [&](const Axis& axis) { return (search.grid.*axis.values).size() > 1; };
    return search.race && search.refine && folds.rows_used() >= least_rows &&
           std::ranges::none_of(axes, is_list);
  }

  SearchResult run() && {
    std::optional<Learner> scaled = prepare();
    if (!scaled) return std::move(result_);
    std::vector<Parameters> field = points_of(coarse_);
    const bool has_choice = points_of(fine_grid()).size() > 1;
    for (int left = rounds() - 1; has_choice && left >= 0 && goes_on(field); --left)
      field = run_round(*scaled, left, field);
    scaled.reset();
    if (goes_on(field)) cross_validate(field);
    return std::move(result_);
  }

 private:
  using Board = Scoreboard<Later>;
  using Entry = Board::Entry;

  /// With fewer rows, a full search takes about a second.
  static constexpr Index least_rows = 4096;

  /// The first sample has at least this many rows, and this many for each class.
  static constexpr Index first_rows = 1000;
  static constexpr Index first_rows_per_class = 16;

  /// Held-out scores settle long before the optimum is reached to the usual tolerance.
  static constexpr double loose_tolerance = 0.03;

  /// How often the centre may move in one round.
  static constexpr int most_moves = 6;

  bool goes_on(const std::vector<Parameters>& field) const {
    return !field.empty() && result_.status <= Status::IterationLimit;
  }

  /// Scales the features and lays out the grid, unless the call stops first.
  std::optional<Learner> prepare() {
    Monitor monitor(stages_.next(0), learner_.start);
    std::optional<Learner> scaled;
    const auto lay_out = [&] {
      scaled = scaled_once(learner_, monitor.threads());
      const TrainingTasks tasks(scaled->targets, scaled->options);
      coarse_ = with_default_axes(search_.grid, *scaled, tasks, monitor.threads());
    };
    if (!learner_.options.scheduler().all_complete(lay_out, monitor)) {
      result_.status = monitor.status();
      return std::nullopt;
    }
    // A small sample may hide the slope that leads to a narrow kernel, which costs little there.
    if (coarse_.gamma.size() > 1 && !learner_.kernel.traits.has_origin)
      coarse_.gamma.append_range(times(coarse_.gamma.back(), {4, 16}));
    return scaled;
  }

  int rounds() const {
    const Index least =
        std::max(first_rows, first_rows_per_class * learner_.targets.classes.count());
    int count = 1;
    for (Index rows = folds_.rows_used() / 4; rows >= least; rows /= 4) ++count;
    return count;
  }

  /// Scores the field on a sample, and returns those that go on. `left` more rounds will follow.
  std::vector<Parameters> run_round(const Learner& scaled, int left,
                                    std::vector<Parameters> field) {
    const Sample sample(scaled, folds_, std::ldexp(1.0, -2 * left));
    SolverOptions limits = stages_.next(share_of_time(left));
    limits.tolerance = std::max(limits.tolerance, loose_tolerance);
    Board board(sample.learner(), sample.folds(), std::move(limits), Scoring::Rough);

    // A move in the last round costs several whole fits. With one fold there are many rows, so that
    // takes strong evidence. With several there are few, and any gain is followed.
    const bool is_last = left == 0;
    const double errors = !is_last ? 1 : sample.folds().size() == 1 ? 2 : 0;
    for (int moves = 0; moves <= most_moves; ++moves) {
      if (centre_) field.append_range(neighbours(*centre_, is_last));
      board.score(in_order(field), Stage::Coarse);
      // More rows can leave all of these without a margin, though other points have one.
      if (!board.best() && !board.is_stopped()) board.score(points_of(coarse_), Stage::Coarse);
      if (board.is_stopped() || !board.best() || !move_centre(board, errors)) break;
    }
    record(board);

    // The last round keeps them all, in case its winner has no solution on some other fold.
    std::vector<Parameters> survivors;
    const std::vector<Entry> leaders = board.leaders(is_last ? max_grid_points : 2 * left);
    for (const Entry& entry : leaders) {
      if (is_last || !board.leads(leaders[0], entry, 2)) survivors.push_back(entry.parameters);
    }
    return survivors;
  }

  /// If the best point leads the centre by some standard errors, moves the centre to the simplest
  /// point that keeps up with the best. To follow the best itself would be to follow noise along
  /// the ridge of good scores, towards slow fits with a huge C.
  bool move_centre(const Board& board, double errors) {
    std::vector<Entry> close = board.leaders(max_grid_points);
    const Entry best = close[0];
    std::erase_if(close, [&](const Entry& entry) { return board.leads(best, entry, errors); });
    if (centre_ && std::ranges::contains(close, *centre_, &Trial::parameters)) return false;
    centre_ = std::ranges::min(close, simpler, &Trial::parameters).parameters;
    return true;
  }

  /// Cross-validates the first of the points that has a solution.
  void cross_validate(const std::vector<Parameters>& ranked) {
    Board board(exact_, folds_, stages_.next(final_cost() / (final_cost() + 1)));
    for (const Parameters& point : ranked) {
      if (!board.best() && !board.is_stopped()) board.score({point}, Stage::Coarse);
    }
    record(board);
  }

  /// A point's trial is that of the last round that it finished.
  void record(const Board& board) {
    const auto staged = [coarse = points_of(coarse_)](Trial trial) {
      trial.stage = std::ranges::contains(coarse, trial.parameters) ? Stage::Coarse : Stage::Fine;
      return trial;
    };
    result_.status = std::max(result_.status, board.status());
    // A round that was cut short has compared only some of its points.
    if (board.is_stopped() && result_.best) return;
    result_.best = board.best().transform(staged);
    for (const Trial& trial : board.entries()) {
      const auto known = std::ranges::find(result_.trials, trial.parameters, &Trial::parameters);
      (known == result_.trials.end() ? result_.trials.emplace_back() : *known) = staged(trial);
    }
  }

  Grid fine_grid() const {
    Grid fine = with_half_steps(coarse_);
    if (search_.grid.epsilon.empty() && !fine.epsilon.empty())
      fine.epsilon = epsilons_around(fine.epsilon[0]);
    return fine;
  }

  /// The points once each, in the order of points_of.
  std::vector<Parameters> in_order(const std::vector<Parameters>& points) const {
    std::vector<Parameters> ordered = points_of(fine_grid());
    std::erase_if(ordered, [&](const Parameters& p) { return !std::ranges::contains(points, p); });
    return ordered;
  }

  /// The centre, and the points one step away along an axis or along the ridge of good scores: a
  /// larger gamma with a smaller C, and the reverse. The grid grows if the centre is at its edge.
  std::vector<Parameters> neighbours(const Parameters& centre, bool is_fine) {
    for (const Axis& axis : axes) widen(coarse_, search_.grid, axis, centre);
    std::vector<Parameters> points =
        points_of(neighbourhood(is_fine ? fine_grid() : coarse_, centre));
    std::erase_if(points, [&](const Parameters& point) {
      const double along = freedom(point) - freedom(centre);
      const double across = point.gamma.value_or(0) - centre.gamma.value_or(0);
      return point.epsilon != centre.epsilon ? along != 0 || across != 0 : along * across > 0;
    });
    return points;
  }

  /// A round's share of the time that remains, for progress reports. Costs are in units of the
  /// refit. The last round takes about five for each fold, and each earlier one a third as many.
  double share_of_time(int left) const {
    const double last = 5 * double(Sample::folds_needed(learner_.targets, folds_));
    double rest = final_cost() + 1;
    for (int k = 0; k <= left; ++k) rest += last * std::pow(3, -k);
    return last * std::pow(3, -left) / rest;
  }
  double final_cost() const { return 0.8 * double(folds_.size()); }

  const Learner& learner_;
  const Learner& exact_;
  const Search& search_;
  const Folds& folds_;
  const Stages& stages_;
  Grid coarse_;
  std::optional<Parameters> centre_;
  SearchResult result_;
};

}  // namespace hinge::detail
