#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/detail/data/labels.hpp"
#include "hinge/detail/data/statistics.hpp"

// How well predictions match the truth.
namespace hinge {

struct ConfusionMatrix {
  std::vector<std::string> classes;  ///< In ascending order of label.
  Eigen::MatrixXd counts;            ///< A row for each true class, a column for each predicted.

  double accuracy() const { return counts.trace() / counts.sum(); }

  /// The mean recall of the classes that occur.
  double balanced_accuracy() const {
    detail::Moments recalls;
    for (Index k = 0; k < counts.rows(); ++k) {
      if (const double size = counts.row(k).sum(); size > 0) recalls.add(counts(k, k) / size, 1);
    }
    return recalls.mean();
  }

  /// That of the greater of two classes; with more, the mean over those present or predicted.
  double f1() const {
    detail::Moments scores;
    for (Index k = counts.rows() == 2 ? 1 : 0; k < counts.rows(); ++k) {
      const double size = counts.row(k).sum() + counts.col(k).sum();
      if (size > 0) scores.add(2 * counts(k, k) / size, 1);
    }
    return scores.weight() > 0 ? scores.mean() : 0;
  }
};

/// Rows of known label and what was predicted for them. A class is a position in `classes`.
struct Predictions {
  std::vector<double> truth;
  std::vector<double> predicted;
  std::vector<double> weights;
  std::vector<std::string> classes = {};     ///< Ascending; none in regression.
  std::vector<double> decision_values = {};  ///< Only where there are two classes.
  std::vector<int> folds = {};               ///< Only in cross-validation.

  /// Rows of equal weight, from true and predicted quantities.
  static Predictions of_values(const LabelRange auto& truth, const LabelRange auto& predicted) {
    Predictions rows{detail::to_vector<double>(truth), detail::to_vector<double>(predicted),
                     unit_weights(std::size(truth), std::size(predicted))};
    detail::check_values("truth", rows.truth);
    detail::check_values("predicted", rows.predicted);
    return rows;
  }

  /// The same from true and predicted labels.
  template <LabelRange Y, LabelRange P>
  static Predictions of_labels(const Y& truth, const P& predicted) {
    using True = typename detail::LabelsOf<Y>::value_type;
    using Predicted = typename detail::LabelsOf<P>::value_type;
    static_assert(TextLabel<True> == TextLabel<Predicted>,
                  "the truth and the predictions must both be text, or both be numbers");
    using Label = std::common_type_t<True, Predicted>;
    std::vector<double> ones = unit_weights(std::size(truth), std::size(predicted));
    std::vector<Label> both = detail::to_vector<Label>(truth);
    for (const auto& label : detail::to_vector<Label>(predicted)) both.push_back(label);
    const detail::Classes found = detail::assign_classes(both, detail::distinct_labels(both, {}));
    const auto middle = found.of_row.begin() + std::ssize(ones);
    return {
        {found.of_row.begin(), middle}, {middle, found.of_row.end()}, std::move(ones), found.names};
  }

  Index size() const { return std::ssize(truth); }

  ConfusionMatrix confusion_matrix() const {
    ConfusionMatrix matrix{classes,
                           Eigen::MatrixXd::Zero(std::ssize(classes), std::ssize(classes))};
    for (Index i = 0; i < size(); ++i) {
      matrix.counts(static_cast<Index>(truth[i]), static_cast<Index>(predicted[i])) += weights[i];
    }
    return matrix;
  }

  /// The chance that a row of the greater class has a greater decision value than one of the other,
  /// a tie counting half. Each fold's model has a scale of its own, so rows are compared within
  /// folds, unless none has both classes.
  double auc() const {
    require(classes.size() == 2, {"AUC needs two classes, not ", classes.size()});
    auto [ordered, pairs] = ranked_pairs(folds);
    if (pairs == 0) std::tie(ordered, pairs) = ranked_pairs({});
    return ordered / pairs;
  }

  double mean_squared_error() const {
    double sum = 0;
    double total = 0;
    for (Index i = 0; i < size(); ++i) {
      sum += weights[i] * (truth[i] - predicted[i]) * (truth[i] - predicted[i]);
      total += weights[i];
    }
    return sum / total;
  }

  /// The share of the truth's variance that is explained. If there is none: 1 if exact, else 0.
  double r_squared() const {
    detail::Moments moments;
    for (Index i = 0; i < size(); ++i) moments.add(truth[i], weights[i]);
    const double error = mean_squared_error();
    if (moments.variance() > 0) return 1 - error / moments.variance();
    return error == 0 ? 1 : 0;
  }

 private:
  static std::vector<double> unit_weights(std::size_t rows, std::size_t predictions) {
    require(rows > 0, {"truth is empty"});
    require(rows == predictions,
            {"truth has ", rows, " rows but there are ", predictions, " predictions"});
    return std::vector<double>(rows, 1.0);
  }

  /// The weights of the rightly ordered pairs and of all pairs, within groups.
  std::pair<double, double> ranked_pairs(std::span<const int> groups) const {
    std::vector<std::pair<std::pair<int, double>, Index>> order(size());
    for (Index i = 0; i < size(); ++i)
      order[i] = {{groups.empty() ? 0 : groups[i], decision_values[i]}, i};
    std::ranges::sort(order);
    double ordered = 0;
    double pairs = 0;
    std::array<double, 2> below{};  // each class's weight so far in the group
    for (Index at = 0; at < size();) {
      const auto level = order[at].first;
      std::array<double, 2> tied{};
      for (; at < size() && order[at].first == level; ++at) {
        tied[truth[order[at].second] > 0 ? 1 : 0] += weights[order[at].second];
      }
      ordered += tied[1] * (below[0] + tied[0] / 2);
      below = {below[0] + tied[0], below[1] + tied[1]};
      if (at < size() && order[at].first.first == level.first) continue;
      pairs += below[0] * below[1];
      below = {};
    }
    return {ordered, pairs};
  }
};

ConfusionMatrix confusion_matrix(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return Predictions::of_labels(truth, predicted).confusion_matrix();
}

double accuracy(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return confusion_matrix(truth, predicted).accuracy();
}

double balanced_accuracy(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return confusion_matrix(truth, predicted).balanced_accuracy();
}

double f1(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return confusion_matrix(truth, predicted).f1();
}

/// The area under the ROC curve, from decision values or probabilities of the greater label.
double auc(const LabelRange auto& truth, const LabelRange auto& decision_values) {
  Predictions rows = Predictions::of_labels(truth, truth);
  rows.decision_values = Predictions::of_values(rows.truth, decision_values).predicted;
  return rows.auc();
}

double mean_squared_error(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return Predictions::of_values(truth, predicted).mean_squared_error();
}

double r_squared(const LabelRange auto& truth, const LabelRange auto& predicted) {
  return Predictions::of_values(truth, predicted).r_squared();
}

}  // namespace hinge
