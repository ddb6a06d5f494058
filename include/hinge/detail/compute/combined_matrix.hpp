#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"
#include "hinge/kernels/builtin.hpp"

namespace hinge::detail {

/// The sum or the product of two kernels on the same samples, or a multiple of one. Each part is
/// computed in its own fastest way.
class CombinedMatrix final : public KernelMatrix {
 public:
  using Parts = std::vector<std::unique_ptr<KernelMatrix>>;

  CombinedMatrix(const BuiltinKernel& kernel, Parts parts)
      : KernelMatrix(parts[0]->data()),
        multiplies_(kernel.type == KernelType::Product),
        factor_(kernel.type == KernelType::Multiple ? kernel.factor : 1),
        parts_(std::move(parts)) {
    Estimates all = parts_[0]->estimates();
    if (parts_.size() > 1) all = combined(all, parts_[1]->estimates());
    all.largest *= factor_;
    // A cache holds whole values in single precision, so those too must be within its range.
    const bool fits = all.single_error < unknown_error && all.largest < 1e30;
    all.single_error = fits ? all.single_error * factor_ + 1e-36 : unknown_error;
    set_estimates(all);
  }

  void self_values(const Batch& batch, double* out) const override {
    combine(batch.size(), out,
            [&](std::size_t k, double* to) { parts_[k]->self_values(batch, to); });
  }

  std::unique_ptr<Columns> columns(Indices points, const Access& access) const override {
    return std::make_unique<CombinedColumns>(*this, points, access);
  }

  Entry entry(Index i, Index j) const override {
    const Entry a = parts_[0]->entry(i, j);
    if (parts_.size() == 1) return {factor_ * a.value, factor_ * a.error};
    const Entry b = parts_[1]->entry(i, j);
    if (!multiplies_) return {a.value + b.value, a.error + b.error};
    return {a.value * b.value, a.error * std::abs(b.value) + b.error * std::abs(a.value)};
  }

  bool is_beyond_single(const Row& row) const override {
    return std::ranges::any_of(parts_, [&](auto& part) { return part->is_beyond_single(row); });
  }

 private:
  class CombinedColumns final : public Columns {
   public:
    CombinedColumns(const CombinedMatrix& matrix, Indices points, const Access& access)
        : Columns(std::ssize(points)), matrix_(matrix) {
      for (const auto& part : matrix.parts_) parts_.push_back(part->columns(points, access));
    }

    void fill(const Batch& batch, double* out) const override {
      matrix_.combine(batch.size() * stride(), out,
                      [&](std::size_t k, double* to) { parts_[k]->fill(batch, to); });
    }

    /// Weighted sums of the parts' values can be added or scaled. A product needs each value.
    void multiply(const Batch& batch, const double* weights, double* out) const override {
      if (matrix_.multiplies_) return Columns::multiply(batch, weights, out);
      Scratch<double> sums(batch.size());
      std::fill_n(sums.data(), batch.size(), 0.0);
      for (const auto& part : parts_) part->multiply(batch, weights, sums.data());
      add_scaled(matrix_.factor_, sums.data(), out, batch.size());
    }

   private:
    const CombinedMatrix& matrix_;
    std::vector<std::unique_ptr<Columns>> parts_;
  };

  Estimates combined(const Estimates& a, const Estimates& b) const {
    const bool known = std::max(a.single_error, b.single_error) < unknown_error;
    const double error = multiplies_ ? a.single_error * b.largest + b.single_error * a.largest
                                     : a.single_error + b.single_error;
    return {a.single_cost + b.single_cost,
            a.double_cost + b.double_cost,
            known ? error : unknown_error,
            multiplies_ ? a.largest * b.largest : a.largest + b.largest,
            a.amplification + b.amplification,
            a.fades && b.fades,
            a.vectorised && b.vectorised};
  }

  /// Fills `out` from the values that compute(k, array) gives for each part k.
  void combine(Index size, double* out, FunctionRef<void(std::size_t, double*)> compute) const {
    compute(0, out);
    if (parts_.size() == 1) {
      for (Index k = 0; k < size; ++k) out[k] *= factor_;
      return;
    }
    Scratch<double> others(size);
    compute(1, others.data());
    if (!multiplies_) return add_scaled(1, others.data(), out, size);
    for (Index k = 0; k < size; ++k) out[k] *= others[k];
  }

  bool multiplies_;
  double factor_;
  Parts parts_;
};

}  // namespace hinge::detail
