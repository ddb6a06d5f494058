#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <type_traits>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/core/error.hpp"
#include "hinge/detail/core/indices.hpp"
#include "hinge/detail/data/eigen.hpp"

namespace hinge::detail {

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
  LabelType type = LabelType::Integer;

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
    const auto at = std::ranges::lower_bound(labels, y[i]);
    if (at != labels.end() && *at == y[i]) continue;
    labels.insert(at, y[i]);
    require(std::ssize(labels) <= max_classes,
            {"y has more than ", max_classes, " classes; for a quantity, use regression"});
  }
  return labels;
}

template <Label T>
std::vector<std::string> label_texts(const std::vector<T>& labels) {
  std::vector<std::string> texts;
  texts.reserve(labels.size());
  for (const auto& label : labels) texts.push_back(label_text<T>(label));
  return texts;
}

template <Label T>
Classes assign_classes(const std::vector<T>& y, const std::vector<T>& labels) {
  Classes classes{label_texts(labels), {}, label_type_of<T>};
  classes.of_row.reserve(y.size());
  for (const auto& label : y) {
    const auto at = std::ranges::lower_bound(labels, label);
    const bool found = at != labels.end() && *at == label;
    classes.of_row.push_back(found ? static_cast<int>(at - labels.begin()) : -1);
  }
  return classes;
}

/// Each row's position among a model's classes, which have these names.
template <LabelRange Y>
std::vector<int> classes_in(const std::vector<std::string>& names, const Y& y) {
  using Given = typename LabelsOf<Y>::value_type;
  const std::vector<Given> all = to_vector<Given>(y);
  Classes classes = assign_classes(all, distinct_labels(all, {}));
  std::vector<int> renumbered;
  for (const std::string& name : classes.names) {
    const Index k = position_of(names, name);
    require(k < std::ssize(names),
            {"y has the label ", name, ", which is not a class of the model"});
    renumbered.push_back(static_cast<int>(k));
  }
  for (int& each : classes.of_row) each = renumbered[each];
  return classes.of_row;
}

/// The label whose text this is, if T can hold it.
template <Label T>
std::optional<T> label_from_text(const std::string& text) {
  if constexpr (TextLabel<T>) {
    return text;
  } else if constexpr (std::is_enum_v<T>) {
    const auto value = label_from_text<std::underlying_type_t<T>>(text);
    return value ? std::optional(static_cast<T>(*value)) : std::nullopt;
  } else {
    decltype(+T()) value = 0;  // Promoted, as bool and characters cannot be parsed.
    if (read_whole(text, value) != std::errc()) return std::nullopt;
    const auto label = static_cast<T>(value);
    return label_text(label) == text ? std::optional(label) : std::nullopt;
  }
}

template <Label T>
std::vector<T> labels_from_text(const std::vector<std::string>& texts, LabelType type) {
  require(TextLabel<T> == (type == LabelType::Text),
          {"the model's labels are ", TextLabel<T> ? "numbers, not text" : "text, not numbers"});
  std::vector<T> labels;
  for (const std::string& text : texts) {
    const std::optional<T> label = label_from_text<T>(text);
    require(label && (labels.empty() || labels.back() < *label),
            {"the label type asked for cannot hold the model's label ", text});
    labels.push_back(*label);
  }
  return labels;
}

/// A fold from 0 to `folds` - 1 for each row, or -1 for a row of weight 0, which affects no other.
/// The shuffled rows are dealt out class after class, so the folds' sizes differ by at most one,
/// overall and within each class. With no classes, all rows count as one.
inline std::vector<int> assign_folds(std::span<const double> weights, std::span<const int> classes,
                                     int folds, std::uint64_t seed) {
  require(folds >= 2, {"folds must be at least 2, not ", folds});
  std::vector<Index> order = all_indices(std::ssize(weights));
  std::erase_if(order, [&](Index i) { return weights[i] == 0; });
  Random(seed).shuffle(order);

  const auto class_of = [&](Index i) { return classes.empty() ? 0 : classes[i]; };
  std::vector<Index> turn;  // of each class's next row
  for (const Index i : order) {
    if (class_of(i) + 1 >= std::ssize(turn)) turn.resize(class_of(i) + 2);
    ++turn[class_of(i) + 1];
  }
  std::partial_sum(turn.begin(), turn.end(), turn.begin());

  std::vector<int> fold_of(weights.size(), -1);
  for (const Index i : order) fold_of[i] = static_cast<int>(turn[class_of(i)]++ % folds);
  return fold_of;
}

}  // namespace hinge::detail
