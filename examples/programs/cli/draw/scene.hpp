#pragma once

#include <string>
#include <vector>

#include "draw/frame.hpp"
#include "draw/zones.hpp"

namespace hinge::cli {

/// A model of two features, with the points that it is shown against, in the data's units.
struct Scene {
  struct Dot {
    Point at;
    int group = -1;  ///< Negative if it is in none.
  };

  std::string title;
  std::string subtitle;
  std::string x_name;
  std::string y_name;
  bool same_units = false;          ///< Whether the model measures distance alike along both axes.
  std::string groups_name;          ///< The legend's heading.
  std::vector<std::string> groups;  ///< Classes, or ranges of a predicted quantity.
  bool ordered = false;             ///< Whether they are ranges.
  std::vector<Dot> dots;
  std::vector<Point> support_vectors;
  Zones::Classify regions;  ///< The group that is predicted.
  /// The same, but none within the margin. Unset if there is no margin.
  Zones::Classify beyond_margin;
};

/// Regions, boundary, margins, points, ringed support vectors, axes and a legend, as SVG.
std::string draw_scene(const Scene& scene);

}  // namespace hinge::cli
