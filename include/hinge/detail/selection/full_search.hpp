#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hinge/detail/selection/default_grid.hpp"
#include "hinge/detail/selection/scoreboard.hpp"

namespace hinge::detail {

/// Cross-validates every point of the coarse grid, widens its default axes while the best point is
/// at an edge, and then cross-validates a fine grid around that point.
template <Deferred Later = void>
class FullSearch {
 public:
  FullSearch(const Learner& learner, const Search& search, const Folds& folds, SolverOptions limits)
      : search_(search),
        board_(learner, folds, std::move(limits)),
        grid_(with_default_axes(search.grid, learner, board_.tasks(), board_.threads())) {}

  SearchResult run() && {
    score_coarse(grid_);
    for (int round = 0; round < most_widenings && goes_on(); ++round) {
      const Entry best = *board_.best();
      for (const Axis& axis : axes) {
        if (is_decisive(best, axis)) widen(grid_, search_.grid, axis, best.parameters);
      }
      score_coarse(neighbourhood(grid_, best.parameters));
    }
    if (goes_on()) board_.score(points_of(fine_grid(board_.best()->parameters)), Stage::Fine);
    return board_.result();
  }

 private:
  using Entry = Scoreboard<Later>::Entry;

  static constexpr int most_widenings = 4;

  bool goes_on() const { return search_.refine && !board_.is_stopped() && board_.best(); }

  void score_coarse(const Grid& grid) {
    board_.score(points_of(grid), Stage::Coarse, search_.refine ? most_fine_points() : 0);
  }

  /// Whether no other value of a parameter scores as well as the best. On a plateau, ties would
  /// lead ever outwards, to a model that is all but constant.
  bool is_decisive(const Entry& best, const Axis& axis) const {
    return std::ranges::none_of(board_.entries(), [&](const Entry& entry) {
      return entry.score && board_.ties(entry, best) &&
             entry.parameters.*axis.value != best.parameters.*axis.value;
    });
  }

  Grid fine_grid(const Parameters& best) const {
    Grid fine = refined(grid_, best);
    if (search_.grid.epsilon.empty() && best.epsilon) fine.epsilon = epsilons_around(*best.epsilon);
    return fine;
  }

  Index most_fine_points() const {
    Parameters middle;
    for (const Axis& axis : axes) {
      const std::vector<double>& values = grid_.*axis.values;
      if (!values.empty()) middle.*axis.value = values[values.size() / 2];
    }
    return std::ssize(points_of(fine_grid(middle))) - 1;
  }

  const Search& search_;
  Scoreboard<Later> board_;
  Grid grid_;
};

}  // namespace hinge::detail
