#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/core/error.hpp"
#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/core/parallel.hpp"
#include "hinge/detail/data/row.hpp"

namespace hinge::detail {

/// Compressed sparse rows under construction.
struct SparseRows {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  bool from_floats = false;  ///< Whether the values were given in single precision.

  void add(Index column, double value) {
    if (is_zero(value)) return;
    columns.push_back(static_cast<int>(column));
    values.push_back(value);
  }

  void end_row() {
    require(std::ssize(values) <= max_entries,
            {"x has more than ", max_entries, " non-zero values"});
    offsets.push_back(static_cast<int>(values.size()));
  }
};

/// A sparse value takes 12 bytes with its column, and a dense one 8.
inline bool is_smaller_dense(Index values, Index rows, Index columns) {
  return 12 * static_cast<double>(values) >
         8 * static_cast<double>(rows) * static_cast<double>(columns);
}

/// An immutable list of samples that is cheap to copy: a dense or sparse matrix, or objects of a
/// user's type. It shares ownership of them or, if it has no owner, views the caller's memory.
class Samples {
 public:
  using Owner = std::shared_ptr<const void>;

  Samples() = default;

  template <Real T>
  Samples(const T* values, Index rows, Index cols, Index row_stride, Index col_stride,
          Owner owner = {})
      : first_{.size = cols, .stride = col_stride},
        rows_(rows),
        cols_(cols),
        row_stride_(row_stride),
        owner_(std::move(owner)) {
    if constexpr (std::same_as<T, float>) {
      first_.floats = values;
    } else {
      first_.doubles = values;
    }
  }

  /// Row i holds the entries from begins[i] to ends[i].
  Samples(const double* values, const int* columns, const int* begins, const int* ends, Index rows,
          Index cols)
      : first_{.doubles = values, .columns = columns, .sparse = true},
        begins_(begins),
        ends_(ends),
        rows_(rows),
        cols_(cols) {}

  HINGE_NOINLINE Samples(SparseRows rows, Index cols) {
    const auto owner = std::make_shared<const SparseRows>(std::move(rows));
    const int* offsets = owner->offsets.data();
    *this = Samples(owner->values.data(), owner->columns.data(), offsets, offsets + 1,
                    std::ssize(owner->offsets) - 1, cols);
    owner_ = owner;
    from_floats_ = owner->from_floats;
  }

  explicit Samples(std::vector<std::any> objects)
      : rows_(std::ssize(objects)), holds_objects_(true) {
    const auto owner = std::make_shared<const std::vector<std::any>>(std::move(objects));
    first_.object = owner->data();
    owner_ = owner;
  }

  /// Dense samples whose row i is written by fill(i, values).
  template <Real T>
  static Samples dense(Index rows, Index cols, Threads threads, FunctionRef<void(Index, T*)> fill) {
    const auto values = std::make_shared<Buffer<T>>(rows * cols);
    parallel_chunks(rows, 1 + 65536 / (cols + 1), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) fill(i, values->data() + i * cols);
    });
    return {values->data(), rows, cols, cols, 1, values};
  }

  /// Calls visit(i) for each row in order, on this thread.
  template <std::invocable<Index> Visit>
  void for_each_row(Threads threads, const Visit& visit) const {
    parallel_chunks(rows_, rows_per_chunk(), threads.with(1), [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) visit(i);
    });
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  bool is_sparse() const { return first_.sparse; }
  bool holds_objects() const { return holds_objects_; }

  /// Whether the values were given in single precision.
  bool from_floats() const { return from_floats_ || first_.floats != nullptr; }

  Index stored_values() const {
    if (!is_sparse()) return rows_ * first_.size;
    return rows_ == 0 ? 0 : ends_[rows_ - 1] - begins_[0];
  }

  /// How many rows make a piece of work for one thread, in a pass over the values.
  Index rows_per_chunk() const { return 1 + 65536 * rows_ / (stored_values() + rows_ + 1); }

  Row row(Index i) const {
    Row row = first_;
    if (row.sparse) {
      row.doubles += begins_[i];
      row.columns += begins_[i];
      row.size = ends_[i] - begins_[i];
    } else if (row.floats != nullptr) {
      row.floats += i * row_stride_;
    } else if (holds_objects_) {
      row.object += i;
    } else {
      row.doubles += i * row_stride_;
    }
    return row;
  }

  /// A copy that knows the caller's sample weights, which must outlive it. None means 1 each.
  Samples weighted(std::span<const double> weights) const {
    Samples copy = *this;
    copy.weights_ = weights;
    return copy;
  }
  std::span<const double> weights() const { return weights_; }

  /// A row of weight 0 keeps its place, so that others keep their numbers and it can be predicted.
  /// But it may hold anything, so no choice of method, precision or centre may look at it.
  bool counts(Index i) const { return weights_.empty() || weights_[i] != 0; }

  /// At most about 256 of the rows that count, evenly spread, to estimate properties of them all.
  std::vector<Index> sampled_rows() const {
    std::vector<Index> rows;
    for (Index i = 0; i < rows_; i += counts(i) ? 1 + rows_ / 256 : 1) {
      if (counts(i)) rows.push_back(i);
    }
    return rows;
  }

  /// A view of dense samples' columns as rows.
  Samples transposed() const {
    Samples flipped = *this;
    std::swap(flipped.row_stride_, flipped.first_.stride);
    std::swap(flipped.rows_, flipped.cols_);
    flipped.first_.size = flipped.cols_;
    return flipped;
  }

  /// Like select, but sparse rows that are nearly full become dense.
  Samples select_smallest(Indices chosen, int threads) const {
    const bool is_full =
        is_sparse() && is_smaller_dense(values_in(chosen), std::ssize(chosen), cols_);
    return is_full ? select_dense<double>(chosen, threads) : select(chosen, threads);
  }

  /// A copy of the given rows that owns its values.
  Samples select(Indices chosen, int threads = 1) const {
    if (holds_objects_) {
      std::vector<std::any> objects;
      for (const Index i : chosen) objects.push_back(first_.object[i]);
      return Samples(std::move(objects));
    }
    if (!is_sparse()) {
      return first_.floats != nullptr ? select_dense<float>(chosen, threads)
                                      : select_dense<double>(chosen, threads);
    }
    const Index values = values_in(chosen);
    SparseRows copy;
    copy.columns.reserve(values);
    copy.values.reserve(values);
    for (const Index i : chosen) {
      row(i).walk([&](Index column, double value) { copy.add(column, value); });
      copy.end_row();
    }
    return {std::move(copy), cols_};
  }

 private:
  Index values_in(Indices chosen) const {
    Index values = 0;
    for (const Index i : chosen) values += row(i).size;
    return values;
  }

  template <Real T>
  Samples select_dense(Indices chosen, int threads) const {
    const auto copy_row = [&](Index i, T* out) {
      const Row source = row(chosen[i]);
      if (source.sparse) std::fill_n(out, cols_, T{0});
      source.walk([&](Index column, double value) { out[column] = static_cast<T>(value); });
    };
    return dense<T>(std::ssize(chosen), cols_, threads, copy_row);
  }

  Row first_;
  const int* begins_ = nullptr;
  const int* ends_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Owner owner_;
  std::span<const double> weights_;
  bool from_floats_ = false;
  bool holds_objects_ = false;
};

inline bool is_usable(double value) { return magnitude_bits(value) <= magnitude_bits(max_value); }

[[noreturn]] inline void refuse_value(MessageParts place, double value) {
  fail({join(place), " is ", value, "; values must be finite and at most ", max_value, " in size"});
}

inline void require_rows(Index rows, Index labels) {
  require(labels == rows, {"x has ", rows, " rows but y has ", labels});
}

inline void check_values(const Row& row, Index index, Index width, bool non_negative) {
  std::uint64_t largest = 0;
  row.for_each([&](Index, double value) { largest = std::max(largest, magnitude_bits(value)); });
  if (largest > magnitude_bits(max_value)) {
    row.walk([&](Index column, double value) {
      if (!is_usable(value)) refuse_value({"x(", index, ", ", column, ")"}, value);
    });
  }
  for (Index k = 0; non_negative && k < row.size; ++k) {
    require(row[k] >= 0, {"x(", index, ", ", row.column(k), ") is ", row[k],
                          ", but this kernel takes no negative values"});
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

inline void check_values(const Samples& x, Threads threads, bool non_negative = false) {
  parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) check_values(x.row(i), i, x.cols(), non_negative);
  });
}

inline void check_values(std::string_view name, std::span<const double> values) {
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (!is_usable(values[i])) refuse_value({name, "[", i, "]"}, values[i]);
  }
}

}  // namespace hinge::detail
