#include "draw/zones.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "draw/frame.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

// The grid overhangs the plot area. Its rim is in no zone, so every loop closes, out of sight.
constexpr double spacing = 2;
constexpr int overhang = 3;
constexpr int across = static_cast<int>(Frame::size.x / spacing) + 2 * overhang + 1;
constexpr int down = static_cast<int>(Frame::size.y / spacing) + 2 * overhang + 1;

Point place_of(int node) {
  const int row = node / across;
  return {Frame::corner.x + (node % across - overhang) * spacing,
          Frame::corner.y + (row - overhang) * spacing};
}

bool is_on_rim(int node) {
  return node < across || node >= across * (down - 1) || node % across == 0 ||
         node % across == across - 1;
}

Point middle(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

/// Leaves out the points that lie within a twentieth of a pixel of a line between two others.
std::string loop_path(const std::vector<Point>& loop) {
  std::string path = fmt::format("M{:.2f} {:.2f}", loop[0].x, loop[0].y);
  for (std::size_t from = 0, to = 2; to <= loop.size(); ++to) {
    const Point end = loop[to % loop.size()];
    const Point chord{end.x - loop[from].x, end.y - loop[from].y};
    const double allowed = 0.05 * std::hypot(chord.x, chord.y);
    for (std::size_t k = from + 1; k < to; ++k) {
      const double off =
          chord.x * (loop[k].y - loop[from].y) - chord.y * (loop[k].x - loop[from].x);
      if (std::abs(off) < allowed) continue;
      from = to - 1;
      path += fmt::format(" {:.2f} {:.2f}", loop[from].x, loop[from].y);
      break;
    }
  }
  return path + 'Z';
}

}  // namespace

Zones::Zones(Classify classify) : classify_(std::move(classify)) {
  std::vector<Point> nodes(across * down);
  for (int node = 0; node < across * down; ++node) nodes[node] = place_of(node);
  zone_of_node_ = classify_(nodes);
  for (int node = 0; node < across * down; ++node) {
    if (is_on_rim(node)) zone_of_node_[node] = -1;
  }
}

std::vector<int> Zones::present() const {
  const std::set<int> zones(zone_of_node_.begin(), zone_of_node_.end());
  return {zones.lower_bound(0), zones.end()};
}

std::string Zones::outline(int zone) const {
  // Walking round a cell, the outline joins each way into the zone to the next way out.
  std::map<Crossing, Crossing> next;
  for (int node = 0; node < across * (down - 1) - 1; ++node) {
    const std::array corners{node, node + 1, node + across + 1, node + across};
    const auto is_inside = [&](int k) { return zone_of_node_[corners[k % 4]] == zone; };
    for (int in = 0; in < 4; ++in) {
      if (is_inside(in) || !is_inside(in + 1)) continue;
      int out = in + 1;
      while (is_inside(out + 1)) ++out;
      next[{corners[(in + 1) % 4], corners[in]}] = {corners[out % 4], corners[(out + 1) % 4]};
    }
  }
  std::string path;
  while (!next.empty()) {
    std::vector<Crossing> loop;
    for (auto link = next.extract(next.begin()); link; link = next.extract(link.mapped())) {
      loop.push_back(link.key());
    }
    path += loop_path(locate(loop, zone));
  }
  return path;
}

/// By bisection, which needs only the zones and no smooth function behind them.
std::vector<Point> Zones::locate(const std::vector<Crossing>& crossings, int zone) const {
  std::vector<Point> inside;
  std::vector<Point> outside;
  std::vector<Point> middles;
  for (const Crossing& crossing : crossings) {
    inside.push_back(place_of(crossing.inside));
    outside.push_back(place_of(crossing.outside));
    middles.push_back(middle(inside.back(), outside.back()));
  }
  for (int step = 0; step < 6; ++step) {
    const std::vector<int> zones = classify_(middles);
    for (std::size_t k = 0; k < middles.size(); ++k) {
      (zones[k] == zone ? inside : outside)[k] = middles[k];
      middles[k] = middle(inside[k], outside[k]);
    }
  }
  return middles;
}

}  // namespace hinge::cli
