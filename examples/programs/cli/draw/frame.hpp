#pragma once

#include <string_view>

#include "draw/svg.hpp"

namespace hinge::cli {

struct Interval {
  double low = 0;
  double high = 1;

  double length() const { return high - low; }
  double at(double share) const { return low + share * length(); }
  double share_of(double value) const { return (value - low) / length(); }
};

/// The page that all pictures share: headings above, a plot area, and a legend to its right.
struct Frame {
  static constexpr Point page{960, 640};
  static constexpr Point corner{96, 88};
  static constexpr Point size{620, 480};
  static constexpr Point legend{corner.x + size.x + 28, corner.y + 14};

  Interval x;
  Interval y;

  Point to_page(Point value) const {
    return {corner.x + size.x * x.share_of(value.x), corner.y + size.y * (1 - y.share_of(value.y))};
  }
  Point to_value(Point at) const {
    return {x.at((at.x - corner.x) / size.x), y.at(1 - (at.y - corner.y) / size.y)};
  }

  /// Ticks at round values, and the plot area's border.
  void draw_axes(Svg& svg) const;

  static Svg start(std::string_view title, std::string_view subtitle, std::string_view x_name,
                   std::string_view y_name);
  static void draw_x_tick(Svg& svg, double at, std::string_view label);
  static void draw_y_tick(Svg& svg, double at, std::string_view label);
};

/// The smallest of 1, 2 and 5 times a power of ten that is at least `length`.
double round_step(double length);

/// A multiple of `step`, with no more digits than that needs.
std::string step_text(double value, double step);

}  // namespace hinge::cli
