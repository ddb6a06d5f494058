#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "hinge/core/error.hpp"
#include "hinge/core/parallel.hpp"
#include "hinge/data/samples.hpp"

namespace hinge::detail {

/// Beyond this, sums of squares could overflow.
inline constexpr double largest_value = 1e120;

inline bool is_usable(double value) {
  return magnitude_bits(value) <= magnitude_bits(largest_value);
}

[[noreturn]] inline void refuse_value(Message place, double value) {
  fail({join(place), " is ", value, "; values must be finite and at most ", largest_value,
        " in size"});
}

inline void require_rows(Index rows, Index labels) {
  require(labels == rows, {"x has ", rows, " rows but y has ", labels});
}

inline void check_values(const Row& row, Index index, Index width) {
  std::uint64_t largest = 0;
  row.for_each([&](Index, double value) { largest = std::max(largest, magnitude_bits(value)); });
  if (largest > magnitude_bits(largest_value)) {
    row.for_each([&](Index column, double value) {
      if (!is_usable(value)) {
        refuse_value({"x(", index, ", ", column, ")"}, value);
      }
    });
  }
  if (!row.sparse || row.size == 0) return;
  if (std::adjacent_find(row.columns, row.columns + row.size, std::greater_equal<>()) !=
      row.columns + row.size) {
    fail({"the sparse indices of row ", index, " of x are not in ascending order"});
  }
  for (const int column : {row.columns[0], row.columns[row.size - 1]}) {
    if (column >= 0 && column < width) continue;
    fail({"x has an entry at (", index, ", ", column, "), but has ", width, " columns"});
  }
}

inline void check_values(const Samples& x, Threads threads) {
  parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) check_values(x.row(i), i, x.cols());
  });
}

inline void check_values(std::string_view name, std::span<const double> values) {
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (!is_usable(values[i])) refuse_value({name, "[", i, "]"}, values[i]);
  }
}

}  // namespace hinge::detail
