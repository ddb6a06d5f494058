#pragma once

#include <concepts>

#include "hinge/core/concepts.hpp"

// Which Eigen types can be read in place. They are listed, because Eigen's own flags cannot be
// trusted: a slice such as x(1, seq(0, 8, 2)), and any view of one, claims direct access, but has
// no pointer in Eigen 3.4 and the wrong stride in 5.0. Whatever is not listed is copied.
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

}  // namespace hinge::detail
