#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/models/erased_kernel.hpp"
#include "hinge/detail/models/evaluator.hpp"

namespace hinge::detail {

/// All that a model computes with: its machines, their kernel and support vectors, and the scaling
/// that leads to them. The typed models are views of it.
class Expansion {
 public:
  /// `support` owns the scaled rows support_rows(machines). A precomputed kernel has none.
  template <Deferred = void>
  Expansion(MachineTable machines, ErasedKernel kernel, Samples support, const Layout& layout,
            Scaling scaling, int threads = 0);

  const MachineTable& table() const { return machines_; }

  /// The table is unpacked when this is first called.
  const std::vector<Machine>& machines() const {
    std::call_once(unpacking_, [&] {
      std::vector<Machine> all(machines_.size());
      for (Index m = 0; m < machines_.size(); ++m) all[m] = machines_[m];
      unpacked_ = std::move(all);
    });
    return unpacked_;
  }

  const std::vector<Index>& support_rows() const { return support_rows_; }
  const ErasedKernel& kernel() const { return kernel_; }
  const Samples& support() const { return support_; }
  const Layout& layout() const { return layout_; }
  const Scaling& scaling() const { return scaling_; }
  const KernelMatrix* matrix() const { return matrix_.get(); }
  bool refuses_negatives() const { return kernel_.traits.non_negative && !scaling_.clamps(); }

  /// The w of each of some linear machines, as a row.
  Samples weights(std::span<const Machine> machines) const {
    require(kernel_.type() == KernelType::Linear, {"only a linear model has weights"});
    const ColumnMap map = machines_.keeps_weights() ? ColumnMap() : ColumnMap::of(support_);
    SparseRows rows;
    for (const Machine& machine : machines) {
      const bool kept = !machine.weights.empty();
      const std::vector<double> w =
          kept ? machine.weights : sum_weights(machine, support_, support_rows_, map);
      for (std::size_t k = 0; k < w.size(); ++k)
        rows.add(kept ? machine.weight_columns[k] : map.columns()[k], w[k]);
      rows.end_row();
    }
    return {std::move(rows), std::max(layout_.columns, support_.cols())};
  }

  /// Checks and scales raw samples, and gives the sink their decision values.
  template <Deferred = void>
  void evaluate(const Samples& x, int threads, DecisionSink sink) const;

 private:
  MachineTable machines_;
  mutable std::once_flag unpacking_;
  mutable std::vector<Machine> unpacked_;
  std::vector<Index> support_rows_;
  ErasedKernel kernel_;
  Samples support_;
  Layout layout_;
  Scaling scaling_;
  std::vector<Index> points_;
  std::unique_ptr<KernelMatrix> matrix_;
  std::optional<Evaluator> evaluator_;
};

template <Deferred>
Expansion::Expansion(MachineTable machines, ErasedKernel kernel, Samples support,
                     const Layout& layout, Scaling scaling, int threads)
    : machines_(std::move(machines)),
      support_rows_(detail::support_rows(machines_)),
      kernel_(std::move(kernel)),
      support_(std::move(support)),
      layout_(layout),
      scaling_(std::move(scaling)) {
  Arena::of_this_thread();  // so that not even the first prediction allocates
  // With w at hand the support vectors are not needed, and the matrix only gives K(x, x).
  matrix_ = kernel_.matrix(machines_.keeps_weights() ? Samples() : support_, threads);
  points_ = all_indices(matrix_->size());
  evaluator_.emplace(machines_, *matrix_, support_rows_, points_, true, threads);
}

template <Deferred>
void Expansion::evaluate(const Samples& x, int threads, DecisionSink sink) const {
  if (kernel_.type() == KernelType::Precomputed && x.cols() != layout_.columns) {
    fail({"x has ", x.cols(), " columns but needs a kernel value for each of the ", layout_.columns,
          " training rows"});
  }
  if (!support_.holds_objects()) check_width(x, layout_);
  parallel_chunks(x.rows(), evaluator_->batch_size(), threads, [&](Index first, Index count) {
    Scratch<Row> rows(count);
    Index room = 0;
    for (Index r = 0; r < count; ++r) {
      rows[r] = x.row(first + r);
      check_values(rows[r], first + r, x.cols(), refuses_negatives());
      room += scaling_.is_identity() ? 0 : scaling_.room_for(rows[r]);
    }
    Scratch<double> values(room);
    Scratch<int> columns(room);
    for (Index r = 0, at = 0; r < count && !scaling_.is_identity(); at += rows[r++].size) {
      rows[r] = scaling_.apply(rows[r], values.data() + at, columns.data() + at);
    }
    evaluator_->evaluate(
        {{}, {rows.data(), rows.data() + count}, std::max(x.cols(), layout_.columns)}, first, sink);
  });
}

}  // namespace hinge::detail
