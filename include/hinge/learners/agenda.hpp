#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hinge/learners/tasks.hpp"
#include "hinge/solver/descent.hpp"

namespace hinge::detail {

/// The order in which tasks are taken: the largest first, and last the small pairs of classes of a
/// dear kernel, tile by tile. A tile has the pairs between two sets of classes. One kernel matrix
/// over all its rows costs less than one for each pair, which would repeat each class's own part.
class Agenda {
 public:
  Agenda(const Gram& gram, const Tasks& tasks) : tasks_(tasks) {
    const Index classes = tasks.classes();
    if (gram.is_dear() && gram.cost(Precision::Single) > mirror_cost && !tasks.share_rows()) {
      // Eight sets or more make enough tiles to share among threads.
      set_size_ = std::min(classes / 8, Descent::one_block * classes / gram.size());
    }
    std::vector<std::pair<double, Index>> keys;
    for (Index t = 0; t < tasks.size(); ++t) {
      keys.emplace_back(tile_of(t) < 0 ? -work_of(t) : static_cast<double>(tile_of(t)), t);
    }
    std::sort(keys.begin(), keys.end());
    for (const auto& key : keys) order_.push_back(key.second);
  }

  const Tasks& tasks() const { return tasks_; }
  Indices order() const { return order_; }

  /// Roughly, how long tasks take.
  double work_of(Index t) const {
    const auto rows = static_cast<double>(tasks_.rows_in(t));
    return rows * rows;
  }
  double work_of(Indices some) const {
    double total = 0;
    for (const Index t : some) total += work_of(t);
    return total;
  }

  /// The first of some ordered tasks, with those that follow in its tile.
  Indices first_run(Indices some) const {
    const Index tile = tile_of(some[0]);
    std::size_t size = 1;
    while (tile >= 0 && size < some.size() && tile_of(some[size]) == tile) ++size;
    return some.first(size);
  }

  /// The rows of a run, if it pays to compute their kernel matrix at once; else none.
  std::vector<Index> shared_rows(Indices run) const {
    if (run.size() == 1) return {};
    std::vector<int> classes;
    for (const Index t : run) {
      classes.push_back(tasks_.sides(t).positive);
      classes.push_back(tasks_.sides(t).negative);
    }
    std::vector<Index> rows;
    for (const int label : sorted_distinct(std::move(classes))) {
      rows.insert(rows.end(), tasks_.members(label).begin(), tasks_.members(label).end());
    }
    const auto size = static_cast<double>(rows.size());
    if (size > max_packed || 0.75 * size * size > work_of(run)) rows.clear();
    return rows;
  }

 private:
  /// -1 for a task in none. A pair that fits one block needs all of its kernel matrix.
  Index tile_of(Index t) const {
    if (set_size_ < 2 || tasks_.rows_in(t) > Descent::one_block) return -1;
    const auto [positive, negative] = tasks_.sides(t);
    return negative / set_size_ * tasks_.classes() + positive / set_size_;
  }

  const Tasks& tasks_;
  Index set_size_ = 1;
  std::vector<Index> order_;
};

}  // namespace hinge::detail
