#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <vector>

#include "hinge/detail/solver/cholesky.hpp"
#include "hinge/detail/solver/smo.hpp"

namespace hinge::detail {

/// An active-set method, for blocks on which SMO zigzags, as it does at large C or on badly scaled
/// data. It keeps a basis: a set of variables whose gradients are equal within each group. A step
/// moves the worst violator, and moves the basis so that its gradients stay equal. Then either the
/// violator joins the basis or some variable reaches a bound. The basis never outgrows K's rank.
///
/// It factors H = K + shift * [same group], which equals K along feasible directions and is
/// definite wherever K is on those. Each step is an exact line search, so rounding costs only time.
class ActiveSet {
 public:
  ActiveSet(Subproblem& problem, Block& block, Index max_rank)
      : problem_(problem),
        block_(block),
        factor_(std::min(problem.size(), max_rank)),
        column_(factor_.stride()),
        direction_(factor_.stride()),
        change_(problem.stride()) {
    for (Index v = 0; v < problem.size(); ++v) {
      shift_ = std::max(shift_, std::abs(block.diagonal()[v]));
    }
  }

  /// The cost of one step with a basis of this rank, in SMO steps. The cycle counts were measured.
  static double step_cost(Index size, Index rank) {
    const Index cycles = 2 * size + 256 + rank * (size / 4 + rank / 2 + 64);
    return double(cycles) / double(size + 128);
  }

  Index rank() const { return factor_.size(); }

  /// Returns the steps taken. They are at most `limit`, and cost at most `effort` SMO steps.
  Index run(double target, Index limit, double effort) {
    // Free variables mostly stay free, and joining them without a step each is far cheaper.
    for (Index v = 0; v < problem_.size(); ++v) {
      block_.check_deadline();
      if (problem_.is_free(v)) join(v, safe_pivot);
    }
    Index steps = 0;
    for (bool is_level = false; steps < limit && effort > 0; ++steps) {
      block_.check_deadline();
      effort -= step_cost(problem_.size(), rank());
      if (!is_level) {
        is_level = level_basis();
        continue;
      }
      const std::array<Extremes, 2> extremes = problem_.extremes();
      if (violation(extremes) <= target) break;
      if (!advance(extremes[extremes[1].gap() > extremes[0].gap() ? 1 : 0])) break;
    }
    return steps;
  }

 private:
  // A pivot clearly above rounding, and the least one, as shares of the largest kernel value.
  static constexpr double safe_pivot = 1e-9;
  static constexpr double least_pivot = 2e-15;
  // What line_search returns if no variable reached a bound.
  static constexpr Index at_minimum = -1;
  static constexpr Index no_descent = -2;

  /// The first basic variable of a group, as a position in the basis; its size if there is none.
  Index anchor(int group) const {
    const auto in_group = [&](Index v) { return problem_.group(v) == group; };
    return std::ranges::find_if(basis_, in_group) - basis_.begin();
  }

  /// A Newton step that makes the basis's gradients equal. False if a variable reached its bound
  /// first, and so left the basis.
  bool level_basis() {
    if (basis_.empty()) return true;
    const double* gradient = problem_.gradient();
    const std::array<Index, 2> anchors{anchor(0), anchor(1)};
    solve_column(
        [&](Index v) { return gradient[v] - gradient[basis_[anchors[problem_.group(v)]]]; });
    find_direction(problem_.group(basis_[0]), 1, 0);
    const Index blocked = line_search(basis_[0], 0);
    if (blocked >= 0) leave(blocked);
    return blocked < 0;
  }

  /// Moves the worst violator. False when rounding has spoilt the basis.
  bool advance(const Extremes& worst) {
    const int group = problem_.group(worst.riser);
    if (anchor(group) == rank()) return join(worst.riser);
    const double level = problem_.gradient()[basis_[anchor(group)]];
    const double sign = level - worst.low > worst.high - level ? 1 : -1;
    const Index entering = sign > 0 ? worst.riser : worst.faller;
    if (std::ranges::contains(basis_, entering)) return false;
    while (anchor(group) < rank()) {
      solve_column_of(entering);
      find_direction(group, sign, 1);
      const Index blocked = line_search(entering, sign);
      if (blocked == at_minimum) return append(entering, least_pivot);
      if (blocked == no_descent || blocked == rank()) return blocked != no_descent;
      leave(blocked);
    }
    return join(entering);
  }

  /// column_ = U'\h, where h holds entry(v) for each basic v.
  template <std::invocable<Index> Entry>
  void solve_column(const Entry& entry) {
    std::fill(column_.begin() + rank(), column_.begin() + round_up(rank(), max_lanes), 0.0);
    for (Index k = 0; k < rank(); ++k) column_[k] = entry(basis_[k]);
    factor_.solve_lower(column_.data());
  }

  void solve_column_of(Index v) {
    solve_column([&, group = problem_.group(v)](Index basic) {
      return block_.at(v, basic) + (problem_.group(basic) == group ? shift_ : 0);
    });
  }

  /// Adds v, whose column has been solved, unless it depends on the basis.
  bool append(Index v, double threshold) {
    const double pivot = block_.at(v, v) + shift_ - dot(column_.data(), column_.data(), rank());
    if (!(pivot > threshold * shift_) || factor_.is_full()) return false;
    factor_.append(column_.data(), std::sqrt(pivot), problem_.group(v));
    basis_.push_back(v);
    return true;
  }

  bool join(Index v, double threshold = least_pivot) {
    solve_column_of(v);
    return append(v, threshold);
  }

  void leave(Index k) {
    factor_.remove(k);
    basis_.erase(basis_.begin() + k);
  }

  /// Solves H d + A m = -sign * h and A'd = -sign * share * a, where A marks the basis's groups and
  /// a the given one. With u = U'\A and z = U'\h, that is d = -sign * U\(z + u m).
  void find_direction(int group, double sign, double share) {
    const Index size = factor_.size();
    const double* own = factor_.border(group);
    const double* other = factor_.border(1 - group);
    double own_norm = dot(own, own, size);
    double own_rest = share - dot(own, column_.data(), size);
    std::copy_n(column_.begin(), round_up(size, max_lanes), direction_.begin());
    if (anchor(1 - group) < size) {
      const double other_norm = dot(other, other, size);
      const double other_rest = -dot(other, column_.data(), size);
      const double cross = dot(own, other, size);
      own_norm -= cross * cross / other_norm;
      own_rest -= cross * other_rest / other_norm;
      add_scaled((other_rest - cross * own_rest / own_norm) / other_norm, other, direction_.data(),
                 size);
    }
    add_scaled(own_rest / own_norm, own, direction_.data(), size);
    factor_.solve_upper(direction_.data());

    // Each group's anchor takes exactly what the equality leaves.
    std::array<double, 2> sums{};
    const std::array<Index, 2> anchors{anchor(0), anchor(1)};
    sums[group] = sign * share;
    for (Index k = 0; k < size; ++k) {
      direction_[k] *= -sign;
      if (k != anchors[0] && k != anchors[1]) sums[problem_.group(basis_[k])] += direction_[k];
    }
    for (int g = 0; g < 2; ++g) {
      if (anchors[g] < size) direction_[anchors[g]] = -sums[g];
    }
  }

  /// Takes the step. Returns the position in the basis of the variable that reached a bound, the
  /// entering one counting as last.
  Index line_search(Index entering, double sign) {
    const Index size = factor_.size();
    const auto variable = [&](Index k) { return k < size ? basis_[k] : entering; };
    direction_[size] = sign;
    moving_.assign_range(basis_);
    moving_.push_back(entering);
    std::ranges::fill(change_, 0.0);
    block_.add_rows(moving_, direction_.data(), change_.data(), problem_.stride());

    double slope = 0;
    double curvature = 0;
    double room = excluded;
    Index blocked = size;
    for (Index k = size; k >= 0; --k) {
      slope -= direction_[k] * problem_.gradient()[variable(k)];
      curvature += direction_[k] * change_[variable(k)];
      if (direction_[k] != 0 && problem_.room(variable(k), direction_[k]) < room) {
        room = problem_.room(variable(k), direction_[k]);
        blocked = k;
      }
    }
    if (!(slope > 0)) return no_descent;
    const double length = step_length(slope, curvature, room);
    for (Index k = 0; k <= size; ++k) {
      if (direction_[k] != 0) problem_.move(variable(k), direction_[k], length);
    }
    add_scaled(length, change_.data(), problem_.gradient(), problem_.stride());
    return length < room ? at_minimum : blocked;
  }

  Subproblem& problem_;
  Block& block_;
  Cholesky factor_;
  double shift_ = 1e-100;
  std::vector<Index> basis_;
  std::vector<double> column_;
  std::vector<double> direction_;
  std::vector<double> change_;  ///< Of the gradient, along the direction.
  std::vector<Index> moving_;   ///< The basis, and the variable that enters it.
};

}  // namespace hinge::detail
