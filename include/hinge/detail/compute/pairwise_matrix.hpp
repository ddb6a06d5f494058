#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/compute/vector_matrix.hpp"
#include "hinge/detail/data/objects.hpp"

// Kernel matrices whose values are computed pair by pair, in double precision.
namespace hinge::detail {

class PairwiseMatrix : public KernelMatrix {
 public:
  explicit PairwiseMatrix(const Samples& x) : KernelMatrix(x) {
    constexpr double typical_cost = 50;  // of a call that cannot be inlined, on a few features
    set_estimates({typical_cost, typical_cost});
  }

  std::unique_ptr<Columns> columns(Indices points, const Access& access) const override {
    return std::make_unique<Listed>(*this, points, access.threads.with(1));
  }

 protected:
  /// out[r * stride + j] = K(sample r, own row columns[j]).
  virtual void block(const Batch& batch, Indices columns, double* out, Index stride) const = 0;

  /// The same, refusing what is not finite among the matrix's own values.
  void checked_block(const Batch& batch, Indices columns, double* out, Index stride) const {
    block(batch, columns, out, stride);
    for (const Index row : batch.own) {
      for (std::size_t j = 0; j < columns.size(); ++j) {
        if (!is_finite(out[j]))
          fail({"the kernel gives ", out[j], " for rows ", row, " and ", columns[j]});
      }
      out += stride;
    }
  }

 private:
  class Listed final : public Columns {
   public:
    Listed(const PairwiseMatrix& matrix, Indices points, Threads thread)
        : Columns(std::ssize(points)),
          matrix_(matrix),
          points_(points.begin(), points.end()),
          thread_(thread) {}

    void fill(const Batch& batch, double* out) const override {
      std::fill_n(out, batch.size() * stride(), 0.0);
      // A user's kernel may be slow, so a deadline is checked between narrow strips.
      const Index strip = thread_.deadline != nullptr ? 64 : max_packed;
      parallel_chunks(std::ssize(points_), strip, thread_, [&](Index first, Index count) {
        matrix_.checked_block(batch, Indices(points_).subspan(first, count), out + first, stride());
      });
    }

   private:
    const PairwiseMatrix& matrix_;
    std::vector<Index> points_;
    Threads thread_;
  };
};

/// A SumKernel on rows so large that the sums in Panels would cancel.
class ExactMatrix final : public PairwiseMatrix {
 public:
  ExactMatrix(Formula formula, const Samples& x)
      : PairwiseMatrix(x), formula_(std::move(formula)) {}

  void self_values(const Batch& batch, double* out) const override {
    formula_.self_values(batch.size(), [&](Index r) { return batch.row(data(), r); }, out);
  }

 private:
  void block(const Batch& batch, Indices columns, double* out, Index stride) const override {
    for (Index r = 0; r < batch.size(); ++r, out += stride) {
      for (std::size_t j = 0; j < columns.size(); ++j)
        out[j] = formula_.exact_sum(batch.row(data(), r), data().row(columns[j]));
      formula_.profile(std::span(out, columns.size()));
    }
  }

  Formula formula_;
};

template <Deferred = void>
std::unique_ptr<KernelMatrix> formula_matrix(const Formula& formula, const Samples& x,
                                             Threads threads) {
  Encoding encoding(formula, x, threads);
  if (encoding.needs_exact_sums()) return std::make_unique<ExactMatrix>(formula, x);
  return std::make_unique<VectorMatrix>(std::move(encoding), x);
}

/// Any callable, on samples of its own type.
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
class CallableMatrix final : public PairwiseMatrix {
 public:
  CallableMatrix(Kernel kernel, const Samples& x, Threads threads)
      : PairwiseMatrix(x), kernel_(std::move(kernel)), samples_(to_objects<Sample>(x, threads)) {}

  void self_values(const Batch& batch, double* out) const override {
    for (const Index& i : batch.own) checked_block({{&i, 1}}, {&i, 1}, out++, 1);
    if (!batch.own.empty()) return;
    for (const Row& row : batch.rows) {
      const auto sample = to_object<Sample>(row, batch.width);
      *out++ = kernel_value(kernel_, sample, sample);
    }
  }

 private:
  void block(const Batch& batch, Indices columns, double* out, Index stride) const override {
    if (!batch.own.empty()) return fill(samples_, batch.own, samples_, columns, out, stride);
    // Eigen wants the operands of a kernel to be of one size, so the narrower side is widened.
    const Index width = std::max(batch.width, data().cols());
    std::vector<Sample> fresh;
    for (const Row& row : batch.rows) fresh.push_back(to_object<Sample>(row, width));
    if (width == data().cols() || data().holds_objects())
      return fill(fresh, all_indices(batch.size()), samples_, columns, out, stride);
    std::vector<Sample> widened;
    for (const Index j : columns) widened.push_back(to_object<Sample>(data().row(j), width));
    fill(fresh, all_indices(batch.size()), widened, all_indices(std::ssize(columns)), out, stride);
  }

  void fill(const std::vector<Sample>& a, Indices rows, const std::vector<Sample>& b,
            Indices columns, double* out, Index stride) const {
    if constexpr (BlockKernelOn<Kernel, Sample>) {
      std::vector<const Sample*> left;
      std::vector<const Sample*> right;
      for (const Index i : rows) left.push_back(&a[i]);
      for (const Index j : columns) right.push_back(&b[j]);
      kernel_.block(
          SampleList<Sample>(left), SampleList<Sample>(right),
          KernelBlock(out, std::ssize(rows), std::ssize(columns), Eigen::OuterStride<>(stride)));
    } else {
      // The earlier sample goes first, so that rounding cannot make the matrix asymmetric.
      for (const Index i : rows) {
        for (std::size_t k = 0; k < columns.size(); ++k) {
          const Index j = columns[k];
          out[k] = &a == &b && j < i ? kernel_value(kernel_, b[j], a[i])
                                     : kernel_value(kernel_, a[i], b[j]);
        }
        out += stride;
      }
    }
  }

  Kernel kernel_;
  std::vector<Sample> samples_;
};

}  // namespace hinge::detail
