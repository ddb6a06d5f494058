#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hinge/detail/learners/learner.hpp"

namespace hinge::detail {

/// The whole kernel matrix. A user's kernel is called on both sides of the diagonal and compared,
/// since training reads only one side and would not notice a difference.
template <Deferred = void>
Eigen::MatrixXd symmetric_matrix(const TrainingData& data, double tolerance) {
  const Index n = data.x.rows();
  const bool is_custom = data.kernel.description.is_custom();
  const std::vector<Index> all = all_indices(n);
  Eigen::MatrixXd values(n, n);
  parallel_chunks(n, max_packed, 1, [&](Index left, Index width) {
    const auto columns = data.matrix->columns(Indices(all).subspan(left, width), {});
    parallel_chunks(n, max_streamed, 0, [&](Index top, Index count) {
      std::vector<Row> rows;
      for (Index i = top; i < top + count; ++i) rows.push_back(data.x.row(i));
      Buffer<double> block(count * columns->stride());
      columns->fill({Indices(all).subspan(top, is_custom ? 0 : count), rows, data.x.cols()},
                    block.data());
      for (Index r = 0; r < count; ++r)
        std::copy_n(&block[r * columns->stride()], width, &values(left, top + r));
    });
  });
  for (Index j = 0; is_custom && j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) {
      const double size = std::abs(values(i, j)) + std::sqrt(std::abs(values(i, i) * values(j, j)));
      if (std::abs(values(i, j) - values(j, i)) <= tolerance * size) continue;
      fail({"a kernel must be symmetric, but it gives ", values(i, j), " for rows ", j, " and ", i,
            ", and ", values(j, i), " for rows ", i, " and ", j});
    }
  }
  return values;
}

/// A vector v with v'Av <= 0, or an empty one if A is positive definite. It factors A = LL' in the
/// lower triangle, half by half, with Eigen's routines. Eigen's LLT would not say where it failed.
template <Real T>
Eigen::VectorX<T> indefinite_direction(Eigen::Ref<Eigen::MatrixX<T>> a) {
  using Vector = Eigen::VectorX<T>;
  const Index n = a.rows();
  if (n == 1) {
    if (!(a(0, 0) > 0)) return Vector::Ones(1);
    a(0, 0) = std::sqrt(a(0, 0));
    return {};
  }
  const Index half = n / 2;
  auto below = a.bottomLeftCorner(n - half, half);
  auto rest = a.bottomRightCorner(n - half, n - half);
  Vector top = indefinite_direction<T>(a.topLeftCorner(half, half));
  Vector bottom = Vector::Zero(n - half);
  if (top.size() == 0) {
    const auto upper =
        a.topLeftCorner(half, half).transpose().template triangularView<Eigen::Upper>();
    upper.template solveInPlace<Eigen::OnTheRight>(below);
    rest.template selfadjointView<Eigen::Lower>().rankUpdate(below, -1);
    bottom = indefinite_direction<T>(rest);
    if (bottom.size() == 0) return {};
    top = -upper.solve(below.transpose() * bottom);
  }
  return (Vector(n) << top, bottom).finished();
}

}  // namespace hinge::detail
