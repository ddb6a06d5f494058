#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "hinge/detail/data/statistics.hpp"
#include "hinge/models/probabilities.hpp"

namespace hinge::detail {

/// Platt's fit of a sigmoid to decision values g and labels y = +1 or -1: the least cross-entropy
/// against targets that Laplace's rule pulls in from 0 and 1. It works on standardised values, so
/// that their size does not matter.
class PlattFit {
 public:
  PlattFit(std::span<const double> g, std::span<const double> y, std::span<const double> weights,
           Threads threads = 1)
      : g_(g), y_(y), weights_(weights), threads_(threads) {
    std::array<double, 2> rows{};
    for (std::size_t k = 0; k < g.size(); ++k) {
      values_.add(g[k], weights[k]);
      totals_[side(k)] += weights[k];
      ++rows[side(k)];
    }
    // Weights below 1 set proportions; they do not make the rows less evidence than they are.
    const double positives = std::max(totals_[1], rows[1]);
    const double negatives = std::max(totals_[0], rows[0]);
    targets_ = {1 / (negatives + 2), (positives + 1) / (positives + 2)};
    unit_ = std::max(values_.deviation(), 1e-9);
    least_slope_ = 2 / (rows[0] + rows[1]) * std::min(unit_, 1.0);
  }

  /// In a tiny set, holding rows out biases each fold's machine against them, and the best slope
  /// can have the wrong sign. So the slope has a floor, which is lower with more rows.
  PlattSigmoid sigmoid() const {
    const double odds = (totals_[0] * (1 - targets_[0]) + totals_[1] * (1 - targets_[1])) /
                        (totals_[0] * targets_[0] + totals_[1] * targets_[1]);
    PlattSigmoid best = minimise({0, std::log(odds)}, true);
    if (best.a > -least_slope_) best = minimise({-least_slope_, std::log(odds)}, false);
    return {best.a / unit_, best.b - best.a / unit_ * values_.mean()};
  }

 private:
  /// The mean loss, and its first and second derivatives in a and b.
  struct Local {
    double loss = 0;
    double a = 0;
    double b = 0;
    double aa = 1e-12;
    double ab = 0;
    double bb = 1e-12;
  };

  int side(std::size_t k) const { return y_[k] > 0 ? 1 : 0; }

  Local expand(const PlattSigmoid& at) const {
    threads_.check_deadline();
    Local sum;
    const double mean = values_.mean();
    for (std::size_t k = 0; k < g_.size(); ++k) {
      const double weight = weights_[k] / values_.weight();
      const double target = targets_[side(k)];
      const double u = (g_[k] - mean) / unit_;
      const double z = at.a * u + at.b;
      const double small = std::exp(-std::abs(z));
      const double p = (z > 0 ? small : 1) / (1 + small);
      const double curvature = weight * small / (1 + small) / (1 + small);
      sum.loss += weight * (std::log1p(small) + (z > 0 ? target : target - 1) * z);
      sum.a += weight * (target - p) * u;
      sum.b += weight * (target - p);
      sum.aa += curvature * u * u;
      sum.ab += curvature * u;
      sum.bb += curvature;
    }
    return sum;
  }

  /// Newton's method, halving any step that does not lower the loss.
  PlattSigmoid minimise(PlattSigmoid at, bool free_slope) const {
    Local here = expand(at);
    double length = 1;
    for (int trial = 0; trial < 200; ++trial) {
      const double determinant = here.aa * here.bb - here.ab * here.ab;
      const double da = free_slope ? (here.ab * here.b - here.bb * here.a) / determinant : 0;
      const double db = -(here.b + here.ab * da) / here.bb;
      const double gain = -length * (here.a * da + here.b * db);
      if (!(gain > 1e-14 * here.loss)) break;
      const PlattSigmoid next{at.a + length * da, at.b + length * db};
      const Local there = expand(next);
      if (there.loss <= here.loss - 1e-4 * gain) {
        at = next;
        here = there;
        length = 1;
      } else {
        length /= 2;
      }
    }
    return at;
  }

  std::span<const double> g_;
  std::span<const double> y_;
  std::span<const double> weights_;
  Threads threads_;
  Moments values_;
  std::array<double, 2> totals_{};  ///< Of the negative side's weights, and the positive's.
  std::array<double, 2> targets_{};
  double unit_ = 1;
  double least_slope_ = 0;
};

}  // namespace hinge::detail
