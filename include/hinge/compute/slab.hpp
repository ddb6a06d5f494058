#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "hinge/compute/gram.hpp"

namespace hinge::detail {

/// Up to max_streamed lines of kernel values against packed columns, on their way to being stored
/// the other way round: as a stretch of each column's row.
class Slab {
 public:
  Slab(const Columns& columns, Index lines)
      : columns_(columns),
        count_(round_up(lines, row_padding)),
        values_((lines + 1) * columns.stride()) {
    std::fill_n(storage(lines), columns.stride(), 0.0);
    for (Index r = 0; r < count_; ++r) lines_[r] = storage(std::min(r, lines));
  }

  /// Fills the storage from its start.
  void compute(Indices points) {
    if (!points.empty()) columns_.fill(points, storage(0));
  }

  /// Says that line r is the k-th in storage, and returns it.
  double* place(Index r, Index k) { return lines_[r] = storage(k); }

  /// rows[j][first + r] = line r's value j, padded with zeros.
  template <Real T>
  void transpose(const std::vector<T*>& rows, Index first) const {
    // Lines a power of two apart share cache sets, so only a few are read at a time.
    for (Index top = 0; top < count_; top += 8) {
      for (Index j = 0; j < std::ssize(rows); ++j) {
        T* const out = rows[j] + first + top;
        HINGE_UNROLL
        for (Index r = 0; r < 8; ++r) out[r] = static_cast<T>(lines_[top + r][j]);
      }
    }
  }

 private:
  double* storage(Index k) { return values_.data() + k * columns_.stride(); }

  const Columns& columns_;
  Index count_;
  Buffer<double> values_;
  std::array<double*, max_streamed> lines_{};
};

}  // namespace hinge::detail
