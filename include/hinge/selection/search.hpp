#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hinge/core/parameters.hpp"
#include "hinge/selection/validation.hpp"

// What a search for parameters is given, and what it gives.
namespace hinge {

/// The values to try for each parameter, in any order.
struct Grid {
  std::vector<double> c = {};
  std::vector<double> nu = {};
  std::vector<double> epsilon = {};
  std::vector<double> gamma = {};
  std::vector<double> coef0 = {};
  std::vector<double> degree = {};
};

inline constexpr Index max_grid_points = 1'000'000;

/// 2^first, 2^(first + step), and so on as far as 2^last.
inline std::vector<double> powers_of_two(double first, double last, double step = 1) {
  const double steps = (last - first) / step + 1e-9;
  require(detail::is_finite(steps) && steps >= 0 && steps < max_grid_points,
          {"steps of ", step, " do not lead from ", first, " to ", last});
  std::vector<double> values;
  for (int k = 0; k <= steps; ++k) values.push_back(std::exp2(first + k * step));
  return values;
}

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
  /// Whether a search of many rows may drop points that fall behind on samples of them. It never
  /// does if a list of the grid has several values, or without `refine`.
  bool race = true;
};

enum class Stage { Coarse, Fine };

struct Trial {
  Parameters parameters;
  std::optional<double> score;  ///< None if it has no solution, or the search stopped first.
  Stage stage = Stage::Coarse;
  Status status = Status::Converged;
  std::string failure;  ///< Why it has no solution.
  Index rows = 0;       ///< The score's folds are of this many rows: all, or a sample.
  Index folds = 0;      ///< How many of them were held out and predicted.

  bool operator==(const Trial&) const = default;
};

struct SearchResult {
  std::vector<Trial> trials;
  std::optional<Trial> best;  ///< None only if the search stopped before it had a score.
  Metric metric;
  Status status = Status::Converged;  ///< Of the search.
  /// A calibrated model's own cross-validated score, if there was time for it.
  std::optional<double> calibrated_score = std::nullopt;
};

/// Every score, and the model trained on all rows at the best point. If the search stopped before
/// it had one, the model has the parameters that were passed in.
template <class M>
struct Tuned : SearchResult {
  M model;
};

}  // namespace hinge
