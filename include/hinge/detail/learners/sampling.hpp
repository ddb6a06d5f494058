#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "hinge/detail/learners/targets.hpp"

namespace hinge::detail {

/// The targets with each row left in at a chance of one in 2^halvings, and the first of each class
/// for certain. A larger sample holds each smaller one.
inline Targets sample_of(Targets targets, int halvings) {
  const bool classifies = targets.goal == Goal::Classification;
  std::vector<char> seen(classifies ? targets.classes.count() : 1);
  Random random(1);
  for (Index i = 0; i < std::ssize(targets.weights); ++i) {
    if (targets.weights[i] == 0) continue;
    const bool is_first = std::exchange(seen[classifies ? targets.classes.of_row[i] : 0], 1) == 0;
    if (std::countl_zero(random.next()) < halvings && !is_first) targets.weights[i] = 0;
  }
  return targets;
}

}  // namespace hinge::detail
