#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/core/error.hpp"
#include "hinge/core/limits.hpp"
#include "hinge/data/eigen_storage.hpp"

namespace hinge {

template <class T>
concept TextLabel = std::convertible_to<const T&, std::string_view>;

template <class T>
concept Label = std::is_arithmetic_v<T> || std::is_enum_v<T> || TextLabel<T>;

/// An Eigen vector, or a range of integers, floating-point numbers, enums or strings.
template <class Y>
concept LabelRange = (DenseMatrix<Y> && Label<typename Y::Scalar>) ||
                     (!DenseMatrix<Y> && SizedRange<Y> && Label<ElementOf<Y>>);

/// A label as messages and files show it. Equal numbers of any type give equal text.
template <Label T>
std::string label_text(const T& label) {
  if constexpr (TextLabel<T>) {
    return std::string(std::string_view(label));
  } else if constexpr (std::is_enum_v<T>) {
    return label_text(static_cast<std::underlying_type_t<T>>(label));
  } else if constexpr (std::integral<T>) {
    return std::to_string(+label);
  } else {
    if (std::abs(label) < T(0x1p62) && label == std::trunc(label)) {
      return std::to_string(static_cast<long long>(label));
    }
    return detail::number_text(label);
  }
}

namespace detail {

/// The container that predictions come in: Eigen's for Eigen's, else a std::vector.
template <LabelRange Y>
auto label_container() {
  if constexpr (DenseMatrix<Y>) {
    using Plain = typename Y::PlainObject;
    if constexpr (std::derived_from<Plain, Eigen::ArrayBase<Plain>>) {
      return Eigen::ArrayX<typename Y::Scalar>();
    } else {
      return Eigen::VectorX<typename Y::Scalar>();
    }
  } else {
    return std::vector<std::conditional_t<TextLabel<ElementOf<Y>>, std::string, ElementOf<Y>>>();
  }
}

template <LabelRange Y>
using LabelsOf = decltype(label_container<Y>());

/// The entries of y, converted to T.
template <Label T, LabelRange Y>
std::vector<T> to_vector(const Y& y) {
  std::vector<T> values;
  values.reserve(std::size(y));
  if constexpr (DenseMatrix<Y>) {
    require(y.rows() == 1 || y.cols() == 1 || y.size() == 0,
            {"labels and weights must be vectors, not ", y.rows(), " by ", y.cols()});
    for_each_coefficient(
        y, [&](Index, Index, const auto& label) { values.push_back(static_cast<T>(label)); });
  } else {
    for (const auto& label : y) values.push_back(static_cast<T>(label));
  }
  return values;
}

/// The labels of the classes at these positions.
template <LabelRange Labels>
Labels labels_at(const std::vector<typename Labels::value_type>& classes, Indices positions) {
  Labels labels(positions.size());
  for (Index i = 0; i < std::ssize(positions); ++i) labels[i] = classes[positions[i]];
  return labels;
}

/// Rows sorted into classes, with the label type erased.
struct Classes {
  std::vector<std::string> names;  ///< In ascending order of label.
  std::vector<int> of_row;         ///< -1 for a row whose class has no weight.

  int count() const { return static_cast<int>(names.size()); }
};

/// The distinct labels, ascending, of the rows that have weight. No weights means 1 each.
template <Label T>
std::vector<T> distinct_labels(const std::vector<T>& y, std::span<const double> weights) {
  std::vector<T> labels;
  for (Index i = 0; i < std::ssize(y); ++i) {
    if constexpr (std::floating_point<T>) {
      require(is_finite(static_cast<double>(y[i])),
              {"y[", i, "] is ", static_cast<double>(y[i]), "; labels must be finite"});
    }
    if (i < std::ssize(weights) && weights[i] == 0) continue;
    const auto at = std::lower_bound(labels.begin(), labels.end(), y[i]);
    if (at != labels.end() && *at == y[i]) continue;
    labels.insert(at, y[i]);
    require(std::ssize(labels) <= max_classes,
            {"y has more than ", max_classes, " classes; for a quantity, use regression"});
  }
  return labels;
}

template <Label T>
Classes assign_classes(const std::vector<T>& y, const std::vector<T>& labels) {
  Classes classes;
  for (const auto& label : labels) classes.names.push_back(label_text<T>(label));
  classes.of_row.reserve(y.size());
  for (const auto& label : y) {
    const auto at = std::lower_bound(labels.begin(), labels.end(), label);
    const bool found = at != labels.end() && *at == label;
    classes.of_row.push_back(found ? static_cast<int>(at - labels.begin()) : -1);
  }
  return classes;
}

}  // namespace detail
}  // namespace hinge
