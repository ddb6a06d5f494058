#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/detail/solver/problem.hpp"

namespace hinge::detail {

/// Added to the gradient of a variable that cannot move, which keeps it out of a vectorised search.
template <Real T>
inline constexpr T excluded_as = static_cast<T>(sizeof(T) == 4 ? 1e37 : 1e300);
inline constexpr double excluded = excluded_as<double>;

/// The smallest of a stream of packs and where it was, the first on a tie.
template <PackType P>
class ArgMin {
 public:
  using T = P::Scalar;

  HINGE_INLINE ArgMin() : value_(P::all(excluded_as<T>)), place_(P::all(0)), next_(P::ramp(0, 1)) {}

  HINGE_INLINE void add(const P& values) {
    place_ = if_less(values, value_, next_, place_);
    value_ = min(values, value_);
    next_ = next_ + P::all(P::lanes);
  }

  HINGE_INLINE T value() const { return value_.smallest(); }
  HINGE_INLINE Index place() const {
    return static_cast<Index>(
        if_less(P::all(value()), value_, P::all(excluded_as<T>), place_).smallest());
  }

 private:
  P value_;
  P place_;
  P next_;
};

/// The worst violating pair of a group.
struct Extremes {
  double low = excluded;    ///< The least gradient of a variable that can rise,
  double high = -excluded;  ///< and the greatest of one that can fall.
  Index riser = 0;          ///< Those two variables.
  Index faller = 0;

  /// Differences at the level of rounding count as none, since no step could remove them.
  double gap() const { return high - low > 1e-15 * std::abs(high + low) ? high - low : 0; }

  /// Half way between them, or the one that there is.
  double middle() const {
    return low >= excluded ? high : high <= -excluded ? low : (low + high) / 2;
  }
};

/// Some of a problem's variables, with the others held fixed. Its unknowns are steps from the
/// values at which it was set up, so small steps keep their precision however large the values are.
class Subproblem {
 public:
  /// All of a problem.
  Subproblem(const DualProblem& problem, const std::vector<double>& values,
             const std::vector<double>& gradient)
      : Subproblem(std::ssize(values), problem.groups) {
    for (Index v = 0; v < size_; ++v) set(v, problem.variables[v], values[v], gradient[v]);
  }

  Subproblem subset(Indices chosen) const {
    Subproblem part(std::ssize(chosen), groups_);
    for (Index k = 0; k < part.size(); ++k) {
      const Index v = chosen[k];
      part.set(k, {points_[v], 0, lower(v), upper(v), group(v)}, step(v), gradient()[v]);
    }
    return part;
  }

  Index size() const { return size_; }
  Index stride() const { return stride_; }
  int groups() const { return groups_; }
  int group(Index v) const { return group_[v]; }
  const std::vector<Index>& points() const { return points_; }

  double* gradient() { return arrays_.data(); }
  const double* gradient() const { return arrays_.data(); }
  double step(Index v) const { return arrays_[stride_ + v]; }
  double lower(Index v) const { return arrays_[2 * stride_ + v]; }
  double upper(Index v) const { return arrays_[3 * stride_ + v]; }
  bool is_free(Index v) const { return step(v) > lower(v) && step(v) < upper(v); }

  /// Zero for the group's variables that can rise, or fall; `excluded` for all others.
  const double* rise_mask(int group) const { return &arrays_[(4 + 2 * group) * stride_]; }
  const double* fall_mask(int group) const { return &arrays_[(5 + 2 * group) * stride_]; }

  /// How far v can go in a direction, as a multiple of it.
  HINGE_INLINE double room(Index v, double direction) const {
    return ((direction > 0 ? upper(v) : lower(v)) - step(v)) / direction;
  }

  /// Moves v by length * direction, landing exactly on its bound if that takes all the room.
  HINGE_INLINE void move(Index v, double direction, double length) {
    const double bound = direction > 0 ? upper(v) : lower(v);
    set_step(v, length >= room(v, direction)
                    ? bound
                    : std::clamp(step(v) + length * direction, lower(v), upper(v)));
  }

  /// Where variable v ends up, given its value and bounds before this subproblem.
  double result(Index v, double value, double lower_bound, double upper_bound) const {
    if (step(v) == 0) return value;
    if (step(v) == lower(v)) return lower_bound;
    return step(v) == upper(v) ? upper_bound
                               : std::clamp(value + step(v), lower_bound, upper_bound);
  }

  PointWeights net_steps() const {
    PointWeights steps;
    for (Index v = 0; v < size_; ++v) steps.add(points_[v], step(v));
    return steps;
  }

  /// Adds the steps of a solved subset. The caller updates the gradient.
  void take_steps(Indices chosen, const Subproblem& part) {
    for (Index k = 0; k < part.size(); ++k) {
      const Index v = chosen[k];
      set_step(v, part.result(k, step(v), lower(v), upper(v)));
    }
  }

  std::array<Extremes, 2> extremes() const {
    return vectorised([this]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<double, Bytes>;
      std::array<Extremes, 2> found;
      for (int group = 0; group < groups_; ++group) {
        ArgMin<P> low;
        ArgMin<P> negated_high;
        for (Index v = 0; v < stride_; v += P::lanes) {
          low.add(P::load(rise_mask(group) + v) + P::load(gradient() + v));
          negated_high.add(P::load(fall_mask(group) + v) - P::load(gradient() + v));
        }
        found[group] = {low.value(), -negated_high.value(), low.place(), negated_high.place()};
      }
      return found;
    });
  }

 private:
  Subproblem(Index size, int groups)
      : size_(size),
        stride_(round_up(size, max_lanes)),
        groups_(groups),
        arrays_((4 + 2 * groups) * stride_),
        points_(size),
        group_(size) {
    std::fill_n(arrays_.data(), 4 * stride_, 0.0);
    std::fill_n(&arrays_[4 * stride_], 2 * stride_ * groups, excluded);
  }

  void set(Index v, const DualVariable& variable, double value, double gradient_value) {
    points_[v] = variable.point;
    group_[v] = static_cast<char>(variable.group);
    gradient()[v] = gradient_value;
    arrays_[2 * stride_ + v] = variable.lower - value;
    arrays_[3 * stride_ + v] = variable.upper - value;
    set_step(v, 0);
  }

  void set_step(Index v, double value) {
    arrays_[stride_ + v] = value;
    arrays_[(4 + 2 * group(v)) * stride_ + v] = value < upper(v) ? 0 : excluded;
    arrays_[(5 + 2 * group(v)) * stride_ + v] = value > lower(v) ? 0 : excluded;
  }

  Index size_;
  Index stride_;
  int groups_;
  Buffer<double> arrays_;
  std::vector<Index> points_;
  std::vector<char> group_;
};

inline double violation(const std::array<Extremes, 2>& extremes) {
  return std::max(extremes[0].gap(), extremes[1].gap());
}

}  // namespace hinge::detail
