#pragma once

#include <optional>
#include <string>
#include <vector>

#include "draw/svg.hpp"

namespace hinge::cli {

/// The scores of a grid search over one or two parameters.
struct HeatMap {
  struct Cell {
    Point at;                     ///< The parameters' values.
    std::optional<double> score;  ///< None where there is no solution.
    bool fine = false;
    bool dropped = false;  ///< Whether it lost a race, so that its score is of a sample.
  };

  std::string title;
  std::string subtitle;
  std::string x_name;
  std::string y_name;  ///< Empty if only one parameter varies.
  std::string score_name;
  /// From worst to best, so that the best of several at a point shows; then the winner again.
  std::vector<Cell> cells;
};

/// The coarse grid as SVG, with the fine one laid over it and the best point ringed.
std::string draw_heat_map(const HeatMap& map);

}  // namespace hinge::cli
