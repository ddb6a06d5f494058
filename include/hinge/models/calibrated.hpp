#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hinge/models/probabilities.hpp"

namespace hinge {

/// A classifier with a sigmoid for each machine. It gives the probability of each class and
/// predicts the most probable, which near a boundary may differ from the machines' vote.
template <LabelRange Labels, detail::ExpansionType E = detail::VectorExpansion>
class CalibratedClassifier : public Model<E> {
 public:
  using Label = typename Labels::value_type;

  CalibratedClassifier(Classifier<Labels, E> classifier, std::vector<PlattSigmoid> sigmoids)
      : Model<E>(classifier.expansion(), classifier.recipe()),
        classifier_(std::move(classifier)),
        sigmoids_(std::move(sigmoids)) {
    detail::require(
        sigmoids_.size() == this->machines().size(),
        {"there are ", sigmoids_.size(), " sigmoids for ", this->machines().size(), " machines"});
    for (const auto& [a, b] : sigmoids_) {
      detail::require(detail::is_finite(a) && detail::is_finite(b),
                      {"a sigmoid's a and b must be finite, not ", a, " and ", b});
    }
  }

  const Classifier<Labels, E>& classifier() const { return classifier_; }
  const std::vector<PlattSigmoid>& sigmoids() const { return sigmoids_; }
  const std::vector<Label>& classes() const { return classifier_.classes(); }

  /// A row for each sample, and a column for each of classes().
  Eigen::MatrixXd probabilities(const BatchFor<E> auto& x, int threads = 0) const {
    Eigen::MatrixXd table(E::count(x), class_count());
    this->expansion()->evaluate(x, threads, [&](Index i, detail::Outputs values) {
      detail::Scratch<double, 256> p(class_count());
      most_probable(values, p.data());
      for (Index k = 0; k < class_count(); ++k) table(i, k) = p[k];
    });
    return table;
  }

  Eigen::VectorXd probabilities(const SampleFor<E> auto& x) const {
    Eigen::VectorXd p(class_count());
    this->evaluate_one(x, [&](detail::Outputs values) { return most_probable(values, p.data()); });
    return p;
  }

  Labels predict(const BatchFor<E> auto& x, int threads = 0) const {
    std::vector<Index> winners(E::count(x));
    this->expansion()->evaluate(
        x, threads, [&](Index i, detail::Outputs values) { winners[i] = most_probable(values); });
    return detail::labels_at<Labels>(classes(), winners);
  }

  Label predict(const SampleFor<E> auto& x) const {
    return classes()[this->evaluate_one(
        x, [&](detail::Outputs values) { return most_probable(values); })];
  }

 private:
  Index class_count() const { return std::ssize(classes()); }

  /// Leaves the probabilities in p.
  Index most_probable(detail::Outputs values, double* p) const {
    detail::class_probabilities(values, sigmoids_, this->recipe().multiclass,
                                {p, classes().size()});
    return std::max_element(p, p + class_count()) - p;
  }

  Index most_probable(detail::Outputs values) const {
    detail::Scratch<double, 256> p(class_count());
    return most_probable(values, p.data());
  }

  Classifier<Labels, E> classifier_;
  std::vector<PlattSigmoid> sigmoids_;
};

}  // namespace hinge
