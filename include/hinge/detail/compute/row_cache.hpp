#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"

namespace hinge::detail {

/// Keeps the most recently used rows of a kernel matrix, over one set of columns, within a budget.
/// It only finds them room; KernelCache fills them.
class RowCache {
 public:
  explicit RowCache(Index budget_bytes) : budget_(budget_bytes) {}

  /// Empties the cache. Its rows will span `columns`, out of `points` in all.
  void reset(Indices columns, Index points, Index row_bytes) {
    places_.resize(std::max(points, std::ssize(places_)));
    for (const Index point : columns_) places_[point] = {};
    columns_.assign(columns.begin(), columns.end());
    for (Index k = 0; k < std::ssize(columns); ++k) {
      places_[columns[k]].column = static_cast<int>(k);
    }
    row_bytes_ = row_bytes;
    slots_.clear();
    reserve(std::min(budget_, std::ssize(columns) * row_bytes));
  }

  const std::vector<Index>& columns() const { return columns_; }
  Index capacity() const { return reserved_ / row_bytes_; }
  bool has_overflowed() const { return overflowed_; }
  Index column_of(Index point) const { return places_[point].column; }

  bool covers(Indices points) const {
    return !columns_.empty() &&
           std::ranges::all_of(points, [&](Index point) { return column_of(point) >= 0; });
  }

  /// The row of a point that is among the columns, or null if it is not held.
  void* find(Index point) {
    const int slot = places_[point].slot;
    return slot < 0 ? nullptr : row(slot);
  }

  /// A range of positions in the rows.
  struct Stretch {
    Index first;
    Index size;
  };

  /// The stretches, in whole units of padding, that hold the given columns.
  std::vector<Stretch> stretches(Indices points) const {
    std::vector<char> needed(ceil_div(std::ssize(columns_), row_padding));
    for (const Index point : points) needed[column_of(point) / row_padding] = 1;
    std::vector<Stretch> found;
    for (Index at = 0; at < std::ssize(needed) * row_padding; at += row_padding) {
      if (needed[at / row_padding] == 0) continue;
      const bool joins = !found.empty() && found.back().first + found.back().size == at &&
                         found.back().size < 1024;
      if (!joins) found.push_back({at, 0});
      found.back().size += row_padding;
    }
    return found;
  }

  /// Moves the given columns to the front. Returns the pairs of positions to swap in each row.
  std::vector<std::pair<int, int>> bring_forward(Indices points) {
    std::vector<char> wanted(columns_.size());
    for (const Index point : points) wanted[column_of(point)] = 1;
    std::vector<std::pair<int, int>> swaps;
    for (int front = 0, back = static_cast<int>(points.size()); front < std::ssize(points);
         ++front) {
      if (wanted[front] != 0) continue;
      while (wanted[back] == 0) ++back;
      std::swap(places_[columns_[front]].column, places_[columns_[back]].column);
      std::swap(columns_[front], columns_[back]);
      swaps.emplace_back(front, back++);
    }
    return swaps;
  }

  Index rows() const { return std::ssize(slots_); }
  void* row(Index slot) { return memory_.data() + slot * row_bytes_; }

  /// Makes room for the rows of up to capacity() distinct points, and returns those to be filled.
  std::vector<Index> admit(Indices points) {
    std::vector<Index> missing;
    ++clock_;
    for (const Index point : points) {
      if (const int slot = places_[point].slot; slot >= 0) {
        slots_[slot].last_used = clock_;
      } else {
        missing.push_back(point);
      }
    }
    const std::vector<Index> vacant = vacate(std::ssize(missing));
    for (Index k = 0; k < std::ssize(missing); ++k) {
      slots_[vacant[k]] = {missing[k], clock_};
      places_[missing[k]].slot = static_cast<int>(vacant[k]);
    }
    return missing;
  }

 private:
  struct Place {
    int column = -1;
    int slot = -1;
  };

  struct Slot {
    Index point = -1;
    Index last_used = 0;
  };

  /// Memory costs nothing until it is written. If the system refuses it, the budget is halved.
  void reserve(Index bytes) {
    for (; bytes > reserved_; bytes = budget_ = bytes / 2) {
      try {
        memory_ = {};
        reserved_ = 0;
        memory_ = Buffer<std::byte>(bytes);
        reserved_ = bytes;
        return;
      } catch (const std::bad_alloc&) {
        continue;
      }
    }
  }

  std::vector<Index> vacate(Index count) {
    std::vector<Index> vacant;
    while (std::ssize(vacant) < count && std::ssize(slots_) < capacity()) {
      vacant.push_back(std::ssize(slots_));
      slots_.push_back({-1, clock_});
    }
    const Index evictions = count - std::ssize(vacant);
    if (evictions == 0) return vacant;
    overflowed_ = true;
    std::vector<Index> by_age(slots_.size());  // the age and the slot in one number
    for (Index slot = 0; slot < std::ssize(slots_); ++slot) {
      by_age[slot] = slots_[slot].last_used * capacity() + slot;
    }
    std::ranges::sort(by_age);
    for (Index k = 0; k < evictions; ++k) {
      vacant.push_back(by_age[k] % capacity());
      places_[slots_[vacant.back()].point].slot = -1;
    }
    return vacant;
  }

  Index budget_;
  Index reserved_ = 0;
  Index row_bytes_ = 1;
  Index clock_ = 0;
  bool overflowed_ = false;
  Buffer<std::byte> memory_;
  std::vector<Index> columns_;
  std::vector<Place> places_;
  std::vector<Slot> slots_;
};

}  // namespace hinge::detail
