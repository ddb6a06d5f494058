#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "hinge/core/limits.hpp"

// What -b 1 means for LIBSVM's regressors and one-class machines.
namespace svm {

/// The scale of a Laplace distribution fitted to held-out errors: their mean size, leaving out
/// those beyond five standard deviations.
inline double error_scale(const Eigen::VectorXd& errors) {
  const Eigen::ArrayXd sizes = errors.array().abs();
  const Eigen::ArrayXd kept = (sizes <= 5 * std::sqrt(2.0) * sizes.mean()).cast<double>();
  return (sizes * kept).sum() / kept.sum();
}

/// LIBSVM's trainer has a space before the number, and its predictor has none.
inline void print_error_scale(double scale, const char* space) {
  std::printf("Prob. model for test data: target value = predicted value + z,\n");
  std::printf("z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%s%g\n", space, scale);
}

/// The training rows on each side of the boundary are cut into fifths by decision value, and the
/// marks are the middles of those ten ranges. There are none if a side has fewer than five rows.
inline std::vector<double> density_marks(Eigen::VectorXd values) {
  std::ranges::sort(values);
  const hinge::Index outside = (values.array() < 0).count();
  const hinge::Index inside = values.size() - outside;
  if (std::min(outside, inside) < 5) return {};
  const auto cut = [&](hinge::Index k) {
    if (k == 5) return 0.0;
    return values[k < 5 ? k * outside / 5 : outside - 1 + (k - 5) * inside / 5];
  };
  std::vector<double> marks(10);
  for (hinge::Index k = 0; k < 10; ++k) marks[k] = (cut(k) + cut(k + 1)) / 2;
  return marks;
}

/// A tenth for each mark reached, but never certain.
inline double chance_of_normal(const std::vector<double>& marks, double value) {
  const auto reached = std::ranges::count_if(marks, [&](double mark) { return mark <= value; });
  return std::clamp(static_cast<double>(reached) / 10, 0.001, 0.999);
}

}  // namespace svm
