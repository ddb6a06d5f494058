#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/simd/vector_ops.hpp"

namespace hinge::detail {

/// The Cholesky factor H = U'U of a positive definite matrix that gains and loses rows, each in
/// quadratic time. It also keeps the solutions of U'u = a for two vectors a, called the borders,
/// which gain and lose entries with H. Arguments must be padded with zeros to stride().
class Cholesky {
 public:
  explicit Cholesky(Index capacity)
      : stride_(round_up(capacity + 1, max_lanes)),
        rows_(capacity * stride_),
        diagonal_(capacity) {}

  Index size() const { return size_; }
  bool is_full() const { return size_ == std::ssize(diagonal_); }
  Index stride() const { return stride_; }
  const double* border(int which) const { return borders_[which].data(); }

  /// Solves U'z = x in place.
  void solve_lower(double* x) const {
    vectorised([x, this]<int Bytes>() HINGE_INLINE_LAMBDA {
      const Index end = round_up(size_, max_lanes);
      for (Index i = 0; i < size_; ++i) {
        const Index from = aligned(i);
        const double solved = x[i] / diagonal_[i];
        add_scaled<Pack<double, Bytes>>(-solved, row(i) + from, x + from, end - from);
        x[i] = solved;
      }
    });
  }

  /// Solves Uz = x in place.
  void solve_upper(double* x) const {
    vectorised([x, this]<int Bytes>() HINGE_INLINE_LAMBDA {
      const Index end = round_up(size_, max_lanes);
      for (Index i = size_; i-- > 0;) {
        const Index from = aligned(i);
        x[i] =
            (x[i] - dot<Pack<double, Bytes>>(row(i) + from, x + from, end - from)) / diagonal_[i];
      }
    });
  }

  /// Adds a last row to H, given z = solve_lower(its other entries) and pivot^2 = its own - z'z.
  /// The border `which` gains a 1, and the other a 0.
  void append(const double* z, double pivot, int which) {
    for (int b = 0; b < 2; ++b) {
      borders_[b].push_back(((b == which ? 1 : 0) - dot(z, border(b), size_)) / pivot);
    }
    for (Index i = 0; i < size_; ++i) row(i)[size_] = z[i];
    std::fill_n(row(size_), stride_, 0.0);
    diagonal_[size_++] = pivot;
  }

  /// Drops a column of U, then rotates pairs of rows to make it triangular again.
  void remove(Index k) {
    const Index last = --size_;
    for (Index i = 0; i <= last; ++i) {
      row(i)[i] = i > k ? diagonal_[i] : 0;
      const Index from = std::max(i, k + 1);
      std::copy(row(i) + from, row(i) + last + 1, row(i) + from - 1);
      row(i)[last] = 0;
    }
    vectorised([k, this]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<double, Bytes>;
      for (Index i = k; i < size_; ++i) {
        double* const upper = row(i);
        double* const lower = row(i + 1);
        diagonal_[i] = std::sqrt(upper[i] * upper[i] + lower[i] * lower[i]);
        const double c = upper[i] / diagonal_[i];
        const double s = lower[i] / diagonal_[i];
        for (Index j = aligned(i); j < size_; j += P::lanes) {
          const P a = P::load(upper + j);
          const P b = P::load(lower + j);
          (P::all(c) * a + P::all(s) * b).store(upper + j);
          (P::all(c) * b + P::all(-s) * a).store(lower + j);
        }
        upper[i] = lower[i] = 0;
        for (std::vector<double>& u : borders_) {
          const double a = u[i];
          u[i] = c * a + s * u[i + 1];
          u[i + 1] = c * u[i + 1] - s * a;
        }
      }
    });
    for (std::vector<double>& u : borders_) u.pop_back();
  }

 private:
  static Index aligned(Index i) { return i / max_lanes * max_lanes; }

  /// Zero up to and on the diagonal, so that loops can start on a vector boundary.
  double* row(Index i) { return &rows_[i * stride_]; }
  const double* row(Index i) const { return &rows_[i * stride_]; }

  Index stride_;
  Index size_ = 0;
  Buffer<double> rows_;
  std::vector<double> diagonal_;
  std::array<std::vector<double>, 2> borders_;
};

}  // namespace hinge::detail
