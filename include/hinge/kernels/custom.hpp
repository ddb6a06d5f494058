#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "hinge/core/concepts.hpp"

namespace hinge {

/// A user's kernel: any callable of two samples. Several threads may call it at once.
template <class K, class Sample>
concept KernelOn = std::copy_constructible<K> && requires(const K& kernel, const Sample& sample) {
  { kernel(sample, sample) } -> std::convertible_to<double>;
};

template <std::copy_constructible Sample>
using SampleList = std::span<const Sample* const>;

using KernelBlock =
    Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>, 0,
               Eigen::OuterStride<>>;

/// The optional hook for whole blocks: kernel.block(a, b, out) sets out(i, j) = K(*a[i], *b[j]).
template <class K, class Sample>
concept BlockKernelOn = KernelOn<K, Sample> &&
    requires(const K& kernel, SampleList<Sample> list, KernelBlock out) {
  kernel.block(list, list, out);
};

namespace detail {

/// out[i * stride + j] = K(a[rows[i]], b[columns[j]]).
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
void fill_block(const Kernel& kernel, const std::vector<Sample>& a, Indices rows,
                const std::vector<Sample>& b, Indices columns, double* out, Index stride) {
  if constexpr (BlockKernelOn<Kernel, Sample>) {
    std::vector<const Sample*> left;
    std::vector<const Sample*> right;
    for (const Index i : rows) left.push_back(&a[i]);
    for (const Index j : columns) right.push_back(&b[j]);
    kernel.block(
        SampleList<Sample>(left), SampleList<Sample>(right),
        KernelBlock(out, std::ssize(rows), std::ssize(columns), Eigen::OuterStride<>(stride)));
  } else {
    // Within one set the earlier sample goes first, so rounding cannot make the matrix asymmetric.
    for (const Index i : rows) {
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const Index j = columns[k];
        out[k] = static_cast<double>(&a == &b && j < i ? kernel(b[j], a[i]) : kernel(a[i], b[j]));
      }
      out += stride;
    }
  }
}

}  // namespace detail
}  // namespace hinge
