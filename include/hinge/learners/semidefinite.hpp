#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "hinge/learners/train.hpp"

namespace hinge {

/// The check holds half of the Gram matrix, 1 GB at this size, and takes cubic time.
inline constexpr Index max_semidefinite_rows = 16'384;

struct Definiteness {
  bool positive_semidefinite = true;
  Eigen::VectorXd witness = {};  ///< If not: a unit vector v, with an entry for each row,
  double witness_value = 0;  ///< and v'Kv, which is negative. The least eigenvalue is no greater.

  explicit operator bool() const { return positive_semidefinite; }
};

namespace detail {

/// Factors K + shift = LL' row by row, which succeeds just when that matrix is positive definite.
/// Each row's shift is in proportion to its diagonal entry, as its rounding errors are.
class ShiftedCholesky {
 public:
  ShiftedCholesky(const Gram& gram, double tolerance)
      : gram_(gram),
        tolerance_(tolerance),
        rows_(all_indices(gram.size())),
        factor_(start_of(gram.size())) {
    for (const double self : gram.diagonal()) least_ = std::max(least_, 1e-6 * std::abs(self));
  }

  Definiteness check() {
    for (Index first = 0; first < gram_.size(); first += max_streamed) {
      const Index end = std::min(first + max_streamed, gram_.size());
      load(first, end);
      // A few rows at a time meet each finished row, which is so fetched once for them all.
      parallel_chunks(end - first, 16, threads_for(double(first * first), 0),
                      [&](Index top, Index count) {
                        for (Index j = 0; j < first; ++j) {
                          for (Index i = first + top; i < first + top + count; ++i) eliminate(i, j);
                        }
                      });
      for (Index i = first; i < end; ++i) {
        for (Index j = first; j < i; ++j) eliminate(i, j);
        const double shift = tolerance_ * std::max(std::abs(row(i)[i]), least_);
        const double pivot = row(i)[i] + shift - dot(row(i), row(i), i);
        if (!(pivot > 0)) return refutation(i);
        row(i)[i] = std::sqrt(pivot);
      }
    }
    return {};
  }

 private:
  static Index start_of(Index i) { return i * (i + 1) / 2; }
  double* row(Index i) { return &factor_[start_of(i)]; }

  void eliminate(Index i, Index j) { row(i)[j] = (row(i)[j] - dot(row(i), row(j), j)) / row(j)[j]; }

  void load(Index first, Index end) {
    parallel_chunks(end, max_packed, 1, [&](Index start, Index size) {
      const auto columns = gram_.columns(Indices(rows_).subspan(start, size), Precision::Double, 1);
      Buffer<double> block((end - first) * columns->stride());
      columns->fill(Indices(rows_).subspan(first, end - first), block.data());
      for (Index i = std::max(first, start); i < end; ++i) {
        std::copy_n(&block[(i - first) * columns->stride()], std::min(size, i + 1 - start),
                    row(i) + start);
      }
    });
  }

  /// With v[last] = 1 and L'v zero above it, v'(K + shift)v is the pivot that failed.
  Definiteness refutation(Index last) {
    Eigen::VectorXd v = Eigen::VectorXd::Zero(gram_.size());
    add_scaled(-1, row(last), v.data(), last);
    v[last] = 1;
    for (Index i = last; i-- > 0;) {
      v[i] /= row(i)[i];
      add_scaled(-v[i], row(i), v.data(), i);
    }
    const double norm = std::sqrt(dot(v.data(), v.data(), v.size()));
    for (Index i = 0; i <= last; ++i) v[i] /= norm;
    const Indices used = Indices(rows_).first(last + 1);
    std::vector<double> product(used.size());
    gram_.multiply(used, {used, {v.data(), used.size()}}, product.data(), Precision::Double, 0);
    return {false, v, dot(v.data(), product.data(), last + 1)};
  }

  const Gram& gram_;
  double tolerance_;
  double least_ = 1e-100;
  std::vector<Index> rows_;
  Buffer<double> factor_;  ///< The lower triangle, row after row.
};

/// Training reads a user's kernel on one side of the diagonal only, and so would not notice.
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
void require_symmetry(const Kernel& kernel, const std::vector<Sample>& samples,
                      const std::vector<double>& diagonal, double tolerance) {
  parallel_for(std::ssize(samples), 0, [&](Index i) {
    for (Index j = 0; j < i; ++j) {
      const auto lower = static_cast<double>(kernel(samples[i], samples[j]));
      const auto upper = static_cast<double>(kernel(samples[j], samples[i]));
      const double size = std::abs(upper) + std::sqrt(std::abs(diagonal[i] * diagonal[j]));
      if (std::abs(upper - lower) <= tolerance * size) continue;
      fail({"a kernel must be symmetric, but it gives ", upper, " for rows ", j, " and ", i,
            ", and ", lower, " for rows ", i, " and ", j});
    }
  });
}

}  // namespace detail

/// Whether the kernel's Gram matrix on x is positive semidefinite, as that of a true kernel is on
/// any data. The diagonal is raised by the share `tolerance`, to forgive rounding.
template <class K, class X>
Definiteness check_semidefinite(const K& kernel, const X& x, double tolerance = 1e-8) {
  if constexpr (detail::explain_kernel<K, X>()) {
    detail::require_positive("tolerance", tolerance);
    const Index rows = detail::count_samples(x);
    detail::require(rows <= max_semidefinite_rows,
                    {"x has ", rows, " rows, but the check takes at most ", max_semidefinite_rows,
                     "; pass a sample of them"});
    const detail::Targets targets{Goal::Novelty, detail::row_weights(rows, rows, {})};
    const auto space = detail::make_space(kernel, x, targets, {});
    if constexpr (!Builtin<K>) {
      detail::require_symmetry(space.kernel(), space.samples(), space.gram().diagonal(), tolerance);
    }
    return detail::ShiftedCholesky(space.gram(), tolerance).check();
  } else {
    return {};
  }
}

}  // namespace hinge
