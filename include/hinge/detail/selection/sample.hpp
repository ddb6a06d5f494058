#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/learners/learner.hpp"
#include "hinge/detail/learners/sampling.hpp"
#include "hinge/detail/selection/folds.hpp"

namespace hinge::detail {

/// The learner with its features scaled once, by all rows. Fitted on each sample, the scaling would
/// change what a gamma means. Held-out rows thus have a part in it, but only a ranking rests on
/// that.
inline Learner scaled_once(Learner learner, Threads threads) {
  Options& options = learner.options;
  learner.features.x = learner.scaled(learner.targets.weights, threads).x;
  options.scale_targets = options.scale_targets.value_or(options.scaling != Scale::None);
  options.scaling = Scale::None;
  return learner;
}

/// The samples of some rows. A precomputed kernel has a column for each row, so it loses those too.
inline Samples rows_of(const Learner& learner, Indices rows) {
  const Samples& x = learner.features.x;
  const Index size = std::ssize(rows);
  if (size == x.rows()) return x;
  if (learner.kernel.type() != KernelType::Precomputed)
    return x.select(rows, learner.options.threads);
  return Samples::dense<double>(size, size, learner.options.threads, [&](Index i, double* out) {
    std::fill_n(out, size, 0.0);
    Index k = 0;
    x.row(rows[i]).walk([&](Index column, double value) {
      while (k < size && rows[k] < column) ++k;
      if (k < size && rows[k] == column) out[k] = value;
    });
  });
}

/// A smaller cross-validation: the first few folds, each trained on a share of its usual rows.
/// Predicting costs less than training, so a small sample is scored on more rows than its share.
class Sample : NonCopyable {
 public:
  /// The fewest rows to score on. Two points that disagree on one row in 25 then differ in accuracy
  /// with a standard error of 0.3%. Twice as many are used where the folds have them.
  static constexpr Index least_scored = 4096;

  Sample(const Learner& whole, const Folds& folds, double share)
      : Sample(whole, folds, folds_needed(whole.targets, folds), share) {}

  /// Enough to score on, with two classes among them; the caller's own folds may be uneven. Never
  /// all, which would look like a full cross-validation.
  static Index folds_needed(const Targets& targets, const Folds& folds) {
    Index count = 0;
    Index rows = 0;
    Moments labels;
    const auto is_enough = [&] {
      return rows >= least_scored && (targets.classes.of_row.empty() || labels.variance() > 0);
    };
    for (; count < folds.size() - 1 && !is_enough(); ++count) {
      for (const Index i : folds.rows(count)) {
        if (targets.weights[i] == 0) continue;
        ++rows;
        if (!targets.classes.of_row.empty()) labels.add(targets.classes.of_row[i], 1);
      }
    }
    return count;
  }

  const Learner& learner() const { return learner_; }
  const Folds& folds() const { return *folds_; }

 private:
  Sample(const Learner& whole, const Folds& folds, Index count, double share) : learner_(whole) {
    const Targets& targets = whole.targets;
    const auto all = static_cast<double>(folds.rows_used());
    // Each class of each fold is sampled by itself, so that every fold keeps the classes' shares.
    std::vector<int> strata = folds.of_row();
    for (Index i = 0; i < std::ssize(strata); ++i) {
      const int label = targets.classes.of_row.empty() ? 0 : targets.classes.of_row[i];
      strata[i] = int(label * (count + 1) + std::min<Index>(strata[i], count));
    }
    // A rare class gets a quarter of an equal share of the rows, unless weights are not allowed.
    const auto weights_at = [&](double kept) {
      const double equal = kept * all / (std::ranges::max(strata) + 1);
      const bool takes_weights = whole.formulation.recipe.method != Method::HardMargin;
      return sample_weights(targets.weights, strata, kept, takes_weights ? equal / 4 : 0);
    };
    const std::vector<double> training = weights_at(share);
    const auto held_out =
        double(std::ranges::count_if(folds.of_row(), [&](int fold) { return fold < count; }));
    std::vector<double> weights = weights_at(std::clamp(2 * least_scored / held_out, share, 1.0));

    std::vector<Index> rows = all_indices(std::ssize(weights));
    std::erase_if(
        rows, [&](Index i) { return (folds.of_row()[i] < count ? weights[i] : training[i]) == 0; });
    learner_.features.x = rows_of(whole, rows);
    learner_.options.sample_weights = {};
    Targets& chosen = learner_.targets;
    chosen.weights = gather(weights, rows);
    if (!targets.values.empty()) chosen.values = gather(targets.values, rows);
    if (!targets.classes.of_row.empty())
      chosen.classes.of_row = gather(targets.classes.of_row, rows);
    folds_.emplace(folds, count, rows, chosen, gather(training, rows));
  }

  Learner learner_;
  std::optional<Folds> folds_;
};

}  // namespace hinge::detail
