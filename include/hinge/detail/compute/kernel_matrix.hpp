#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/compute/panels.hpp"
#include "hinge/detail/data/duplicates.hpp"

namespace hinge::detail {

enum class Precision { Single, Double };

/// Returns use(a value of that precision's type).
auto with_type(Precision precision, const auto& use) {
  return precision == Precision::Single ? use(0.0F) : use(0.0);
}

inline Index value_bytes(Precision precision) { return precision == Precision::Single ? 4 : 8; }

/// From this cost in cycles, fetching a kernel value from a cache is quicker than computing it.
inline constexpr double caching_cost = 3.5;

/// From this cost, it is quicker even to fetch it from the row across the diagonal.
inline constexpr double mirror_cost = 3 * caching_cost;

struct WeightedPoints {
  Indices points;
  std::span<const double> weights;
};

/// Up to max_streamed samples. They are the matrix's own rows that `own` lists or, if it is empty,
/// the new `rows`, which have `width` columns.
struct Batch {
  Indices own = {};
  std::span<const Row> rows = {};
  Index width = 0;

  Index size() const { return own.empty() ? std::ssize(rows) : std::ssize(own); }
  Row row(const Samples& data, Index r) const { return own.empty() ? rows[r] : data.row(own[r]); }
};

/// How kernel values are wanted.
struct Access {
  Precision precision = Precision::Double;
  Threads threads = 1;
  bool once = false;  ///< If so, nothing is kept to speed up a later call.
};

inline Access once_in_double(Threads threads) { return {Precision::Double, threads, true}; }

/// Up to max_packed columns of a kernel matrix, ready to be read a batch at a time.
class Columns : NonCopyable {
 public:
  explicit Columns(Index size) : stride_(round_up(size, row_padding)) {}
  virtual ~Columns() = default;

  Index stride() const { return stride_; }

  /// out[r * stride() + j] = K(sample r, column j). The padding gets finite values.
  virtual void fill(const Batch& batch, double* out) const = 0;

  /// The same, rounded to single precision.
  virtual void fill_single(const Batch& batch, float* out) const {
    Scratch<double> values(batch.size() * stride_);
    fill(batch, values.data());
    for (Index k = 0; k < batch.size() * stride_; ++k) out[k] = static_cast<float>(values[k]);
  }

  /// out[r] += the sum of weights[j] K(sample r, column j). The weights are padded with zeros.
  virtual void multiply(const Batch& batch, const double* weights, double* out) const {
    Scratch<double> values(batch.size() * stride_);
    fill(batch, values.data());
    for (Index r = 0; r < batch.size(); ++r) out[r] += dot(&values[r * stride_], weights, stride_);
  }

 private:
  Index stride_;
};

/// A kernel value, and how far rounding may have moved it beyond the rounding of the value itself.
struct Entry {
  double value = 0;
  double error = 0;
};

class LinearMatrix;

/// A kernel on a set of samples, which is all that the solver and the models know of either. Its
/// results do not depend on the number of threads.
class KernelMatrix : NonCopyable {
 public:
  explicit KernelMatrix(Samples data) : data_(std::move(data)) {}
  virtual ~KernelMatrix() = default;

  const Samples& data() const { return data_; }
  Index size() const { return data_.rows(); }
  const Estimates& estimates() const { return estimates_; }

  double cost(Precision precision) const {
    return precision == Precision::Single ? estimates_.single_cost : estimates_.double_cost;
  }

  /// Whether rows are worth caching. A linear kernel's products go through w, and need no rows.
  bool is_expensive(Precision precision = Precision::Single) const {
    return as_linear() == nullptr && cost(precision) > caching_cost;
  }

  /// Training calls this once, before it shares the matrix. Rows that do not count get 0.
  void compute_diagonal(Threads threads) {
    diagonal_.resize(size());
    double largest = 0;
    parallel_chunks(size(), max_streamed, threads.with(1), [&](Index first, Index count) {
      std::array<Index, max_streamed> rows{};
      std::array<double, max_streamed> values{};
      std::size_t used = 0;
      for (Index i = first; i < first + count; ++i) {
        if (data_.counts(i)) rows[used++] = i;
      }
      self_values({{rows.data(), used}}, values.data());
      for (std::size_t k = 0; k < used; ++k) {
        diagonal_[rows[k]] = values[k];
        if (magnitude_bits(values[k]) > magnitude_bits(largest)) largest = values[k];
      }
    });
    if (magnitude_bits(largest) <= magnitude_bits(1e100)) return;
    throw NoSolution(
        join({"kernel values reach ", largest,
              ", too large to compute with; scale the features, or lower gamma or the degree"}));
  }
  const std::vector<double>& diagonal() const { return diagonal_; }

  /// Training calls this too, if the data are vectors. Then first_copies() gives the first row that
  /// equals each row, unless there are too few copies to matter.
  void find_copies(Threads threads) { first_copies_ = detail::first_copies(data_, threads); }
  std::span<const int> first_copies() const { return first_copies_; }

  /// out[r] = K(sample r, sample r).
  virtual void self_values(const Batch& batch, double* out) const = 0;

  virtual std::unique_ptr<Columns> columns(Indices points, const Access& access) const = 0;

  /// One value in double precision, with its rounding error. It is slow.
  virtual Entry entry(Index i, Index j) const {
    std::array<double, row_padding> values{};
    columns({&j, 1}, {})->fill({{&i, 1}}, values.data());
    return {values[0]};
  }

  /// Whether a new row needs double precision, although the matrix's own rows do not.
  virtual bool is_beyond_single(const Row& /*row*/) const { return false; }

  /// out[r] += the sum of weights[j] K(rows[r], points[j]).
  virtual void multiply(Indices rows, WeightedPoints sum, double* out, Access access) const {
    access.threads = threads_for(cost(access.precision) * double(rows.size() * sum.points.size()),
                                 access.threads);
    parallel_chunks(std::ssize(sum.points), max_packed, 1, [&](Index start, Index size) {
      const std::unique_ptr<Columns> part = columns(sum.points.subspan(start, size), access);
      Buffer<double> weights(part->stride(), 0);
      std::copy_n(&sum.weights[start], size, weights.data());
      // A thread takes several batches at once, where one is too little work.
      const Index chunk = max_streamed * (size < 512 && rows.size() > 4096 ? 4 : 1);
      parallel_chunks(std::ssize(rows), chunk, access.threads, [&](Index first, Index count) {
        for (Index at = first; at < first + count; at += max_streamed) {
          part->multiply({rows.subspan(at, std::min(max_streamed, first + count - at))},
                         weights.data(), out + at);
        }
      });
    });
  }

  /// Not null if the points' coordinates are at hand, so that the solver can keep w.
  virtual const LinearMatrix* as_linear() const { return nullptr; }

 protected:
  void set_estimates(const Estimates& estimates) { estimates_ = estimates; }

 private:
  Samples data_;
  Estimates estimates_;
  std::vector<double> diagonal_;
  std::vector<int> first_copies_;
};

}  // namespace hinge::detail
