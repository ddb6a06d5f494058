#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/panels.hpp"
#include "hinge/compute/vector_ops.hpp"
#include "hinge/core/error.hpp"
#include "hinge/core/parallel.hpp"
#include "hinge/core/scratch.hpp"
#include "hinge/data/validation.hpp"

namespace hinge::detail {

enum class Precision { Single, Double };

/// The cost of a kernel value above which it is quicker to keep it than to compute it again.
inline constexpr double dear_cost = 3.5;
/// Above this, even fetching it from the row across the diagonal is quicker.
inline constexpr double mirror_cost = 3 * dear_cost;

/// A weighted sum of points.
struct Combination {
  Indices points;
  std::span<const double> weights;
};

/// Up to max_packed columns of a kernel matrix, ready to be read max_streamed rows at a time.
class Columns {
 public:
  explicit Columns(Index size) : stride_(round_up(size, row_padding)) {}
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;
  virtual ~Columns() = default;

  Index stride() const { return stride_; }

  /// out[r * stride() + j] = K(rows[r], column j). The padding gets finite values.
  virtual void fill(Indices rows, double* out) const = 0;

  /// out[r] += the sum of weights[j] K(rows[r], column j); the weights are padded with zeros.
  virtual void multiply(Indices rows, const double* weights, double* out) const {
    Scratch<double> values(std::ssize(rows) * stride_);
    fill(rows, values.data());
    for (Index r = 0; r < std::ssize(rows); ++r) {
      out[r] += dot(&values[r * stride_], weights, stride_);
    }
  }

 private:
  Index stride_;
};

class LinearGram;

/// The kernel matrix of a set of points: all that the solver knows of the data. It is immutable,
/// and its results do not depend on the number of threads.
class Gram {
 public:
  Gram() = default;
  Gram(const Gram&) = delete;
  Gram& operator=(const Gram&) = delete;
  virtual ~Gram() = default;

  Index size() const { return std::ssize(diagonal_); }
  const std::vector<double>& diagonal() const { return diagonal_; }

  /// Roughly, the cycles that one value takes.
  virtual double cost(Precision precision) const = 0;

  /// Whether rows are worth keeping. A linear kernel's products go through w, and need none.
  bool is_dear(Precision precision = Precision::Single) const {
    return as_linear() == nullptr && cost(precision) > dear_cost;
  }

  /// A rough bound on the error of one value in single precision.
  virtual double single_precision_error() const { return 1e100; }

  /// How much more than a value's own rounding the rounding of its argument may add: at most, and
  /// for the value K(i, j). Both are in units of the precision.
  virtual double sensitivity() const { return 0; }
  virtual double sensitivity_at(Index /*i*/, Index /*j*/, double /*value*/) const { return 0; }

  virtual std::unique_ptr<Columns> columns(Indices points, Precision precision,
                                           Threads threads) const = 0;

  /// out[r] += the sum of weights[j] K(rows[r], points[j]).
  virtual void multiply(Indices rows, Combination sum, double* out, Precision precision,
                        Threads threads) const {
    threads = threads_for(cost(precision) * double(rows.size() * sum.points.size()), threads);
    multiply_by_parts(rows, sum, out, threads,
                      [&](Indices part) { return columns(part, precision, threads); });
  }

  /// The same in double precision, without keeping anything that would speed up another call.
  virtual void multiply_once(Indices rows, Combination sum, double* out, Threads threads) const {
    multiply(rows, sum, out, Precision::Double, threads);
  }

  /// Not null if the points' coordinates are at hand, so that the solver can keep w.
  virtual const LinearGram* as_linear() const { return nullptr; }

 protected:
  void set_diagonal(std::vector<double> diagonal) {
    double largest = 0;
    for (const double value : diagonal) {
      if (magnitude_bits(value) > magnitude_bits(largest)) largest = value;
    }
    if (magnitude_bits(largest) > magnitude_bits(1e100)) {
      throw NoSolution(
          join({"kernel values reach ", largest,
                ", too large to compute with; scale the features, or lower gamma or the degree"}));
    }
    diagonal_ = std::move(diagonal);
  }

  static void multiply_by_parts(Indices rows, Combination sum, double* out, Threads threads,
                                FunctionRef<std::unique_ptr<Columns>(Indices)> prepare) {
    parallel_chunks(std::ssize(sum.points), max_packed, 1, [&](Index start, Index size) {
      const std::unique_ptr<Columns> part = prepare(sum.points.subspan(start, size));
      Buffer<double> weights(part->stride(), 0);
      std::copy_n(&sum.weights[start], size, weights.data());
      // Several batches to a chunk, where one is too little work to hand to a thread.
      const Index chunk = max_streamed * (size < 512 && rows.size() > 4096 ? 4 : 1);
      parallel_chunks(std::ssize(rows), chunk, threads, [&](Index first, Index count) {
        for (Index at = first; at < first + count; at += max_streamed) {
          part->multiply(rows.subspan(at, std::min(max_streamed, first + count - at)),
                         weights.data(), out + at);
        }
      });
    });
  }

 private:
  std::vector<double> diagonal_;
};

}  // namespace hinge::detail
