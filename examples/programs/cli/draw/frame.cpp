#include "draw/frame.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "text.hpp"

namespace hinge::cli {
namespace {

constexpr std::string_view axis_style = R"(stroke="#57606a" stroke-width="1.2" fill="none")";

std::vector<double> multiples_in(Interval interval, double step) {
  std::vector<double> values;
  const double first = std::ceil(interval.low / step);
  for (int k = 0; k < 12 && (first + k) * step <= interval.high; ++k) {
    values.push_back((first + k) * step + 0.0);  // Adding zero turns -0 into 0.
  }
  return values;
}

}  // namespace

void Frame::draw_axes(Svg& svg) const {
  const bool long_labels = step_text(x.high, round_step(x.length() / 8)).size() > 6;
  const double x_step = round_step(x.length() / (long_labels ? 4 : 8));
  for (const double value : multiples_in(x, x_step)) {
    draw_x_tick(svg, to_page({value, 0}).x, step_text(value, x_step));
  }
  const double y_step = round_step(y.length() / 7);
  for (const double value : multiples_in(y, y_step)) {
    draw_y_tick(svg, to_page({0, value}).y, step_text(value, y_step));
  }
  svg.rectangle(corner, size, axis_style);
}

Svg Frame::start(std::string_view title, std::string_view subtitle, std::string_view x_name,
                 std::string_view y_name) {
  Svg svg(page.x, page.y, title);
  svg.text({corner.x, 32}, shortened(title, 62), {.size = 24, .bold = true});
  svg.text({corner.x, 63}, shortened(subtitle, 95), {.colour = "#57606a"});
  svg.text({corner.x + size.x / 2, page.y - 22}, shortened(x_name, 55),
           {.size = 19, .anchor = Anchor::Middle});
  svg.text({20, corner.y + size.y / 2}, shortened(y_name, 45),
           {.size = 19, .anchor = Anchor::Middle, .vertical = display_width(y_name) > 2});
  return svg;
}

void Frame::draw_x_tick(Svg& svg, double at, std::string_view label) {
  const double bottom = corner.y + size.y;
  svg.line({at, bottom}, {at, bottom + 6}, axis_style);
  svg.text({at, bottom + 20}, label, {.size = 16, .anchor = Anchor::Middle});
}

void Frame::draw_y_tick(Svg& svg, double at, std::string_view label) {
  svg.line({corner.x - 6, at}, {corner.x, at}, axis_style);
  svg.text({corner.x - 10, at}, label,
           {.size = display_width(label) > 6 ? 12.0 : 16.0, .anchor = Anchor::End});
}

double round_step(double length) {
  const double power = std::pow(10, std::floor(std::log10(length)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= length) return factor * power;
  }
  return 10 * power;
}

std::string step_text(double value, double step) {
  const auto magnitude = [](double size) {
    return static_cast<int>(std::floor(std::log10(size) + 1e-9));
  };
  const double size = std::abs(value);
  const std::string digits =
      size > 0 && (step >= 1e6 || (step < 1e-5 && size < 1e-3))
          ? fmt::format("{:.{}g}", size, magnitude(size) - magnitude(step) + 1)
          : fmt::format("{:.{}f}", size, size > 0 ? std::max(0, -magnitude(step)) : 0);
  return value < 0 ? "−" + digits : digits;
}

}  // namespace hinge::cli
