#include "draw/scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "text.hpp"

namespace hinge::cli {
namespace {

constexpr std::string_view boundary_style = R"(fill="none" stroke="#24292f" stroke-width="2.4")";
constexpr std::string_view margin_style =
    R"(fill="none" stroke="#424a53" stroke-width="1.4" stroke-dasharray="7 5")";
constexpr std::string_view ring_style = R"(fill="none" stroke="#24292f" stroke-width="1.3")";

/// With some room to spare. Features in the same units get the same scale, so that angles are true.
Frame frame_around(const Scene& scene) {
  std::vector<Point> points = scene.support_vectors;
  for (const Scene::Dot& dot : scene.dots) points.push_back(dot.at);
  const auto extent = [&](double Point::* axis) {
    Interval span{points[0].*axis, points[0].*axis};
    for (const Point& point : points) {
      span = {std::min(span.low, point.*axis), std::max(span.high, point.*axis)};
    }
    const double room =
        span.length() > 0 ? 0.08 * span.length() : std::max(1.0, std::abs(span.low));
    return Interval{span.low - room, span.high + room};
  };
  Frame frame{extent(&Point::x), extent(&Point::y)};
  const double stretch = (frame.x.length() / Frame::size.x) / (frame.y.length() / Frame::size.y);
  if (scene.same_units && stretch > 0.4 && stretch < 2.5) {
    Interval& shorter = stretch > 1 ? frame.y : frame.x;
    const double half = std::max(stretch, 1 / stretch) / 2;
    shorter = {shorter.at(0.5 - half), shorter.at(0.5 + half)};
  }
  return frame;
}

/// Classes get colours that stay apart for colour-blind readers.
std::string colour_of(const Scene& scene, int group) {
  constexpr std::array colours{"#0072b2", "#e06c00", "#009e73", "#c2569b",
                               "#7b5cc4", "#b8960c", "#3fb0e0"};
  if (group < 0) return "#8c959f";
  if (scene.ordered) return ramp_colour((group + 0.5) / static_cast<double>(scene.groups.size()));
  return colours[group % colours.size()];
}

/// Classes differ in shape too, for print.
void draw_marker(Svg& svg, const Scene& scene, Point at, int group, double radius) {
  const std::string style =
      fmt::format(R"(fill="{}" stroke="{}" stroke-width="0.8")", colour_of(scene, group),
                  scene.ordered ? "#24292f" : "white");
  const int shape = scene.ordered || group < 0 ? 0 : group % 4;
  if (shape == 0) return svg.circle(at, radius, style);
  const int corners = shape == 1 ? 3 : 4;
  std::string points;
  for (int k = 0; k < corners; ++k) {
    const double angle = 2 * std::numbers::pi * (k + (shape == 2 ? 0.5 : 0)) / corners;
    const double reach = radius * (corners == 3 ? 1.4 : 1.25);
    points += fmt::format("{:.1f},{:.1f} ", at.x + reach * std::sin(angle),
                          at.y - reach * std::cos(angle));
  }
  svg.add(fmt::format(R"(<polygon points="{}" {}/>)", points, style));
}

/// Fills the zones, and returns their outlines.
std::vector<std::string> fill_zones(Svg& svg, const Scene& scene, const Frame& frame,
                                    const Zones::Classify& classify, double opacity) {
  const Zones zones([&](std::vector<Point> points) {
    for (Point& point : points) point = frame.to_value(point);
    return classify(points);
  });
  std::vector<std::string> outlines;
  for (const int group : zones.present()) {
    outlines.push_back(zones.outline(group));
    svg.add(fmt::format(R"(<path d="{}" fill="{}" fill-opacity="{}" fill-rule="evenodd"/>)",
                        outlines.back(), colour_of(scene, group), opacity));
  }
  return outlines;
}

void draw_regions(Svg& svg, const Scene& scene, const Frame& frame) {
  const auto stroke = [&](const std::vector<std::string>& outlines, std::string_view style) {
    for (const std::string& path : outlines) {
      svg.add(fmt::format(R"(<path d="{}" {}/>)", path, style));
    }
  };
  svg.add(R"(<clipPath id="area">)");
  svg.rectangle(Frame::corner, Frame::size, "");
  svg.add(R"svg(</clipPath><g clip-path="url(#area)" stroke-linejoin="round">)svg");
  const auto regions = fill_zones(svg, scene, frame, scene.regions,
                                  scene.ordered         ? 0.75
                                  : scene.beyond_margin ? 0.08
                                                        : 0.18);
  if (scene.beyond_margin)
    stroke(fill_zones(svg, scene, frame, scene.beyond_margin, 0.14), margin_style);
  stroke(regions, scene.ordered ? R"(fill="none" stroke="white")" : boundary_style);
  svg.add("</g>");
}

void draw_legend(Svg& svg, const Scene& scene) {
  Point at = Frame::legend;
  const auto entry = [&](std::string_view text) {
    svg.text({at.x + 40, at.y}, shortened(text, 18));
    at.y += 28;
  };
  if (!scene.groups_name.empty()) {
    svg.text(at, shortened(scene.groups_name, 20), {.bold = true});
    at.y += 30;
  }
  const int count = static_cast<int>(scene.groups.size());
  const int shown = count > 12 ? 11 : count;
  for (int k = 0; k < shown; ++k) {
    const int group = scene.ordered ? count - 1 - k : k;
    draw_marker(svg, scene, {at.x + 15, at.y}, group, 7);
    entry(scene.groups[group]);
  }
  if (shown < count) entry(fmt::format("and {} more", count - shown));
  at.y += 14;
  if (!scene.support_vectors.empty()) {
    svg.circle({at.x + 15, at.y}, 9, ring_style);
    entry("support vector");
  }
  if (!scene.ordered) {
    svg.line(at, {at.x + 31, at.y}, boundary_style);
    entry("boundary");
  }
  if (scene.beyond_margin) {
    svg.line(at, {at.x + 31, at.y}, margin_style);
    entry("margin");
  }
}

}  // namespace

std::string draw_scene(const Scene& scene) {
  const Frame frame = frame_around(scene);
  Svg svg = Frame::start(scene.title, scene.subtitle, scene.x_name, scene.y_name);
  draw_regions(svg, scene, frame);
  const double radius =
      std::clamp(18 / std::pow(static_cast<double>(scene.dots.size()), 0.26), 1.5, 7.0);
  for (const Scene::Dot& dot : scene.dots) {
    draw_marker(svg, scene, frame.to_page(dot.at), dot.group, radius);
  }
  for (const Point& point : scene.support_vectors) {
    svg.circle(frame.to_page(point), 1.85 * radius,
               fmt::format(R"(fill="none" stroke="#24292f" stroke-width="{:.1f}")", radius / 4));
  }
  frame.draw_axes(svg);
  draw_legend(svg, scene);
  return svg.finish();
}

}  // namespace hinge::cli
