#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "hinge/detail/data/labels.hpp"
#include "hinge/models/model.hpp"
#include "hinge/models/probabilities.hpp"

namespace hinge {

/// Predicts a class. `Labels` is the container that predictions come in: an Eigen vector or a
/// std::vector. Each machine's decision value is positive for the greater of its two labels.
template <LabelRange Labels, ModelSignature S = Signature<>>
class Classifier : public Model<S> {
 public:
  using Label = typename Labels::value_type;

  Classifier(std::shared_ptr<const detail::Expansion> expansion, const Recipe& recipe,
             std::vector<Label> classes)
      : Model<S>(std::move(expansion), recipe), classes_(std::move(classes)) {
    const Index machines = this->machine_count();
    require(!classes_.empty() &&
                machines == detail::machines_needed(std::ssize(classes_), recipe.multiclass),
            {"a classifier of ", classes_.size(), " classes cannot have ", machines, " machines"});
  }

  /// The labels, ascending. A machine's `positive` and `negative` are positions in it.
  const std::vector<Label>& classes() const { return classes_; }

  Labels predict(const BatchFor<S> auto& x, int threads = 0) const {
    std::vector<Index> winners(detail::count_samples(x));
    const auto record = [&](Index i, DecisionValues values) { winners[i] = winner(values); };
    this->for_each_decision(x, record, threads);
    return detail::labels_at<Labels>(classes_, winners);
  }

  Label predict(const SampleFor<S> auto& x) const {
    return classes_[this->read_one(x, [&](DecisionValues values) { return winner(values); })];
  }

 private:
  int winner(DecisionValues values) const {
    return detail::winner(values, static_cast<int>(classes_.size()), this->recipe().multiclass);
  }

  std::vector<Label> classes_;
};

/// A classifier with a sigmoid for each machine, which gives the probability of each class.
template <LabelRange Labels, ModelSignature S = Signature<>>
class CalibratedClassifier : public Model<S> {
 public:
  using Label = typename Labels::value_type;

  CalibratedClassifier(Classifier<Labels, S> classifier, std::vector<PlattSigmoid> sigmoids,
                       DecisionRule rule = DecisionRule::MostProbable)
      : Model<S>(static_cast<const Model<S>&>(classifier)),
        classifier_(std::move(classifier)),
        sigmoids_(std::move(sigmoids)),
        rule_(rule) {
    require(std::ssize(sigmoids_) == this->machine_count(),
            {"there are ", sigmoids_.size(), " sigmoids for ", this->machine_count(), " machines"});
    for (const auto& [a, b] : sigmoids_) {
      require(detail::is_finite(a) && detail::is_finite(b),
              {"a sigmoid's a and b must be finite, not ", a, " and ", b});
    }
  }

  const Classifier<Labels, S>& classifier() const { return classifier_; }
  const std::vector<PlattSigmoid>& sigmoids() const { return sigmoids_; }
  DecisionRule rule() const { return rule_; }
  const std::vector<Label>& classes() const { return classifier_.classes(); }

  /// A row for each sample, and a column for each of classes().
  Eigen::MatrixXd probabilities(const BatchFor<S> auto& x, int threads = 0) const {
    Eigen::MatrixXd table(detail::count_samples(x), std::ssize(classes()));
    const auto record = [&](Index i, DecisionValues values) {
      table.row(i) = probabilities_of(values);
    };
    this->for_each_decision(x, record, threads);
    return table;
  }

  Eigen::VectorXd probabilities(const SampleFor<S> auto& x) const {
    return this->read_one(x, [&](DecisionValues values) { return probabilities_of(values); });
  }

  Labels predict(const BatchFor<S> auto& x, int threads = 0) const {
    if (rule_ == DecisionRule::Vote) return classifier_.predict(x, threads);
    std::vector<Index> winners(detail::count_samples(x));
    const auto record = [&](Index i, DecisionValues values) { winners[i] = winner(values); };
    this->for_each_decision(x, record, threads);
    return detail::labels_at<Labels>(classes(), winners);
  }

  Label predict(const SampleFor<S> auto& x) const {
    if (rule_ == DecisionRule::Vote) return classifier_.predict(x);
    return classes()[this->read_one(x, [&](DecisionValues values) { return winner(values); })];
  }

 private:
  Eigen::VectorXd probabilities_of(DecisionValues values) const {
    Eigen::VectorXd p(std::ssize(classes()));
    class_probabilities(values, sigmoids_, this->recipe().multiclass, {p.data(), classes().size()});
    return p;
  }

  Index winner(DecisionValues values) const {
    return most_probable(values, sigmoids_, this->recipe().multiclass, std::ssize(classes()));
  }

  Classifier<Labels, S> classifier_;
  std::vector<PlattSigmoid> sigmoids_;
  DecisionRule rule_;
};

}  // namespace hinge
