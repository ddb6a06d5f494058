#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/evaluator.hpp"
#include "hinge/compute/exact_dot.hpp"
#include "hinge/data/column_map.hpp"

namespace hinge::detail {

/// Outputs that are linear in the row: linear models, and those of a precomputed kernel.
class LinearEvaluator final : public Evaluator {
 public:
  /// Above this size, the rounding of a plain sum might show beside the tolerance.
  static constexpr double huge = 1e9;

  /// Output m is the product of the row with row m of `forms`.
  explicit LinearEvaluator(const Samples& forms)
      : map_(ColumnMap::of(forms)), mixture_(map_.size(), forms.rows(), [&](const auto& visit) {
          for (Index m = 0; m < forms.rows(); ++m) {
            const Row form = forms.row(m);
            for (Index k = 0; k < form.size; ++k) visit(map_.slot(form.columns[k]), m, form[k]);
          }
        }) {
    if (forms.rows() != 1) return;
    only_form_ = forms;
    if (!map_.is_compact()) return;
    by_column_.resize(forms.cols());
    const Row form = forms.row(0);
    for (Index k = 0; k < form.size; ++k) by_column_[form.columns[k]] = form[k];
  }

  void add(std::span<const Row> rows, Sums& sums) const override {
    for (Index r = 0; r < std::ssize(rows); ++r) {
      double* const out = sums.of(r);
      by_column_.empty() ? add_by_slot(rows[r], out, sums.lanes()) : add_by_column(rows[r], out);
      // The bias may cancel most of a huge sum, as in novelty detection far from the origin.
      if (only_form_.rows() == 1 && std::abs(*out) > huge) {
        *out = exact_dot(rows[r], only_form_.row(0));
      }
    }
  }

 private:
  void add_by_slot(const Row& row, double* out, Index stride) const {
    row.for_each([&](Index column, double value) {
      const int slot = map_.slot(column);
      if (slot != ColumnMap::absent && value != 0) mixture_.add(slot, value, out, stride);
    });
  }

  void add_by_column(const Row& row, double* out) const {
    double sum = 0;
    row.for_each([&](Index column, double value) {
      if (column < std::ssize(by_column_)) sum += by_column_[column] * value;
    });
    *out += sum;
  }

  ColumnMap map_;
  Mixture mixture_;
  Samples only_form_;              ///< If there is one output,
  std::vector<double> by_column_;  ///< and the same as an array, if its columns are compact.
};

}  // namespace hinge::detail
