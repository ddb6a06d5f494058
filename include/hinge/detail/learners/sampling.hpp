#pragma once

#include <vector>

#include "hinge/detail/learners/targets.hpp"

namespace hinge::detail {

/// The targets with only one in 2^halvings of each class's rows left, and never none. The rows are
/// drawn at random, and a larger sample holds each smaller one.
inline Targets sample_of(Targets targets, int halvings) {
  const bool classifies = targets.goal == Goal::Classification;
  std::vector<Index> order = all_indices(std::ssize(targets.weights));
  Random(1).shuffle(order);
  std::vector<Index> seen(classifies ? targets.classes.count() : 1);
  for (const Index i : order) {
    if (targets.weights[i] == 0) continue;
    Index& count = seen[classifies ? targets.classes.of_row[i] : 0];
    if (count++ % (Index{1} << halvings) != 0) targets.weights[i] = 0;
  }
  return targets;
}

}  // namespace hinge::detail
