#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hinge/io/libsvm_model.hpp"

namespace svm {

/// Turns a sample's decision values into a prediction by LIBSVM's rules. The model must outlive it.
class Predictor {
 public:
  explicit Predictor(const hinge::LibsvmModel& file)
      : file_(file), pairs_(hinge::detail::libsvm_pairs(file.order)) {}

  double predict(hinge::detail::Outputs values) const {
    if (file_.regresses()) return values[0];
    if (!file_.classifies()) return values[0] > 0 ? 1 : -1;
    // A tie goes to the class that the file lists first.
    hinge::detail::Scratch<int, 256> votes(std::ssize(file_.order));
    const std::span tally(votes.data(), file_.order.size());
    std::fill(tally.begin(), tally.end(), 0);
    for (const auto& [first, second, machine, sign] : pairs_) {
      ++tally[sign * values[machine] > 0 ? first : second];
    }
    return label_at(std::max_element(tally.begin(), tally.end()) - tally.begin());
  }

 private:
  int label_at(hinge::Index position) const { return file_.labels[file_.order[position]]; }

  const hinge::LibsvmModel& file_;
  std::vector<hinge::detail::LibsvmPair> pairs_;
};

}  // namespace svm
