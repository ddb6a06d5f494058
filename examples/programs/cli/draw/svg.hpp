#pragma once

#include <string>
#include <string_view>

namespace hinge::cli {

struct Point {
  double x = 0;
  double y = 0;
};

enum class Anchor { Start, Middle, End };

struct TextStyle {
  double size = 17;
  Anchor anchor = Anchor::Start;
  std::string_view colour = "#24292f";
  bool bold = false;
  bool vertical = false;  ///< Turned to read from bottom to top.
};

/// An SVG document. Users' text may enter only through text(), which escapes it.
class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  /// Markup written by the program.
  void add(std::string_view markup);

  void line(Point from, Point to, std::string_view style);
  void rectangle(Point corner, Point size, std::string_view style);
  void circle(Point centre, double radius, std::string_view style);

  /// `at` is level with the middle of the letters.
  void text(Point at, std::string_view text, const TextStyle& style = {});

  std::string finish() const { return markup_ + "</svg>\n"; }

 private:
  std::string markup_;
};

/// The colour at `share`, from 0 to 1, of a scale from pale yellow to deep blue.
std::string ramp_colour(double share);

}  // namespace hinge::cli
