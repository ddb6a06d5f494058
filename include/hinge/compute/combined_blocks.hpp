#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "hinge/compute/entry_gram.hpp"
#include "hinge/compute/vector_gram.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/core/scratch.hpp"
#include "hinge/kernels/combined.hpp"

// Blocks of a combination of kernels, whose built-in parts go through the block engine.
namespace hinge::detail {

template <Deferred = void>
BlockFunction builtin_blocks(const BuiltinKernel& kernel, const Samples& x, Threads threads) {
  return [gram = std::make_shared<const VectorGram>(kernel, x, threads)](
             Indices rows, Indices columns, double* out, Index stride) {
    const std::unique_ptr<Columns> packed = gram->columns(columns, Precision::Double, 1);
    Scratch<double> block(std::ssize(rows) * packed->stride());
    packed->fill(rows, block.data());
    for (Index r = 0; r < std::ssize(rows); ++r) {
      std::copy_n(&block[r * packed->stride()], columns.size(), out + r * stride);
    }
  };
}

template <class Operation, class Left, class Right>
BlockFunction combined_blocks(const CombinedKernel<Operation, Left, Right>& /*kernel*/,
                              BlockFunction left, BlockFunction right) {
  return [left = std::move(left), right = std::move(right)](Indices rows, Indices columns,
                                                            double* out, Index stride) {
    const Index width = std::ssize(columns);
    Scratch<double> memory(std::ssize(rows) * width);
    const double* other = memory.data();
    left(rows, columns, out, stride);
    right(rows, columns, memory.data(), width);
    for (Index r = 0; r < std::ssize(rows); ++r, out += stride, other += width) {
      std::transform(out, out + width, other, out, Operation());
    }
  };
}

/// Blocks of any kernel on the samples, which it refers to, as it does to the kernel. `x` holds
/// the same samples as a matrix, or has no rows.
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
BlockFunction blocks_of(const Kernel& kernel, const std::vector<Sample>& samples, const Samples& x,
                        Threads threads) {
  if constexpr (Combined<Kernel>) {
    return combined_blocks(kernel, blocks_of(kernel.left, samples, x, threads),
                           blocks_of(kernel.right, samples, x, threads));
  } else {
    if constexpr (std::same_as<Kernel, BuiltinKernel>) {
      if (x.rows() > 0) return builtin_blocks(kernel, x, threads);
    }
    return [&](Indices rows, Indices columns, double* out, Index stride) {
      fill_block(kernel, samples, rows, samples, columns, out, stride);
    };
  }
}

}  // namespace hinge::detail
