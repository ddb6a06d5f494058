#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/data/labels.hpp"
#include "hinge/models/model.hpp"

namespace hinge {
namespace detail {

/// The classes on a machine's two sides; the negative one is -1 for all the rest.
struct Sides {
  int positive;
  int negative;
};

/// The machines of a classifier, in order: (1, 0), (2, 0), ..., (2, 1), ... or (0, rest), (1,
/// rest), ...
inline std::vector<Sides> sides_of(int classes, Multiclass strategy) {
  std::vector<Sides> sides;
  for (int first = 0; first < classes; ++first) {
    if (strategy == Multiclass::OneVsAll && classes > 2) {
      sides.push_back({first, -1});
      continue;
    }
    for (int second = first + 1; second < classes; ++second) sides.push_back({second, first});
  }
  return sides;
}

/// The class with the largest value against the rest; or that with the most votes among the pairs,
/// a tie going to the one whose decision values sum highest.
inline int winner(Outputs values, int classes, Multiclass strategy) {
  if (classes == 2) return values[0] > 0 ? 1 : 0;
  int best = 0;
  if (strategy == Multiclass::OneVsAll) {
    for (int k = 1; k < classes; ++k) best = values[k] > values[best] ? k : best;
    return best;
  }
  Scratch<int, 256> votes(classes);
  Scratch<double, 256> totals(classes);
  int* const vote = votes.data();
  double* const total = totals.data();
  std::fill_n(vote, classes, 0);
  std::fill_n(total, classes, 0.0);
  Index machine = 0;
  for (int first = 0; first < classes; ++first) {
    int own_votes = vote[first];
    double own_total = total[first];
    for (int second = first + 1; second < classes; ++second) {
      const double value = values[machine++];
      const int lost = value > 0 ? 1 : 0;
      vote[second] += lost;
      total[second] += value;
      own_votes += 1 - lost;
      own_total -= value;
    }
    vote[first] = own_votes;
    total[first] = own_total;
    if (std::pair(own_votes, own_total) > std::pair(vote[best], total[best])) best = first;
  }
  return best;
}

}  // namespace detail

/// Predicts a class. `Labels` is the container that predictions come in: an Eigen vector or a
/// std::vector. Each machine's decision value is positive for the greater of its two labels.
template <LabelRange Labels, detail::ExpansionType E = detail::VectorExpansion>
class Classifier : public Model<E> {
 public:
  using Label = typename Labels::value_type;

  Classifier(std::shared_ptr<const E> expansion, const Recipe& recipe, std::vector<Label> classes)
      : Model<E>(std::move(expansion), recipe), classes_(std::move(classes)) {}

  /// The labels, ascending. A machine's `positive` and `negative` are positions in it.
  const std::vector<Label>& classes() const { return classes_; }

  Labels predict(const BatchFor<E> auto& x, int threads = 0) const {
    std::vector<int> winners(E::count(x));
    this->expansion()->evaluate(
        x, threads, [&](Index i, detail::Outputs values) { winners[i] = winner(values); });
    Labels labels(winners.size());
    for (Index i = 0; i < std::ssize(winners); ++i) labels[i] = classes_[winners[i]];
    return labels;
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
