#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hinge/io/libsvm_model.hpp"
#include "probabilities.hpp"

namespace svm {

using hinge::append_rounded;

/// Turns a sample's decision values into a prediction by LIBSVM's rules. The model must outlive it.
class Predictor {
 public:
  Predictor(const hinge::LibsvmModel& file, bool probabilities)
      : file_(file),
        pairs_(hinge::libsvm_pairs(file.order)),
        probabilities_(probabilities && !file.regresses()) {}

  /// The first line of the output, which names the columns if there are several.
  std::string heading() const {
    if (!probabilities_) return "";
    if (!file_.classifies()) return "label normal outlier\n";
    std::string text = "labels";
    for (const int k : file_.order) text += ' ' + std::to_string(file_.labels[k]);
    return text + '\n';
  }

  /// Returns the prediction, and appends its line of output.
  double predict(hinge::DecisionValues values, std::string& line) const {
    const std::vector<double> chances = probabilities_ ? chances_of(values) : std::vector<double>();
    const double prediction =
        probabilities_ && file_.classifies() ? label_of_greatest(chances) : decide(values);
    append_rounded(line, prediction, 17);
    for (const double chance : chances) append_rounded(line += ' ', chance, 6);
    line += '\n';
    return prediction;
  }

 private:
  double decide(hinge::DecisionValues values) const {
    if (file_.regresses()) return values[0];
    if (!file_.classifies()) return values[0] > 0 ? 1 : -1;
    std::vector<int> tally(file_.order.size());
    for (const auto& [first, second, machine, sign] : pairs_) {
      ++tally[sign * values[machine] > 0 ? first : second];
    }
    return label_of_greatest(tally);
  }

  /// In the order of the heading.
  std::vector<double> chances_of(hinge::DecisionValues values) const {
    if (!file_.classifies()) {
      const double normal = chance_of_normal(file_.density_marks, values[0]);
      return {normal, 1 - normal};
    }
    std::vector<double> by_class(file_.order.size());
    hinge::class_probabilities(values, file_.sigmoids, hinge::Multiclass::OneVsOne, by_class);
    std::vector<double> chances(by_class.size());
    for (std::size_t k = 0; k < chances.size(); ++k) chances[k] = by_class[file_.order[k]];
    return chances;
  }

  /// A tie goes to the class that the file lists first.
  int label_of_greatest(const auto& scores) const {
    return file_.labels[file_.order[std::ranges::max_element(scores) - scores.begin()]];
  }

  const hinge::LibsvmModel& file_;
  std::vector<hinge::LibsvmPair> pairs_;
  bool probabilities_;
};

}  // namespace svm
