#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hinge/core/scratch.hpp"
#include "hinge/models/machine.hpp"

// How machines of two sides make up a classifier of many classes.
namespace hinge::detail {

/// The classes on a machine's two sides; the negative one is -1 for all the rest.
struct Sides {
  int positive;
  int negative;
};

inline Index machines_needed(Index classes, Multiclass strategy) {
  return strategy == Multiclass::OneVsAll && classes > 2 ? classes : classes * (classes - 1) / 2;
}

/// A classifier's machines in order: (1, 0), (2, 0), ..., (2, 1), ...; or each against the rest.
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
  Scratch<int> votes(classes);
  Scratch<double> totals(classes);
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

}  // namespace hinge::detail
