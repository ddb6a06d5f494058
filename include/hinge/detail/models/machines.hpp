#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include "hinge/detail/compute/linear_matrix.hpp"
#include "hinge/detail/models/machine_table.hpp"
#include "hinge/models/recipe.hpp"

// What a model's machines have in common: their support vectors, and the classes that they decide.
namespace hinge::detail {

/// Whether a w for each machine takes about as little memory as the data. With thousands of pairs
/// of classes over a wide vocabulary, it does not.
inline bool weights_are_compact(Index machines, const Samples& x, const ColumnMap& columns) {
  return machines * columns.size() <= 8 * x.stored_values() + (1 << 20);
}

/// The training rows that any machine uses, ascending.
inline std::vector<Index> support_rows(const MachineTable& machines) {
  Index end = 0;
  for (Index m = 0; m < machines.size(); ++m) {
    if (const auto own = machines.terms(m).rows; !own.empty())
      end = std::max<Index>(end, own.back() + 1);
  }
  std::vector<Index> rows;
  // A mark for every row could be out of proportion to the model.
  if (end > 64 * machines.count_terms()) {
    for (Index m = 0; m < machines.size(); ++m) rows.append_range(machines.terms(m).rows);
    return sorted_distinct(std::move(rows));
  }
  std::vector<char> used(end);
  for (Index m = 0; m < machines.size(); ++m) {
    for (const int row : machines.terms(m).rows) used[row] = 1;
  }
  rows.reserve(std::ranges::count(used, 1));
  for (Index row = 0; row < std::ssize(used); ++row) {
    if (used[row] != 0) rows.push_back(row);
  }
  return rows;
}

/// Calls visit(position in `support`, coefficient) for each of a machine's support vectors.
template <std::invocable<Index, double> Visit>
void for_each_support(const Machine& machine, Indices support, const Visit& visit) {
  auto at = support.begin();
  for (std::size_t j = 0; j < machine.rows.size(); ++j, ++at) {
    if (*at != machine.rows[j]) at = std::lower_bound(at, support.end(), machine.rows[j]);
    visit(at - support.begin(), machine.coefficients[j]);
  }
}

/// A linear machine's w, by slot, summed from the support vectors, which are the training `rows`.
inline std::vector<double> sum_weights(const Machine& machine, const Samples& support, Indices rows,
                                       const ColumnMap& map) {
  std::vector<double> w(map.size());
  for_each_support(machine, rows, [&](Index j, double coefficient) {
    support.row(j).for_each(
        [&](Index column, double value) { w[map.slot(column)] += coefficient * value; });
  });
  return w;
}

/// Gives the machine w / divisor, and moves its bias to the caller's origin.
inline void keep_weights(Machine& machine, const LinearMatrix& matrix, const std::vector<double>& w,
                         double divisor = 1) {
  matrix.for_each_weight(w, [&](int column, double weight, double origin) {
    machine.weight_columns.push_back(column);
    machine.weights.push_back(weight / divisor);
    machine.bias -= weight / divisor * origin;
  });
  // A w of zero is kept too: the support vectors might not quite cancel.
  if (machine.weights.empty()) machine.weight_columns = {0}, machine.weights = {0};
}

inline Index machines_needed(Index classes, Multiclass strategy) {
  return strategy == Multiclass::OneVsAll && classes > 2 ? classes : classes * (classes - 1) / 2;
}

/// A classifier's machines in order: (1, 0), (2, 0), ..., (2, 1), ...; or each against the rest.
inline std::vector<Sides> sides_of(int classes, Multiclass strategy) {
  std::vector<Sides> sides;
  sides.reserve(machines_needed(classes, strategy));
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
inline int winner(DecisionValues values, int classes, Multiclass strategy) {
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
