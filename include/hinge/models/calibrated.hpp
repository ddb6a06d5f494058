#pragma once

#include <span>
#include <utility>
#include <vector>

#include "hinge/core/scratch.hpp"
#include "hinge/models/probabilities.hpp"

namespace hinge {

/// A classifier with a sigmoid for each machine. It gives the probability of each class, and
/// predicts by its rule.
template <LabelRange Labels, detail::ExpansionType E = detail::VectorExpansion>
class CalibratedClassifier : public Model<E> {
 public:
  using Label = typename Labels::value_type;

  CalibratedClassifier(Classifier<Labels, E> classifier, std::vector<PlattSigmoid> sigmoids,
                       DecisionRule rule = DecisionRule::MostProbable)
      : Model<E>(classifier.expansion(), classifier.recipe()),
        classifier_(std::move(classifier)),
        sigmoids_(std::move(sigmoids)),
        rule_(rule) {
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
  DecisionRule rule() const { return rule_; }
  const std::vector<Label>& classes() const { return classifier_.classes(); }

  /// A row for each sample, and a column for each of classes().
  Eigen::MatrixXd probabilities(const BatchFor<E> auto& x, int threads = 0) const {
    Eigen::MatrixXd table(E::count(x), class_count());
    this->expansion()->evaluate(x, threads, [&](Index i, detail::Outputs values) {
      detail::Scratch<double> p(class_count());
      fill_probabilities(values, p.data());
      for (Index k = 0; k < class_count(); ++k) table(i, k) = p[k];
    });
    return table;
  }

  Eigen::VectorXd probabilities(const SampleFor<E> auto& x) const {
    Eigen::VectorXd p(class_count());
    this->expansion()->evaluate_one(
        x, [&](Index, detail::Outputs values) { fill_probabilities(values, p.data()); });
    return p;
  }

  Labels predict(const BatchFor<E> auto& x, int threads = 0) const {
    if (rule_ == DecisionRule::Vote) return classifier_.predict(x, threads);
    std::vector<Index> winners(E::count(x));
    this->expansion()->evaluate(
        x, threads, [&](Index i, detail::Outputs values) { winners[i] = most_probable(values); });
    return detail::labels_at<Labels>(classes(), winners);
  }

  Label predict(const SampleFor<E> auto& x) const {
    if (rule_ == DecisionRule::Vote) return classifier_.predict(x);
    return classes()[this->evaluate_one(
        x, [&](detail::Outputs values) { return most_probable(values); })];
  }

 private:
  Index class_count() const { return std::ssize(classes()); }

  void fill_probabilities(detail::Outputs values, double* p) const {
    detail::class_probabilities(values, sigmoids_, this->recipe().multiclass,
                                {p, classes().size()});
  }

  Index most_probable(detail::Outputs values) const {
    return detail::most_probable(values, sigmoids_, this->recipe().multiclass, class_count());
  }

  Classifier<Labels, E> classifier_;
  std::vector<PlattSigmoid> sigmoids_;
  DecisionRule rule_;
};

}  // namespace hinge
