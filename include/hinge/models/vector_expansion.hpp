#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/core/scratch.hpp"
#include "hinge/data/eigen.hpp"
#include "hinge/data/layout.hpp"
#include "hinge/models/choose_evaluator.hpp"
#include "hinge/models/expansion.hpp"

namespace hinge::detail {

/// Machines of a built-in kernel, with the scaling that leads to them.
class VectorExpansion : public Expansion {
 public:
  template <class X>
  static constexpr bool is_sample = FeatureVector<X>;
  template <class X>
  static constexpr bool is_batch = FeatureMatrix<X> && !FeatureVector<X>;

  /// `support` owns the scaled rows support_rows(machines); a precomputed kernel has none.
  VectorExpansion(std::vector<Machine> machines, const BuiltinKernel& kernel, Samples support,
                  const Layout& layout, Scaling scaling, int threads = 0)
      : Expansion(std::move(machines)),
        kernel_(kernel),
        support_(std::move(support)),
        layout_(layout),
        scaling_(std::move(scaling)),
        evaluator_(choose_evaluator(this->machines(), kernel_, support_, support_rows(), threads)) {
  }

  const BuiltinKernel& kernel() const { return kernel_; }
  const Samples& support() const { return support_; }
  const Layout& layout() const { return layout_; }
  const Scaling& scaling() const { return scaling_; }

  /// A linear machine's w, as one row.
  Samples weights(const Machine& machine) const {
    require(kernel_.type == KernelType::Linear, {"only a linear model has weights"});
    SparseRows w;
    if (machine.weights.empty()) {
      const ColumnMap map = ColumnMap::of(support_);
      std::vector<double> sums(map.size());
      for_each_support(machine, support_rows(), [&](Index j, double coefficient) {
        support_.row(j).for_each(
            [&](Index column, double value) { sums[map.slot(column)] += coefficient * value; });
      });
      for (Index slot = 0; slot < map.size(); ++slot) w.add(map.columns()[slot], sums[slot]);
    } else {
      w.columns = machine.weight_columns;
      w.values = machine.weights;
    }
    w.end_row();
    return {std::move(w), std::max(layout_.columns, support_.cols())};
  }

  /// A linear model's w, a row for each machine.
  Samples weights() const {
    SparseRows all;
    for (const Machine& machine : machines()) {
      weights(machine).row(0).for_each([&](Index column, double value) { all.add(column, value); });
      all.end_row();
    }
    return {std::move(all), std::max(layout_.columns, support_.cols())};
  }

  static Index count(const FeatureMatrix auto& x) { return x.rows(); }

  void evaluate(const FeatureMatrix auto& x, int threads, Sink sink) const {
    evaluate(as_samples(x), threads, sink);
  }

  void evaluate_one(const FeatureVector auto& x, Sink sink) const {
    with_one_sample(x, [&](const Samples& sample) { evaluate(sample, 1, sink); });
  }

  template <Deferred = void>
  void evaluate(const Samples& x, int threads, Sink sink) const;

 private:
  void evaluate_batch(const Samples& x, Index first, Index count, Sink sink) const {
    Scratch<Row> rows(count);
    Index room = 0;
    for (Index r = 0; r < count; ++r) {
      rows[r] = x.row(first + r);
      check_values(rows[r], first + r, x.cols());
      room += scaling_.is_identity() ? 0 : scaling_.room_for(rows[r]);
    }
    Scratch<double> values(room);
    Scratch<int> columns(room);
    for (Index r = 0, at = 0; r < count && !scaling_.is_identity(); at += rows[r++].size) {
      rows[r] = scaling_.apply(rows[r], values.data() + at, columns.data() + at);
    }
    Sums sums(count, std::ssize(machines()));
    evaluator_->add({rows.data(), rows.data() + count}, sums);
    deliver(
        sums, first, count, [&](Index r) { return kernel_.self(rows[r].squared_norm()); }, sink);
  }

  BuiltinKernel kernel_;
  Samples support_;
  Layout layout_;
  Scaling scaling_;
  std::unique_ptr<const Evaluator> evaluator_;
};

template <Deferred>
void VectorExpansion::evaluate(const Samples& x, int threads, Sink sink) const {
  if (kernel_.type == KernelType::Precomputed && x.cols() != layout_.columns) {
    fail({"x has ", x.cols(), " columns but needs a kernel value for each of the ", layout_.columns,
          " training rows"});
  }
  check_width(x, layout_);
  parallel_chunks(x.rows(), max_streamed, threads,
                  [&](Index first, Index count) { evaluate_batch(x, first, count, sink); });
}

}  // namespace hinge::detail
