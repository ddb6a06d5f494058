#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "draw/svg.hpp"

namespace hinge::cli {

/// A division of the plot area into numbered zones, whose outlines it traces by marching squares.
class Zones {
 public:
  /// The zone of each point of the page; negative for none. Points come many at a time.
  using Classify = std::function<std::vector<int>(const std::vector<Point>&)>;

  explicit Zones(Classify classify);

  /// The zones that occur, ascending.
  std::vector<int> present() const;

  /// An SVG path of closed loops, to be filled by the even-odd rule and clipped to the plot area.
  std::string outline(int zone) const;

 private:
  /// Between a node inside a zone and its neighbour outside.
  struct Crossing {
    int inside;
    int outside;

    bool operator<(const Crossing& other) const {
      return std::pair(inside, outside) < std::pair(other.inside, other.outside);
    }
  };

  std::vector<Point> locate(const std::vector<Crossing>& crossings, int zone) const;

  Classify classify_;
  std::vector<int> zone_of_node_;
};

}  // namespace hinge::cli
