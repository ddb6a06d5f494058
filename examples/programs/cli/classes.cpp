#include "classes.hpp"

#include <algorithm>
#include <set>

#include "hinge/core/numbers.hpp"
#include "text.hpp"

namespace hinge::cli {

std::vector<std::string> checked_classes(const TrainingData& data) {
  std::set<double> labels;
  for (Index row = 0; row < data.rows.y.size(); ++row) {
    if (data.weights.empty() || data.weights[row] > 0) labels.insert(data.rows.y[row]);
  }
  const Index count = std::ssize(labels);
  const Index rows = data.rows.y.size();
  const bool numeric = data.classes.empty();
  const Index most = numeric ? std::clamp<Index>(rows / 2, 20, max_classes) : max_classes;
  if (count > most) {
    refuse(
        "the label has {} different values in {} rows, too many for classes (the limit here is "
        "{}); {}",
        count, rows, most,
        numeric ? "for a quantity, use --learner svr" : "choose another with --label");
  }
  std::vector<std::string> classes;
  classes.reserve(labels.size());
  for (const double label : labels) {
    classes.push_back(numeric ? label_text(label) : data.classes[static_cast<Index>(label)]);
  }
  if (count == 1) {
    refuse(
        "{} has only one class{}, {}, and a classifier needs two; for novelty, use --learner "
        "one-class",
        data.file, data.weights.empty() ? "" : " with any weight", cited(classes[0]));
  }
  return classes;
}

ClassWeights class_weights_of(const std::vector<std::string>& words,
                              const std::vector<std::string>& classes, bool text_labels) {
  const Positions positions = positions_of(classes);
  std::vector<bool> named(classes.size());
  ClassWeights weights;
  for (const std::string& word : words) {
    weights.balance = weights.balance || word == "balanced";
    if (word == "balanced") continue;
    const std::size_t equals = word.rfind('=');
    const std::optional<double> weight = read_number(word.substr(equals + 1));
    if (equals == word.npos || !weight) {
      refuse("--class-weight takes balanced or LABEL=WEIGHT, not {}", cited(word));
    }
    const std::string label = word.substr(0, equals);
    const std::optional<double> number = text_labels ? std::nullopt : read_number(label);
    const std::optional<int> position = find_text(positions, number ? label_text(*number) : label);
    if (!position) {
      refuse(
          "--class-weight names {}, but the classes are {}; give it once for each class to weigh",
          cited(label), cited(classes));
    }
    if (named[*position]) refuse("--class-weight names {} twice", cited(label));
    named[*position] = true;
    weights.given.emplace_back(classes[*position], *weight);
  }
  return weights;
}

}  // namespace hinge::cli
