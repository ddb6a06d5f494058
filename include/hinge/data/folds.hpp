#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/core/random.hpp"

namespace hinge::detail {

/// A fold from 0 to `folds` - 1 for each row, or -1 for a row of weight 0, which affects no other.
/// The shuffled rows are dealt out class after class, so the folds' sizes differ by at most one,
/// overall and within each class. With no classes, all rows count as one.
inline std::vector<int> assign_folds(std::span<const double> weights, std::span<const int> classes,
                                     int folds, std::uint64_t seed) {
  require(folds >= 2, {"folds must be at least 2, not ", folds});
  std::vector<Index> order = all_indices(std::ssize(weights));
  std::erase_if(order, [&](Index i) { return weights[i] == 0; });
  Random(seed).shuffle(order);

  const auto class_of = [&](Index i) { return classes.empty() ? 0 : classes[i]; };
  std::vector<Index> turn;  // of each class's next row
  for (const Index i : order) {
    if (class_of(i) + 1 >= std::ssize(turn)) turn.resize(class_of(i) + 2);
    ++turn[class_of(i) + 1];
  }
  std::partial_sum(turn.begin(), turn.end(), turn.begin());

  std::vector<int> fold_of(weights.size(), -1);
  for (const Index i : order) fold_of[i] = static_cast<int>(turn[class_of(i)]++ % folds);
  return fold_of;
}

}  // namespace hinge::detail
