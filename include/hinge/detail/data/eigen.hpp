#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/detail/data/samples.hpp"

// Conversions between Eigen's types and Samples. The types that can be read in place are listed,
// because Eigen's own flags cannot be trusted: a slice such as x(1, seq(0, 8, 2)) claims direct
// access, but has no pointer in Eigen 3.4 and the wrong stride in 5.0. All others are copied.
namespace hinge::detail {

/// Dense matrices, maps of memory, and the views of those that only move a pointer or a stride.
template <class X>
inline constexpr bool is_strided = std::derived_from<X, Eigen::PlainObjectBase<X>>;
template <class X>
inline constexpr bool is_strided<const X> = is_strided<X>;
template <class X, int Options, class Stride>
inline constexpr bool is_strided<Eigen::Map<X, Options, Stride>> = true;
template <class X, int Options, class Stride>
inline constexpr bool is_strided<Eigen::Ref<X, Options, Stride>> = true;
template <class X, int Rows, int Cols, bool Panel>
inline constexpr bool is_strided<Eigen::Block<X, Rows, Cols, Panel>> = is_strided<X>;
template <class X>
inline constexpr bool is_strided<Eigen::Transpose<X>> = is_strided<X>;
template <class X>
inline constexpr bool is_strided<Eigen::ArrayWrapper<X>> = is_strided<X>;
template <class X>
inline constexpr bool is_strided<Eigen::MatrixWrapper<X>> = is_strided<X>;

/// Sparse matrices and vectors, maps of them, and whole inner vectors of a matrix.
template <class X>
inline constexpr bool is_compressed = false;
template <class X>
inline constexpr bool is_compressed<const X> = is_compressed<X>;
template <class T, int Options, class I>
inline constexpr bool is_compressed<Eigen::SparseMatrix<T, Options, I>> = true;
template <class T, int Options, class I>
inline constexpr bool is_compressed<Eigen::SparseVector<T, Options, I>> = true;
template <class X, int Options, class Stride>
inline constexpr bool is_compressed<Eigen::Map<X, Options, Stride>> = is_compressed<X>;
template <class X, int Options, class Stride>
inline constexpr bool is_compressed<Eigen::Ref<X, Options, Stride>> = is_compressed<X>;
template <class X>
inline constexpr bool is_compressed<Eigen::Transpose<X>> = is_compressed<X>;
template <class T, int Options, class I, int Rows, int Cols>
inline constexpr bool
    is_compressed<Eigen::Block<Eigen::SparseMatrix<T, Options, I>, Rows, Cols, true>> = true;
template <class T, int Options, class I, int Rows, int Cols>
inline constexpr bool
    is_compressed<Eigen::Block<const Eigen::SparseMatrix<T, Options, I>, Rows, Cols, true>> = true;

template <class X>
concept StridedStorage = DenseMatrix<X> && is_strided<EigenType<X>>;

template <class X>
concept CompressedStorage = SparseExpression<X> && is_compressed<EigenType<X>>;

/// Compressed storage whose values and indices have the types that hinge computes with.
template <class X>
concept CompressedDoubles = CompressedStorage<X> && std::same_as<typename X::Scalar, double> &&
                            std::same_as<typename X::StorageIndex, int>;

/// Calls visit(row, column, value) for each value of a dense expression, row by row. Assigning the
/// expression to a matrix would ask it for the pointer that it may not have.
template <DenseMatrix X, std::invocable<Index, Index, typename X::Scalar> Visit>
void for_each_coefficient(const X& x, const Visit& visit) {
  const Eigen::internal::evaluator<EigenType<X>> evaluated(x.derived());
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) visit(i, j, evaluated.coeff(i, j));
  }
}

/// A Map can say anything, so its offsets are checked before they are followed.
template <SparseExpression X>
void check_offsets(const X& x) {
  if constexpr (CompressedStorage<X> && !X::IsVectorAtCompileTime) {
    const auto* const offsets = x.outerIndexPtr();
    require(x.outerSize() == 0 ||
                (offsets[0] >= 0 && std::is_sorted(offsets, offsets + x.outerSize() + 1)),
            {"the offsets of the sparse x must start from 0 or above, and never fall"});
  }
}

/// Calls visit(row, column, value) for each stored value of a sparse expression, in its own order.
template <SparseExpression X>
class SparseEntries {
 public:
  /// The order is the evaluator's, which for a permutation times a matrix is not the expression's.
  explicit SparseEntries(const X& x)
      : evaluated_(x.derived()),
        outer_size_((Evaluated::Flags & Eigen::RowMajorBit) != 0 ? x.rows() : x.cols()) {}

  template <std::invocable<Index, Index, double> Visit>
  void operator()(const Visit& visit) const {
    for (Index outer = 0; outer < outer_size_; ++outer) {
      for (typename Evaluated::InnerIterator it(evaluated_, outer); it; ++it) {
        visit(it.row(), it.col(), it.value());
      }
    }
  }

 private:
  using Evaluated = Eigen::internal::evaluator<EigenType<X>>;

  Evaluated evaluated_;
  Index outer_size_;
};

/// Walks the entries twice, to count and to place, so that either storage order costs the same and
/// nothing is allocated per column.
template <SparseExpression X>
Samples copy_sparse(const X& x) {
  const SparseEntries<X> for_each_entry(x);
  const Index cols = x.cols();
  SparseRows rows;
  rows.offsets.assign(x.rows() + 1, 0);
  Index count = 0;
  for_each_entry([&](Index row, Index column, double) {
    if (row < 0 || row >= x.rows() || column < 0 || column >= cols) {
      fail({"x has an entry at (", row, ", ", column, "), but is ", x.rows(), " by ", cols});
    }
    ++rows.offsets[row + 1], ++count;
  });
  require(std::max(count, cols) <= max_entries,
          {"x has more than ", max_entries, " columns or entries"});
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  rows.columns.resize(count);
  rows.values.resize(count);
  std::vector<int> next = rows.offsets;
  for_each_entry([&](Index row, Index column, double value) {
    rows.columns[next[row]] = static_cast<int>(column);
    rows.values[next[row]++] = value;
  });
  rows.from_floats = std::same_as<typename X::Scalar, float>;
  return {std::move(rows), cols};
}

/// The rows of x, valid while x is.
template <FeatureMatrix X>
Samples as_samples(const X& x) {
  using Scalar = typename X::Scalar;
  if constexpr (SparseExpression<X>) {
    check_offsets(x);
    if constexpr (CompressedDoubles<X> && X::IsRowMajor) {
      if (const int* offsets = x.outerIndexPtr(); offsets != nullptr && x.isCompressed()) {
        return {x.valuePtr(), x.innerIndexPtr(), offsets, offsets + 1, x.rows(), x.cols()};
      }
    }
    return copy_sparse(x);
  } else if constexpr (StridedStorage<X>) {
    return {x.data(), x.rows(), x.cols(), x.rowStride(), x.colStride()};
  } else {
    const auto values = std::make_shared<Buffer<Scalar>>(x.size());
    Scalar* next = values->data();
    for_each_coefficient(x, [&](Index, Index, Scalar value) { *next++ = value; });
    return {values->data(), x.rows(), x.cols(), x.cols(), 1, values};
  }
}

/// Calls use(samples), the samples being the one row x.
template <FeatureVector X, std::invocable<const Samples&> Use>
void with_one_sample(const X& x, const Use& use) {
  if constexpr (CompressedDoubles<X>) {
    const int begin = x.outerIndexPtr() != nullptr ? *x.outerIndexPtr() : 0;
    const int end = begin + static_cast<int>(x.nonZeros());
    use(Samples(x.valuePtr(), x.innerIndexPtr(), &begin, &end, 1, x.size()));
  } else if constexpr (SparseExpression<X>) {
    const SparseEntries<X> for_each_entry(x);
    require(x.size() <= max_entries, {"x has more than ", max_entries, " columns"});
    const int begin = 0;
    int end = 0;
    for_each_entry([&](Index, Index, double) { ++end; });
    Scratch<double> values(end);
    Scratch<int> columns(end);
    Index at = 0;
    for_each_entry([&](Index row, Index column, double value) {
      columns[at] = static_cast<int>(row + column);  // one of the two is 0
      values[at++] = value;
    });
    use(Samples(values.data(), columns.data(), &begin, &end, 1, x.size()));
  } else if constexpr (StridedStorage<X>) {
    use(Samples(x.data(), 1, x.size(), 0, x.innerStride()));
  } else {
    Scratch<double> values(x.size());
    for_each_coefficient(
        x, [&](Index row, Index column, double value) { values[row + column] = value; });
    use(Samples(values.data(), 1, x.size(), 0, 1));
  }
}

template <Deferred = void>
Eigen::MatrixXd to_dense(const Samples& x) {
  constexpr Index limit = Index{1} << 28U;
  require(
      !x.is_sparse() || x.rows() * x.cols() <= limit,
      {"a dense ", x.rows(), " by ", x.cols(), " matrix is too large; ask for the sparse form"});
  Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(x.rows(), x.cols());
  for (Index i = 0; i < x.rows(); ++i) {
    x.row(i).for_each([&](Index column, double value) { dense(i, column) = value; });
  }
  return dense;
}

template <Deferred = void>
SparseRowMatrix to_sparse(const Samples& x) {
  SparseRowMatrix sparse(x.rows(), x.cols());
  sparse.reserve(x.is_sparse() ? x.stored_values() : 0);
  for (Index i = 0; i < x.rows(); ++i) {
    sparse.startVec(i);
    x.row(i).for_each([&](Index column, double value) {
      if (value != 0) sparse.insertBack(i, column) = value;
    });
  }
  sparse.finalize();
  return sparse;
}

}  // namespace hinge::detail
