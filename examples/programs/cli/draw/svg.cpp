#include "draw/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text.hpp"

namespace hinge::cli {
namespace {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char c : printable(text)) {
    markup += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return markup;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title) {
  add(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                  R"(viewBox="0 0 {0} {1}" font-family="Helvetica, Arial, sans-serif">)",
                  width, height));
  add("<title>" + escaped(title) + "</title>");
  rectangle({0, 0}, {width, height}, R"(fill="white")");
}

void Svg::add(std::string_view markup) { (markup_ += markup) += '\n'; }

void Svg::line(Point from, Point to, std::string_view style) {
  add(fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", from.x, from.y, to.x, to.y,
                  style));
}

void Svg::rectangle(Point corner, Point size, std::string_view style) {
  add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", corner.x,
                  corner.y, size.x, size.y, style));
}

void Svg::circle(Point centre, double radius, std::string_view style) {
  add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}/>)", centre.x, centre.y, radius,
                  style));
}

void Svg::text(Point at, std::string_view text, const TextStyle& style) {
  constexpr std::array anchors{"start", "middle", "end"};
  add(fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}){}" y="{:.1f}" font-size="{}" )svg"
                  R"(text-anchor="{}" fill="{}"{}>{}</text>)",
                  at.x, at.y, style.vertical ? " rotate(-90)" : "", 0.35 * style.size, style.size,
                  anchors[static_cast<int>(style.anchor)], style.colour,
                  style.bold ? R"( font-weight="bold")" : "", escaped(text)));
}

std::string ramp_colour(double share) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{253, 248, 216}, {184, 226, 182}, {84, 184, 192}, {38, 116, 178}, {24, 44, 112}}};
  const double position = std::clamp(share, 0.0, 1.0) * 4;
  const int below = std::min(static_cast<int>(position), 3);
  std::string colour = "#";
  for (int channel = 0; channel < 3; ++channel) {
    const double level =
        std::lerp(stops[below][channel], stops[below + 1][channel], position - below);
    colour += fmt::format("{:02x}", std::lround(level));
  }
  return colour;
}

}  // namespace hinge::cli
