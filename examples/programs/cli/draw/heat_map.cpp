#include "draw/heat_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "draw/frame.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

constexpr std::string_view unsolved_colour = "#d0d7de";

/// Places the values of one parameter: coarse ones at 0, 1, 2, ..., fine ones evenly between them.
class GridAxis {
 public:
  GridAxis(const HeatMap& map, double Point::* axis) {
    std::set<double> coarse;
    std::set<double> all;
    for (const HeatMap::Cell& cell : map.cells) {
      all.insert(cell.at.*axis);
      if (!cell.fine) coarse.insert(cell.at.*axis);
    }
    // A race can try a fine value beyond the last coarse one.
    coarse.insert({*all.begin(), *all.rbegin()});
    values_.assign(coarse.begin(), coarse.end());
    for (auto from = all.begin(); from != all.end();) {
      const auto next = coarse.upper_bound(*from);
      const auto to = next == coarse.end() ? all.end() : all.find(*next);
      const auto parts = static_cast<double>(std::distance(from, to));
      double place = static_cast<double>(std::distance(coarse.begin(), next)) - 1;
      for (; from != to; ++from, place += 1 / parts) places_[*from] = place;
      fine_step_ = std::min(fine_step_, 1 / parts);
    }
  }

  const std::vector<double>& values() const { return values_; }
  Interval interval() const { return {-0.5, static_cast<double>(values_.size()) - 0.5}; }
  double place(double value) const { return places_.at(value); }
  double step(bool fine) const { return fine ? fine_step_ : 1; }

  std::string label(double value) const {
    const auto is_power = [](double v) {
      return v > 0 && std::abs(std::remainder(std::log2(v), 1)) < 1e-3;
    };
    if (values_.size() < 5 || !std::ranges::all_of(values_, is_power)) {
      return fmt::format("{:.3g}", value);
    }
    constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string text = "2";
    for (const char c : std::to_string(std::lround(std::log2(value)))) {
      text += c == '-' ? "⁻" : digits[c - '0'];
    }
    return text;
  }

 private:
  std::vector<double> values_;
  std::map<double, double> places_;
  double fine_step_ = 1;
};

/// From a middling score to the best, as poor ones would crowd out the differences that matter.
Interval score_range(const HeatMap& map) {
  std::vector<double> scores;
  for (const HeatMap::Cell& cell : map.cells) {
    if (cell.score && !cell.fine) scores.push_back(*cell.score);
  }
  // After a race the winner comes last, but a score from fewer folds may be better than its own.
  const double best = map.cells.end()[-2].score.value();
  if (scores.empty() || scores[0] == best) {
    return {best - 1e-3 * std::max(1.0, std::abs(best)), best};
  }
  const double middling = scores[scores.size() * 3 / 10];
  return {scores.size() > 20 && middling != best ? middling : scores[0], best};
}

void draw_best_mark(Svg& svg, Point at) {
  svg.circle(at, 8, R"(fill="none" stroke="white" stroke-width="6")");
  svg.circle(at, 8, R"(fill="none" stroke="#e5352b" stroke-width="3")");
}

void draw_dropped_mark(Svg& svg, Point at) {
  svg.circle(at, 3.5, R"(fill="white" stroke="#24292f" stroke-width="1.2")");
}

void draw_colour_bar(Svg& svg, const HeatMap& map, Interval scores) {
  const Point top{Frame::legend.x, Frame::legend.y + 30};
  constexpr int steps = 75;
  constexpr double height = 300;
  svg.text(Frame::legend, map.score_name, {.bold = true});
  for (int k = 0; k < steps; ++k) {
    svg.rectangle({top.x, top.y + k * height / steps}, {26, height / steps + 0.5},
                  fmt::format(R"(fill="{}")", ramp_colour(1 - (k + 0.5) / steps)));
  }
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const bool clipped = share == 0 && map.cells.front().score != scores.low;
    svg.text({top.x + 36, top.y + (1 - share) * height},
             fmt::format("{:.4g}{}", scores.at(share), clipped ? " or worse" : ""), {.size = 16});
  }
  draw_best_mark(svg, {top.x + 13, top.y + height + 44});
  svg.text({top.x + 36, top.y + height + 44}, "best");
  Point next{top.x + 13, top.y + height + 76};
  if (std::ranges::any_of(map.cells, &HeatMap::Cell::dropped)) {
    draw_dropped_mark(svg, next);
    svg.text({top.x + 36, next.y}, "dropped early");
    next.y += 32;
  }
  if (map.cells.front().score) return;
  svg.rectangle({next.x - 10, next.y - 10}, {20, 20}, fmt::format(R"(fill="{}")", unsolved_colour));
  svg.text({top.x + 36, next.y}, "no score");
}

}  // namespace

std::string draw_heat_map(const HeatMap& map) {
  const GridAxis across(map, &Point::x);
  const GridAxis up(map, &Point::y);
  const Frame frame{across.interval(), up.interval()};
  const Point pitch{Frame::size.x / frame.x.length(), Frame::size.y / frame.y.length()};
  const auto centre_of = [&](Point at) {
    return frame.to_page({across.place(at.x), up.place(at.y)});
  };
  const Interval scores = score_range(map);

  Svg svg = Frame::start(map.title, map.subtitle, map.x_name, map.y_name);
  for (const bool fine : {false, true}) {
    const Point size{pitch.x * across.step(fine), pitch.y * up.step(fine)};
    for (const HeatMap::Cell& cell : map.cells) {
      if (cell.fine != fine) continue;
      const Point centre = centre_of(cell.at);
      const std::string colour =
          cell.score ? ramp_colour(scores.share_of(*cell.score)) : std::string(unsolved_colour);
      svg.rectangle(
          {centre.x - size.x / 2, centre.y - size.y / 2}, size,
          fmt::format(R"(fill="{}" stroke="white" stroke-width="{}")", colour, fine ? 0.6 : 1.5));
      if (cell.dropped) draw_dropped_mark(svg, centre);
    }
  }
  draw_best_mark(svg, centre_of(map.cells.back().at));

  double free_from = 0;
  for (const double value : across.values()) {
    const double at = frame.to_page({across.place(value), 0}).x;
    const double half = 4.8 * static_cast<double>(display_width(across.label(value))) + 2;
    if (at - half < free_from) continue;
    Frame::draw_x_tick(svg, at, across.label(value));
    free_from = at + half;
  }
  const auto stride = static_cast<std::size_t>(std::ceil(20 / pitch.y));
  for (std::size_t k = 0; k < up.values().size() && !map.y_name.empty(); k += stride) {
    Frame::draw_y_tick(svg, frame.to_page({0, static_cast<double>(k)}).y, up.label(up.values()[k]));
  }
  draw_colour_bar(svg, map, scores);
  return svg.finish();
}

}  // namespace hinge::cli
