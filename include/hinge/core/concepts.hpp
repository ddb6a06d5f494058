#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <concepts>
#include <iterator>
#include <type_traits>

#include "hinge/core/index.hpp"

namespace hinge {
namespace detail {

// Not lambdas: within another template, Clang 14 finds those callable with anything.
template <class Derived>
void take_dense(const Eigen::DenseBase<Derived>&);
template <class Derived>
void take_sparse(const Eigen::SparseMatrixBase<Derived>&);

}  // namespace detail

using SparseRowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

template <class X>
concept DenseMatrix = requires(const X& x) {
  detail::take_dense(x);
};

/// Not named SparseMatrix, which would clash with Eigen's under `using namespace`.
template <class X>
concept SparseExpression = requires(const X& x) {
  detail::take_sparse(x);
};

/// Any Eigen expression of float or double, with one sample a row.
template <class X>
concept FeatureMatrix = (DenseMatrix<X> || SparseExpression<X>)&&Real<typename X::Scalar>;

/// One sample: a row of a matrix, or a vector of either orientation.
template <class X>
concept FeatureVector = FeatureMatrix<X> &&(X::IsVectorAtCompileTime != 0);

/// A container or view that can be counted and walked.
template <class R>
concept SizedRange = requires(const R& range) {
  std::size(range);
  { std::begin(range) } -> std::input_iterator;
};

template <SizedRange R>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const R&>()))>;

}  // namespace hinge
