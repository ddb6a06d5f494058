#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include "hinge/compute/combined_blocks.hpp"
#include "hinge/compute/panels.hpp"
#include "hinge/data/layout.hpp"
#include "hinge/data/objects.hpp"
#include "hinge/kernels/custom.hpp"
#include "hinge/models/expansion.hpp"

namespace hinge::detail {

/// Machines of a user's kernel. The layout and scaling apply to Eigen vectors of one size.
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
class CustomExpansion : public Expansion {
 public:
  template <class X>
  static constexpr bool is_sample =
      FeatureVector<Sample> ? FeatureVector<X> : std::convertible_to<const X&, Sample>;
  template <class X>
  static constexpr bool is_batch =
      ObjectRange<X> && !is_sample<X> && (FeatureVector<Sample> || !FeatureMatrix<X>);

  CustomExpansion(std::vector<Machine> machines, Kernel kernel, const std::vector<Sample>& training,
                  const Layout& layout, Scaling scaling)
      : Expansion(std::move(machines)),
        kernel_(std::move(kernel)),
        layout_(layout),
        scaling_(std::move(scaling)),
        mixture_(mixture_of(this->machines(), support_rows())) {
    for (const Index row : support_rows()) support_.push_back(training[row]);
  }

  const Kernel& kernel() const { return kernel_; }
  const std::vector<Sample>& support() const { return support_; }
  const Layout& layout() const { return layout_; }
  const Scaling& scaling() const { return scaling_; }

  static Index count(const ObjectRange auto& x) { return count_samples(x); }

  template <ObjectRange X>
  void evaluate(const X& x, int threads, Sink sink) const {
    if constexpr (FeatureMatrix<X>) {
      evaluate_rows(as_samples(x), threads, sink);
    } else {
      if constexpr (FeatureVector<Sample>) {
        if (layout_.columns > 0) return evaluate_rows(stacked(x), threads, sink);
      }
      evaluate_objects(to_objects<Sample>(x), support_, threads, sink);
    }
  }

  template <class X>
  requires is_sample<X>
  void evaluate_one(const X& x, Sink sink) const {
    if constexpr (FeatureVector<Sample>) {
      with_one_sample(x, [&](const Samples& sample) { evaluate_rows(sample, 1, sink); });
    } else {
      evaluate_objects({Sample(x)}, support_, 1, sink);
    }
  }

 private:
  /// A range of Eigen vectors as a matrix's rows, so that it is checked and scaled as one is.
  template <SizedRange X>
  Samples stacked(const X& x) const {
    SparseRows rows;
    Index width = layout_.columns;
    for (const auto& vector : x) {
      with_one_sample(vector, [&](const Samples& sample) {
        check_width(sample, layout_);
        sample.row(0).for_each([&](Index column, double value) { rows.add(column, value); });
        width = std::max(width, sample.cols());
      });
      rows.end_row();
    }
    return {std::move(rows), width};
  }

  /// Eigen wants the operands of a kernel to be of one size, so the narrower side is widened.
  void evaluate_rows(const Samples& raw, int threads, Sink sink) const {
    check_values(raw, threads);
    if (layout_.columns == 0) {
      evaluate_objects(to_vectors<Sample>(raw, raw.cols()), support_, threads, sink);
      return;
    }
    check_width(raw, layout_);
    const Samples x = scaling_.apply(raw, threads);
    const Index width = std::max(x.cols(), layout_.columns);
    if (width == layout_.columns) {
      evaluate_vectors(to_vectors<Sample>(x, width), support_, threads, sink);
      return;
    }
    std::vector<Sample> widened;
    for (const Sample& vector : support_) {
      with_one_sample(vector, [&](const Samples& row) {
        widened.push_back(to_vectors<Sample>(row, width)[0]);
      });
    }
    evaluate_vectors(to_vectors<Sample>(x, width), widened, threads, sink);
  }

  /// With enough rows to repay it, a combination's built-in parts go through the block engine.
  void evaluate_vectors(std::vector<Sample> x, const std::vector<Sample>& support, int threads,
                        Sink sink) const {
    if constexpr (Combined<Kernel>) {
      if (const Index rows = std::ssize(x); rows >= 16) {
        x.insert(x.end(), support.begin(), support.end());
        const BlockFunction blocks = blocks_of(kernel_, x, stack(x, threads), threads);
        return evaluate_blocks(x, rows, rows, max_streamed, blocks, threads, sink);
      }
    }
    evaluate_objects(x, support, threads, sink);
  }

  void evaluate_objects(const std::vector<Sample>& x, const std::vector<Sample>& support,
                        int threads, Sink sink) const {
    const auto blocks = [&](Indices rows, Indices columns, double* out, Index stride) {
      fill_block(kernel_, x, rows, support, columns, out, stride);
    };
    evaluate_blocks(x, std::ssize(x), 0, 2 * max_lanes, std::cref(blocks), threads, sink);
  }

  /// The first `rows` of x, a batch at a time. `blocks` numbers the support vectors from `offset`.
  void evaluate_blocks(const std::vector<Sample>& x, Index rows, Index offset, Index batch,
                       const BlockFunction& blocks, int threads, Sink sink) const {
    const Index columns = std::ssize(support_);
    const std::vector<Index> all = all_indices(std::max(rows, offset + columns));
    parallel_chunks(rows, batch, threads, [&](Index first, Index count) {
      Sums sums(count, mixture_.outputs());
      Buffer<double> block(count * std::min(max_packed, columns));
      parallel_chunks(columns, max_packed, 1, [&](Index start, Index size) {
        blocks(Indices(all).subspan(first, count), Indices(all).subspan(offset + start, size),
               block.data(), size);
        mixture_.add(block.data(), size, count, start, size, sums);
      });
      const auto self = [&](Index r) {
        return static_cast<double>(kernel_(x[first + r], x[first + r]));
      };
      deliver(sums, first, count, self, sink);
    });
  }

  Kernel kernel_;
  std::vector<Sample> support_;
  Layout layout_;
  Scaling scaling_;
  DenseMixture mixture_;
};

}  // namespace hinge::detail
