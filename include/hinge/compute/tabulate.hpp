#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "hinge/compute/entry_gram.hpp"
#include "hinge/core/deferred.hpp"

namespace hinge::detail {

inline double table_bytes(Index points) {
  return sizeof(double) * static_cast<double>(points) * static_cast<double>(points);
}

/// Every value of a Gram matrix, computed once in double precision. Only the blocks up to the
/// diagonal are computed, and the others mirror them.
template <Deferred = void>
std::shared_ptr<const Gram> tabulate(const Gram& gram, Threads threads) {
  const Index n = gram.size();
  const std::vector<Index> all = all_indices(n);
  const auto table = std::make_shared<Buffer<double>>(n * n);
  double* const values = table->data();
  constexpr Index width = 4 * max_streamed;
  for (Index left = 0; left < n; left += width) {
    const Index size = std::min(width, n - left);
    const auto columns = gram.columns(Indices(all).subspan(left, size), Precision::Double, threads);
    const Index stride = columns->stride();
    parallel_chunks(n - left, max_streamed, threads, [&](Index first, Index count) {
      const Index top = left + first;
      Buffer<double> block(count * stride);
      columns->fill(Indices(all).subspan(top, count), block.data());
      for (Index r = 0; r < count; ++r) {
        std::copy_n(&block[r * stride], std::min(size, first + r), &values[(top + r) * n + left]);
        values[(top + r) * (n + 1)] = gram.diagonal()[top + r];
      }
      for (Index j = 0; j < size; ++j) {
        for (Index r = std::max<Index>(0, j + 1 - first); r < count; ++r) {
          values[(left + j) * n + top + r] = block[r * stride + j];
        }
      }
    });
  }
  return std::make_shared<StoredGram>(Samples(values, n, n, n, 1, table), threads);
}

}  // namespace hinge::detail
