#pragma once

#include <algorithm>
#include <vector>

#include "hinge/detail/learners/definiteness.hpp"
#include "hinge/detail/learners/typed.hpp"

namespace hinge {

/// The check holds the kernel matrix, 2 GB at this size, and takes cubic time.
inline constexpr Index max_semidefinite_rows = 16'384;

struct Definiteness {
  bool positive_semidefinite = true;
  Eigen::VectorXd witness = {};  ///< If not: a unit vector v, with an entry for each row,
  double witness_value = 0;  ///< and v'Kv, which is negative. The least eigenvalue is no greater.

  explicit operator bool() const { return positive_semidefinite; }
};

/// Whether the kernel's matrix on x is positive semidefinite, as that of a true kernel is on any
/// data. The diagonal is raised by the share `tolerance`, to forgive rounding.
template <class K, class X>
Definiteness check_semidefinite(const K& kernel, const X& x, double tolerance = 1e-8) {
  if constexpr (detail::explain_arguments<K, X>()) {
    require_positive("tolerance", tolerance);
    const Index rows = detail::count_samples(x);
    require(rows <= max_semidefinite_rows, {"x has ", rows, " rows, but the check takes at most ",
                                            max_semidefinite_rows, "; pass a sample of them"});
    const detail::Learner learner(OneClass{}, detail::kernel_on<X>(kernel), x, {}, {});
    const detail::TrainingData data = learner.prepare({}, learner.targets.weights, 0);
    Eigen::MatrixXd values = detail::symmetric_matrix(data, tolerance);
    // Each row's shift is in proportion to its diagonal entry, as its rounding errors are.
    const double least = std::max(1e-100, 1e-6 * detail::largest_size(data.matrix->diagonal()));
    for (Index i = 0; i < rows; ++i)
      values(i, i) += tolerance * std::max(std::abs(values(i, i)), least);
    const Eigen::VectorXd v = detail::indefinite_direction<double>(values).normalized();
    if (v.size() == 0) return {};
    const std::vector<Index> all = detail::all_indices(rows);
    Eigen::VectorXd product = Eigen::VectorXd::Zero(rows);
    data.matrix->multiply(all, {all, {v.data(), all.size()}}, product.data(), {.threads = 0});
    return {false, v, v.dot(product)};
  } else {
    return {};
  }
}

}  // namespace hinge
