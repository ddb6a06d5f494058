#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <span>

#include "hinge/detail/compute/formula.hpp"

namespace hinge::detail {

/// The most by which one operation rounds, as a share of its result.
inline constexpr double single_roundoff = 6e-8;
inline constexpr double double_roundoff = 1e-16;

/// In single precision, a coordinate is cut off at this size, so that sums of squares stay finite.
inline constexpr double largest_single = 1e15;
/// Stands for the error of a kernel that single precision cannot compute at all.
inline constexpr double unknown_error = 1e100;

/// A kernel's profile, sampled over the sums that some data can give. Its slopes say how much the
/// rounding of a sum changes a kernel value, so no kernel has to state its own error.
class ProfileSamples {
 public:
  /// `largest_norm` is the greatest Formula::norm of the data's rows.
  ProfileSamples(const Formula& formula, double largest_norm) {
    // Each sum is half the last, and has a close neighbour that gives the slope there.
    double sum = (formula.traits.is_distance ? 4 : 1) * largest_norm;
    for (Index k = 0; k + 2 < per_sign; k += 2, sum /= 2) {
      sums_[k] = sum;
      sums_[k + 1] = sum * (1 - 0x1p-12);
    }
    const bool has_negatives = !formula.traits.is_distance && !formula.traits.non_negative;
    size_ = has_negatives ? 2 * per_sign : per_sign;
    for (Index k = per_sign; k < size_; ++k) sums_[k] = -sums_[size_ - 1 - k];

    values_ = sums_;
    formula.profile(std::span(values_.data(), size_));
    for (Index k = 0; k < size_; ++k) {
      if (is_usable(values_[k])) largest_ = std::max(largest_, std::abs(values_[k]));
    }
    // New samples may be a million times as far out before a float has to cut them short.
    const auto distance_to = [&](double value) { return formula.norm(Row::of(&value, 1)); };
    if (largest_norm < distance_to(1e-7 * largest_single)) compare_precisions(formula);
    const std::array far{distance_to(largest_single / 2), 1e30, 1e38};
    fades_ = formula.traits.is_distance && vanishes<float>(formula, far) &&
             vanishes<double>(formula, far);
  }

  /// The largest size of a kernel value.
  double largest() const { return largest_; }

  /// Whether values die away with distance, so that far samples need no more precision than near.
  bool fades() const { return fades_; }

  /// The error of the profile itself in single precision, given exact sums.
  double own_single_error() const { return own_error_; }

  /// The most that a kernel value changes if each sum s is off by error(s).
  template <std::invocable<double> SumError>
  double effect_of(const SumError& error) const {
    double worst = 0;
    for (Index k = 0; k + 1 < size_; ++k) {
      const double step = sums_[k] - sums_[k + 1];
      const double change = std::abs(values_[k] - values_[k + 1]);
      if (step > 0 && is_usable(change))
        worst = std::max(worst, change * std::min(1.0, error(std::abs(sums_[k])) / step));
    }
    return worst;
  }

 private:
  static constexpr Index per_sign = 112;

  template <Real T>
  bool vanishes(const Formula& formula, std::array<double, 3> sums) const {
    formula.profile<T>(sums);
    return std::ranges::all_of(sums, [&](double value) {
      return is_finite(value) && std::abs(value) <= single_roundoff * largest_;
    });
  }

  void compare_precisions(const Formula& formula) {
    auto singles = sums_;
    formula.profile<float>(std::span(singles.data(), size_));
    own_error_ = 2 * single_roundoff * largest_;
    for (Index k = 0; k < size_; ++k) {
      if (is_nan(values_[k])) continue;  // outside the profile's domain, which the data may avoid
      const double error = std::abs(singles[k] - values_[k]);
      own_error_ = std::max(own_error_, is_usable(error) ? error : unknown_error);
    }
  }

  Index size_;
  std::array<double, 2 * per_sign> sums_{};  ///< Descending.
  std::array<double, 2 * per_sign> values_{};
  double largest_ = 0;
  double own_error_ = unknown_error;
  bool fades_;
};

}  // namespace hinge::detail
