#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/data/statistics.hpp"
#include "hinge/learners/options.hpp"

namespace hinge {

/// The data for one machine.
struct TrainingTask {
  Index index = 0;              ///< The machine's position in the model.
  std::vector<Index> rows;      ///< The training rows that it learns from, ascending.
  std::vector<double> y;        ///< +1 or -1, or a regression target.
  std::vector<double> weights;  ///< Positive: each row's sample weight times its class's.
  double total_weight = 0;
  double spread = 0;  ///< The standard deviation of regression targets,
  double unit = 1;    ///< and the unit of C and epsilon.

  bool centred = false;  ///< Whether scaling has put the kernel's origin among the samples.

  Index size() const { return std::ssize(rows); }
};

/// The machines that a model needs, and the data for each.
class TrainingTasks {
 public:
  /// The arguments must outlive it.
  TrainingTasks(const detail::Targets& targets, const Options& options)
      : targets_(targets),
        options_(options),
        weighted_(!options.class_weights.empty() ||
                  std::ranges::any_of(targets.weights,
                                      [](double weight) { return weight != 0 && weight != 1; })) {
    if (targets.goal != Goal::Classification) {
      require(options.class_weights.empty(), {"class_weights apply to classification only"});
      detail::check_values("y", targets.values);
      return;
    }
    const int classes = targets.classes.count();
    if (classes < 2) {
      fail({"y has only one class, ", targets.classes.names.front(), "; classification needs two"});
    }
    sides_ = detail::sides_of(classes, options.multiclass);
    members_.resize(classes);
    totals_.resize(classes);
    for (Index i = 0; i < std::ssize(targets.weights); ++i) {
      if (targets.weights[i] == 0) continue;
      if (!share_rows()) members_[targets.classes.of_row[i]].push_back(i);
      totals_[targets.classes.of_row[i]] += targets.weights[i];
    }
    weigh_classes(options.class_weights);
  }

  Index size() const { return std::ssize(sides_); }
  const Options& options() const { return options_; }
  const detail::Sides& sides(Index t) const { return sides_[t]; }
  Index classes() const { return std::ssize(members_); }
  /// The rows of a class, if tasks do not share all rows.
  const std::vector<Index>& members(int label) const { return members_[label]; }
  /// Whether weights do more than leave rows out.
  bool weighted() const { return weighted_; }

  /// Whether each task has all the rows.
  bool share_rows() const { return size() == 1 || sides_[0].negative < 0; }

  Index rows_in(Index t) const {
    if (share_rows()) return std::ssize(targets_.weights);
    return std::ssize(members_[sides_[t].positive]) + std::ssize(members_[sides_[t].negative]);
  }

  /// The total weights of a classification task's positive and negative sides.
  std::pair<double, double> side_weights(Index t) const {
    const auto [positive, negative] = sides_[t];
    double rest = 0;
    for (int k = 0; negative < 0 && k < std::ssize(totals_); ++k) {
      rest += k != positive ? totals_[k] : 0;
    }
    return {totals_[positive], negative < 0 ? rest : totals_[negative]};
  }

  /// A classification task, for messages.
  std::string name(Index t) const {
    const auto [positive, negative] = sides_[t];
    const std::vector<std::string>& names = targets_.classes.names;
    return negative < 0 ? join({"class ", names[positive], " and the rest"})
                        : join({"classes ", names[negative], " and ", names[positive]});
  }

  TrainingTask operator[](Index t) const {
    TrainingTask task;
    task.index = t;
    if (share_rows()) {
      task.rows = detail::all_indices(rows_in(t));
      std::erase_if(task.rows, [&](Index i) { return targets_.weights[i] == 0; });
    } else {
      const std::vector<Index>& positive = members_[sides_[t].positive];
      const std::vector<Index>& negative = members_[sides_[t].negative];
      task.rows.resize(rows_in(t));
      std::ranges::merge(positive, negative, task.rows.begin());
    }
    task.weights = detail::gather(targets_.weights, task.rows);
    task.y.assign(task.size(), 1);
    detail::Moments moments;
    for (Index k = 0; k < task.size(); ++k) {
      if (targets_.goal == Goal::Classification) {
        const int label = targets_.classes.of_row[task.rows[k]];
        task.y[k] = label == sides_[t].positive ? 1 : -1;
        task.weights[k] *= class_weights_[label];
      } else if (targets_.goal == Goal::Regression) {
        moments.add(task.y[k] = targets_.values[task.rows[k]], task.weights[k]);
      }
      task.total_weight += task.weights[k];
    }
    if (targets_.goal == Goal::Regression) task.spread = moments.deviation();
    const bool scales = options_.scale_targets.value_or(options_.scaling != Scale::None);
    if (scales && task.spread > 0) task.unit = task.spread;
    return task;
  }

 private:
  void weigh_classes(const ClassWeights& weights) {
    const std::vector<std::string>& names = targets_.classes.names;
    class_weights_.assign(names.size(), 1);
    std::vector<char> named(names.size());
    for (const auto& [label, weight] : weights.given) {
      const Index k = detail::position_of(names, label);
      require(k < std::ssize(names),
              {"class_weights names ", label, ", which is not a class of y"});
      require(named[k]++ == 0, {"class_weights names ", label, " twice"});
      require_positive("the weight of class " + label, weight);
      if (!detail::is_usable(weight)) detail::refuse_value({"the weight of class ", label}, weight);
      class_weights_[k] = weight;
    }
    const auto present = std::ranges::count_if(totals_, [](double total) { return total > 0; });
    const double share =
        std::accumulate(totals_.begin(), totals_.end(), 0.0) / static_cast<double>(present);
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (weights.balance && totals_[k] > 0) class_weights_[k] *= share / totals_[k];
      totals_[k] *= class_weights_[k];
    }
  }

  const detail::Targets& targets_;
  const Options& options_;
  bool weighted_;
  std::vector<detail::Sides> sides_{{-1, -1}};
  std::vector<std::vector<Index>> members_;
  std::vector<double> totals_;
  std::vector<double> class_weights_;
};

}  // namespace hinge
