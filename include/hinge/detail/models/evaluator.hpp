#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"
#include "hinge/detail/models/coefficients.hpp"
#include "hinge/detail/models/machines.hpp"

namespace hinge::detail {

/// Receives each sample's decision values, from any thread and in any order.
using DecisionSink = FunctionRef<void(Index sample, DecisionValues)>;

template <class T>
concept Coefficients = std::same_as<T, CoefficientMatrix> || std::same_as<T, SparseCoefficients>;

/// The machines' coefficients, with the support vectors for inputs.
template <Coefficients Held>
Held coefficients_of(const MachineTable& machines, Indices support) {
  const ColumnMap positions({support.begin(), support.end()});
  return {std::ssize(support), [&](const auto& visit) {
            for (Index m = 0; m < machines.size(); ++m) {
              const auto [rows, coefficients] = machines.terms(m);
              for (std::size_t j = 0; j < rows.size(); ++j)
                visit(positions.slot(rows[j]), m, coefficients[j]);
            }
          }};
}

/// A row for each machine, whose product with a sample is the machine's sum: its w, or else its
/// coefficients, for a sample of precomputed kernel values.
inline Samples linear_forms(const MachineTable& machines) {
  SparseRows forms;
  Index width = 0;
  for (Index m = 0; m < machines.size(); ++m) {
    const auto [columns, values] =
        machines.weights(m).empty()
            ? machines.terms(m)
            : MachineTable::Terms{machines.weight_columns(m), machines.weights(m)};
    for (std::size_t k = 0; k < values.size(); ++k) {
      const Index column = columns[k];
      forms.add(column, values[k]);
      if (!is_zero(values[k])) width = std::max(width, column + 1);
    }
    forms.end_row();
  }
  return {std::move(forms), width};
}

/// Sums that are linear in the row: linear models, and those of a precomputed kernel.
class LinearForms {
 public:
  /// Above this size, the rounding of a plain sum might show beside the tolerance.
  static constexpr double huge = 1e9;

  /// Output m is the product of the row with row m of `forms`.
  explicit LinearForms(const Samples& forms)
      : map_(ColumnMap::of(forms)), coefficients_(map_.size(), [&](const auto& visit) {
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

  void add(std::span<const Row> rows, DecisionSums& sums) const {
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
      if (slot != ColumnMap::absent && value != 0) coefficients_.add(slot, value, out, stride);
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
  SparseCoefficients coefficients_;
  Samples only_form_;              ///< If there is one output,
  std::vector<double> by_column_;  ///< and the same as an array, if its columns are compact.
};

/// Turns samples into their machines' decision values. Prediction and cross-validation both use it.
class Evaluator {
 public:
  /// The support vectors are the training rows `support`, which are the matrix's rows `points`.
  /// With no points, the sums are linear in the row. `new_rows` says whether samples will come from
  /// outside the matrix. The machines, the matrix and the points must outlive it.
  Evaluator(const MachineTable& machines, const KernelMatrix& matrix, Indices support,
            Indices points, bool new_rows, Threads threads)
      : machines_(machines), matrix_(matrix), points_(points), biases_(machines.size()) {
    for (Index m = 0; m < machines.size(); ++m) biases_[m] = machines.bias(m);
    if (points.empty() || machines.keeps_weights()) {
      linear_.emplace(linear_forms(machines));
      return;
    }
    if (machines.size() > many_machines) {
      in_table_.emplace(machines, support);
    } else if (machines.size() > 1) {
      coefficients_.emplace(coefficients_of<CoefficientMatrix>(machines, support));
    } else {
      weights_ = Buffer<double>(round_up(std::ssize(points), row_padding), 0);
      std::ranges::copy(machines.terms(0).coefficients, weights_.data());
    }
    const Precision precision = single_suffices(new_rows) ? Precision::Single : Precision::Double;
    is_guarded_ = new_rows && precision == Precision::Single && !matrix.estimates().fades;
    columns_ = pack({precision, threads, new_rows});
  }

  /// How many samples to evaluate at once. A slow kernel gets few, so that threads share them well.
  Index batch_size() const {
    const Index most = linear_ || matrix_.estimates().vectorised ? max_streamed : 2 * max_lanes;
    if (machines_.size() <= many_machines) return most;
    constexpr Index room = Index{1} << 21U;  // for one thread's sums, or its kernel values
    return std::clamp(room / std::max(machines_.size(), std::ssize(points_)), Index{2}, most);
  }

  /// The batch's samples are numbered from `first`.
  void evaluate(const Batch& batch, Index first, DecisionSink sink) const {
    DecisionSums sums(batch.size(), machines_.size(), coefficients_.has_value());
    linear_ ? linear_->add(batch.rows, sums) : add_kernel_sums(columns_, batch, sums);
    for (Index r = 0; is_guarded_ && r < batch.size(); ++r) {
      if (matrix_.is_beyond_single(batch.rows[r])) redo_in_double(batch, r, sums);
    }
    const bool uses_self = machines_.uses_self();
    Scratch<double> selves(uses_self ? batch.size() : 0);
    if (uses_self) matrix_.self_values(batch, selves.data());
    for (Index r = 0; r < batch.size(); ++r) {
      double* const values = sums.of(r);
      bool finite = true;
      for (Index m = 0; m < std::ssize(biases_); ++m) {
        double& value = values[m * sums.lanes()];
        value += biases_[m] + (uses_self ? machines_.self_weight(m) * selves[r] : 0);
        finite &= magnitude_bits(value) < magnitude_bits(1e308);
      }
      // A row of the matrix that does not count may hold anything, and is not scored.
      if (!finite && batch.own.empty())
        fail({"the decision value of row ", first + r,
              " of x is not finite: its kernel values are too large, or undefined"});
      sink(first + r, sums.outputs(r));
    }
  }

 private:
  /// From about 250 classes on.
  static constexpr Index many_machines = 32768;

  using PackedSupport = std::vector<std::unique_ptr<Columns>>;

  /// Training has checked single precision on its own rows. Where the error grows with the sample,
  /// each new row has to be measured too, which pays only if kernel values are expensive.
  bool single_suffices(bool new_rows) const {
    constexpr double least_row_cost = 100;  // in cycles; below it, nothing is gained
    constexpr double largest_error = 1e-4;
    const Estimates& estimates = matrix_.estimates();

    return double(points_.size()) * estimates.single_cost > least_row_cost &&
           estimates.single_error < largest_error &&
           (!new_rows || estimates.fades || matrix_.is_expensive()) && machines_.allows_single();
  }

  PackedSupport pack(const Access& access) const {
    PackedSupport parts;
    parallel_chunks(std::ssize(points_), max_packed, 1, [&](Index first, Index count) {
      parts.push_back(matrix_.columns(points_.subspan(first, count), access));
    });
    return parts;
  }

  /// The one evaluation loop: a block of kernel values times the coefficients. With one machine,
  /// the columns multiply as they go, and the block is never stored.
  void add_kernel_sums(const PackedSupport& parts, const Batch& batch, DecisionSums& sums) const {
    const Index size = std::ssize(points_);
    Scratch<double> block(machines_.size() > 1 ? batch.size() * parts.front()->stride() : 0);
    const Index gathered =
        in_table_ ? round_up(batch.size(), TableCoefficients::together) * size : 0;
    Scratch<double> all(gathered);
    std::fill_n(all.data(), gathered, 0.0);
    for (Index first = 0; first < size; first += max_packed) {
      const Columns& part = *parts[first / max_packed];
      const Index count = std::min(max_packed, size - first);
      if (machines_.size() == 1) {
        part.multiply(batch, &weights_[first], sums.of(0));
        continue;
      }
      part.fill(batch, block.data());
      if (coefficients_)
        coefficients_->add(block.data(), part.stride(), batch.size(), first, count, sums);
      if (in_table_)
        in_table_->gather(block.data(), part.stride(), batch.size(), first, count, all.data());
    }
    if (in_table_) in_table_->add(all.data(), batch.size(), sums);
  }

  /// Few rows need this, so the support vectors are packed in double only when the first one does.
  void redo_in_double(const Batch& batch, Index r, DecisionSums& sums) const {
    {
      const std::lock_guard lock(packing_once_);
      if (double_columns_.empty()) double_columns_ = pack(once_in_double(1));
    }
    DecisionSums again(1, machines_.size());
    add_kernel_sums(double_columns_, {{}, batch.rows.subspan(r, 1), batch.width}, again);
    for (Index m = 0; m < machines_.size(); ++m) sums.of(r)[m * sums.lanes()] = again.of(0)[m];
  }

  const MachineTable& machines_;
  const KernelMatrix& matrix_;
  Indices points_;

  std::vector<double> biases_;
  std::optional<LinearForms> linear_;
  std::optional<CoefficientMatrix> coefficients_;  ///< For several machines,
  std::optional<TableCoefficients> in_table_;      ///< for very many,
  Buffer<double> weights_;                         ///< or for one.
  PackedSupport columns_;
  bool is_guarded_ = false;
  mutable std::mutex packing_once_;
  mutable PackedSupport double_columns_;
};

}  // namespace hinge::detail
