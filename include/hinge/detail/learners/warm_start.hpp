#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/detail/learners/learner.hpp"

// Matches an earlier model's rows and machines with those of the new data.
namespace hinge::detail {

/// Whether a raw row, scaled as the earlier model did, is its support vector j. Either may have
/// been rounded to single precision. Features that have been added since do not count.
inline bool is_same_row(const Row& raw, const Expansion& earlier, Index j) {
  const Scaling& scaling = earlier.scaling();
  Scratch<double> values(scaling.room_for(raw));
  Scratch<int> columns(scaling.room_for(raw));
  bool same = true;
  for_each_column(scaling.apply(raw, values.data(), columns.data()), earlier.support().row(j),
                  [&](double a, double b, Index column) {
                    if (a == b || column >= earlier.layout().columns) return;
                    // The raw value was rounded, and the scaling's offset is a part of its size.
                    same = same && std::abs(a - b) <=
                                       2e-7 * (std::abs(b) + std::abs(scaling.of(column)(0)));
                  });
  return same;
}

/// Objects need no ==. Two are the same to a kernel if it puts no distance between them.
inline bool is_same_object(const KernelMatrix& matrix, Index i, const Row& earlier) {
  std::array<double, row_padding> between{};
  double self = 0;
  matrix.columns({&i, 1}, {})->fill({{}, {&earlier, 1}}, between.data());
  matrix.self_values({{}, {&earlier, 1}}, &self);
  const double selves = self + matrix.entry(i, i).value;
  return std::abs(selves - 2 * between[0]) <= 1e-9 * std::abs(selves);
}

/// A warm start only says where solving begins. Given new rows alone, it would look like further
/// training, and yet forget the old ones. Rows of kernel values cannot be recognised, so for a
/// precomputed kernel only their number is checked.
inline void check_warm_start(const Learner& learner, const KernelMatrix& matrix, Threads threads) {
  const Expansion* const earlier = learner.options.warm_start.expansion.get();
  if (earlier == nullptr) return;
  require(earlier->table().size() == 0 || !earlier->table()[0].passes,
          {"warm_start is a perceptron, which has no multipliers to start from"});
  const Samples& x = learner.features.x;
  const auto is_same = [&](Index j, Index i) {
    if (learner.kernel.type() == KernelType::Precomputed ||
        earlier->kernel().type() == KernelType::Precomputed)
      return true;
    if (x.holds_objects() != earlier->support().holds_objects()) return false;
    return x.holds_objects() ? is_same_object(matrix, i, earlier->support().row(j))
                             : is_same_row(x.row(i), *earlier, j);
  };
  const std::vector<Index>& support = earlier->support_rows();
  for (Index j = 0; j < std::ssize(support); ++j) {
    if (j % 64 == 0) threads.check_deadline();
    if (support[j] < x.rows() && is_same(j, support[j])) continue;
    fail({"warm_start was trained on other rows: its row ", support[j], " is not row ", support[j],
          " of x. x must hold all of that model's training rows first, and then any new ones"});
  }
}

/// For each task, the warm start's machine for the same classes, or null. Without one, it is empty.
inline std::vector<const Machine*> earlier_machines(const WarmStart& warm,
                                                    const TrainingTasks& tasks,
                                                    const Classes& classes) {
  if (!warm.expansion) return {};
  std::vector<const Machine*> earlier(tasks.size());
  // A class that is gone, or that the earlier model does not name, gets the number of classes.
  const auto renumbered = [&](int old) {
    if (old < 0) return old;
    if (old >= std::ssize(warm.classes)) return classes.count();
    return static_cast<int>(position_of(classes.names, warm.classes[old]));
  };
  // Both lists of machines ascend by (negative, positive).
  Index t = 0;
  const auto key = [&](Index task) {
    return std::pair(tasks.sides(task).negative, tasks.sides(task).positive);
  };
  for (const Machine& machine : warm.expansion->machines()) {
    const std::pair wanted(renumbered(machine.negative), renumbered(machine.positive));
    if (std::max(wanted.first, wanted.second) == classes.count()) continue;
    while (t < tasks.size() && key(t) < wanted) ++t;
    if (t < tasks.size() && key(t) == wanted) earlier[t] = &machine;
  }
  return earlier;
}

}  // namespace hinge::detail
