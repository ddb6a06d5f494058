#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <cmath>
#include <concepts>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hinge/core/limits.hpp"
#include "hinge/core/numbers.hpp"

namespace hinge {

using SparseRowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// The type that Eigen knows an expression by: Block for a VectorBlock, Matrix for a subclass.
template <class X>
using EigenType = std::remove_cvref_t<decltype(std::declval<const X&>().derived())>;

template <class X>
concept DenseMatrix = std::derived_from<X, Eigen::DenseBase<EigenType<X>>>;

/// Not named SparseMatrix, which would clash with Eigen's under `using namespace`.
template <class X>
concept SparseExpression = std::derived_from<X, Eigen::SparseMatrixBase<EigenType<X>>>;

/// Any Eigen expression of float or double, with one sample a row.
template <class X>
concept FeatureMatrix = (DenseMatrix<X> || SparseExpression<X>) && Real<typename X::Scalar>;

/// One sample: a row of a matrix, or a vector of either orientation.
template <class X>
concept FeatureVector = FeatureMatrix<X> && (X::IsVectorAtCompileTime != 0);

/// A container or view that can be counted and walked.
template <class R>
concept SizedRange = requires(const R& range) {
  std::size(range);
  { std::begin(range) } -> std::input_iterator;
};

template <SizedRange R>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const R&>()))>;

template <class T>
concept TextLabel = std::convertible_to<const T&, std::string_view>;

template <class T>
concept Label = std::is_arithmetic_v<T> || std::is_enum_v<T> || TextLabel<T>;

/// An Eigen vector, or a range of integers, floating-point numbers, enums or strings.
template <class Y>
concept LabelRange = (DenseMatrix<Y> && Label<typename Y::Scalar>) ||
                     (!DenseMatrix<Y> && SizedRange<Y> && Label<ElementOf<Y>>);

/// Enums and bool count as integers.
enum class LabelType { Integer, FloatingPoint, Text };

template <Label T>
inline constexpr LabelType label_type_of = TextLabel<T>             ? LabelType::Text
                                           : std::floating_point<T> ? LabelType::FloatingPoint
                                                                    : LabelType::Integer;

/// Training samples: the rows of a matrix, or the elements of a range.
template <class X>
concept SampleRange = FeatureMatrix<X> || (SizedRange<X> && !DenseMatrix<X> && !TextLabel<X>);

/// A label as messages and files show it. Equal numbers of any type give equal text.
template <Label T>
std::string label_text(const T& label) {
  if constexpr (TextLabel<T>) {
    return std::string(std::string_view(label));
  } else if constexpr (std::is_enum_v<T>) {
    return label_text(std::to_underlying(label));
  } else if constexpr (std::integral<T>) {
    return std::to_string(+label);
  } else {
    if (std::abs(label) < T(0x1p62) && label == std::trunc(label)) {
      return std::to_string(static_cast<long long>(label));
    }
    return number_text(label);
  }
}

}  // namespace hinge
