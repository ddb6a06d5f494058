#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/data/labels.hpp"
#include "hinge/models/model.hpp"
#include "hinge/models/multiclass.hpp"

namespace hinge {
/// Predicts a class. `Labels` is the container that predictions come in: an Eigen vector or a
/// std::vector. Each machine's decision value is positive for the greater of its two labels.
template <LabelRange Labels, detail::ExpansionType E = detail::VectorExpansion>
class Classifier : public Model<E> {
 public:
  using Label = typename Labels::value_type;

  Classifier(std::shared_ptr<const E> expansion, const Recipe& recipe, std::vector<Label> classes)
      : Model<E>(std::move(expansion), recipe), classes_(std::move(classes)) {
    const Index machines = std::ssize(this->machines());
    detail::require(
        !classes_.empty() &&
            machines == detail::machines_needed(std::ssize(classes_), recipe.multiclass),
        {"a classifier of ", classes_.size(), " classes cannot have ", machines, " machines"});
  }

  /// The labels, ascending. A machine's `positive` and `negative` are positions in it.
  const std::vector<Label>& classes() const { return classes_; }

  Labels predict(const BatchFor<E> auto& x, int threads = 0) const {
    std::vector<Index> winners(E::count(x));
    this->expansion()->evaluate(
        x, threads, [&](Index i, detail::Outputs values) { winners[i] = winner(values); });
    return detail::labels_at<Labels>(classes_, winners);
  }

  Label predict(const SampleFor<E> auto& x) const {
    return classes_[this->evaluate_one(x, [&](detail::Outputs values) { return winner(values); })];
  }

 private:
  int winner(detail::Outputs values) const {
    return detail::winner(values, static_cast<int>(classes_.size()), this->recipe().multiclass);
  }

  std::vector<Label> classes_;
};

}  // namespace hinge
