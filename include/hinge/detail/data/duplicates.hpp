#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "hinge/detail/data/samples.hpp"

// Real tables repeat rows, and a row's copies need its kernel values only once.
namespace hinge::detail {

/// Zeros add nothing, so it does not matter which of them a row stores.
inline std::uint64_t hash_of(const Row& row) {
  std::uint64_t hash = 0;
  row.for_each([&](Index column, double value) {
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(value) + column * 0x9e3779b97f4a7c15U;
    const std::uint64_t mixed = (bits ^ (bits >> 32U)) * 0xbf58476d1ce4e5b9U;
    hash += (mixed ^ (mixed >> 29U)) * (is_zero(value) ? 0 : 1);
  });
  return hash;
}

inline bool are_equal(const Row& a, const Row& b) {
  bool equal = true;
  for_each_column(a, b, [&](double x, double z, Index) { equal &= x == z; });
  return equal;
}

/// For each row, the first one that equals it. It is empty if under one row in sixteen is a copy,
/// since merging so few would save less than it costs.
inline std::vector<int> first_copies(const Samples& x, Threads threads) {
  std::vector<std::uint64_t> hashes(x.rows());
  parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) hashes[i] = hash_of(x.row(i));
  });

  std::vector<int> table(std::bit_ceil(2 * hashes.size()), -1);  // open addressing
  std::vector<int> firsts(x.rows());
  const std::size_t mask = table.size() - 1;
  Index copies = 0;
  x.for_each_row(threads, [&](Index i) {
    firsts[i] = static_cast<int>(i);
    if (!x.counts(i)) return;
    std::size_t at = hashes[i] & mask;
    while (table[at] >= 0 && hashes[table[at]] != hashes[i]) at = (at + 1) & mask;
    if (table[at] < 0) table[at] = firsts[i];
    firsts[i] = table[at];
    copies += firsts[i] != i ? 1 : 0;
  });
  if (16 * copies < x.rows()) return {};

  // Different rows may have one hash.
  parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      if (firsts[i] != i && !are_equal(x.row(i), x.row(firsts[i]))) firsts[i] = static_cast<int>(i);
    }
  });
  return firsts;
}

}  // namespace hinge::detail
