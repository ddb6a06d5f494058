#pragma once

#include <span>
#include <vector>

#include "hinge/compute/encoding.hpp"
#include "hinge/core/buffers.hpp"
#include "hinge/core/parallel.hpp"

namespace hinge::detail {

/// Some rows of a matrix as points, and the memory behind them.
template <Real T>
class PointSet {
 public:
  PointSet() = default;

  PointSet(const Encoding& encoding, const Samples& x, Indices rows, Threads threads = 1)
      : points_(rows.size()) {
    const bool sparse = encoding.form() == Form::Sparse;
    const bool thinned = sparse && !x.is_sparse();  // room for whole rows would be mostly unused
    std::vector<Index> starts(rows.size() + 1);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      if (i % 4096 == 0) threads.check_deadline();
      const Row row = x.row(rows[i]);
      Index room = thinned ? 0 : encoding.room_for(row);
      if (thinned) row.for_each([&](Index, double value) { room += value != 0 ? 1 : 0; });
      starts[i + 1] = starts[i] + room;
    }
    values_ = Buffer<T>(starts.back());
    if (sparse) slots_ = Buffer<int>(starts.back());
    parallel_chunks(std::ssize(rows), x.rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        points_[i] =
            encoding.encode(x.row(rows[i]), starts[i + 1] - starts[i], values_.data() + starts[i],
                            sparse ? slots_.data() + starts[i] : nullptr);
      }
    });
  }

  const std::vector<Point<T>>& points() const { return points_; }

 private:
  std::vector<Point<T>> points_;
  Buffer<T> values_;
  Buffer<int> slots_;
};

}  // namespace hinge::detail
