#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "hinge/detail/compute/kernel_matrix.hpp"

namespace hinge::detail {

/// A symmetric matrix that is given whole.
class PrecomputedMatrix final : public KernelMatrix {
 public:
  PrecomputedMatrix(const Samples& table, Threads threads) : KernelMatrix(table), table_(table) {
    require(table_.rows() == table_.cols(), {"a precomputed kernel matrix must be square, not ",
                                             table_.rows(), " by ", table_.cols()});
    set_estimates({cost_of_reading, cost_of_reading});
    if (size() == 0) return;  // A model keeps no rows of its matrix.
    const bool strided = table_.row(0).stride != 1 && table_.transposed().row(0).stride != 1;
    if (table_.is_sparse() || strided) {
      table_ = Samples::dense<double>(size(), size(), threads, [&](Index i, double* out) {
        std::fill_n(out, size(), 0.0);
        table.row(i).walk([&](Index column, double value) { out[column] = value; });
      });
    }
    check_symmetry();
    if (table_.row(0).stride != 1) table_ = table_.transposed();
  }

  void self_values(const Batch& batch, double* out) const override {
    for (const Index i : batch.own) *out++ = table_.row(i)[i];
  }

  std::unique_ptr<Columns> columns(Indices points, const Access& /*access*/) const override {
    return std::make_unique<Listed>(table_, points);
  }

  /// By symmetry it reads the points' rows, which lie together in memory.
  void multiply(Indices rows, WeightedPoints sum, double* out, Access access) const override {
    const Threads threads =
        threads_for(cost_of_reading * double(rows.size() * sum.points.size()), access.threads);

    parallel_chunks(std::ssize(rows), 1024, threads, [&](Index first, Index count) {
      with_values(table_, [&](const auto& values_of) {
        add_rows(values_of, rows.subspan(first, count), sum, out + first);
      });
    });
  }

 private:
  static constexpr double cost_of_reading = 2;

  /// Calls use(a function from a row's index to a pointer to its values).
  static void with_values(const Samples& table, const auto& use) {
    if (table.row(0).floats != nullptr) return use([&](Index i) { return table.row(i).floats; });
    use([&](Index i) { return table.row(i).doubles; });
  }

  /// It reads several rows at once, so that their cache misses overlap.
  static void add_rows(const auto& values_of, Indices columns, WeightedPoints sum, double* out) {
    constexpr Index together = 8;
    for (Index top = 0; top < std::ssize(sum.points); top += together) {
      std::array<decltype(values_of(0)), together> rows{};
      std::array<double, together> weights{};
      for (Index j = 0; j < together; ++j) {
        const bool real = top + j < std::ssize(sum.points);
        rows[j] = values_of(sum.points[real ? top + j : top]);
        weights[j] = real ? sum.weights[top + j] : 0;
      }
      for (Index r = 0; r < std::ssize(columns); ++r) {
        double total = 0;
        HINGE_UNROLL
        for (Index j = 0; j < together; ++j) total += weights[j] * rows[j][columns[r]];
        out[r] += total;
      }
    }
  }

  class Listed final : public Columns {
   public:
    Listed(const Samples& table, Indices points)
        : Columns(std::ssize(points)), table_(table), points_(points.begin(), points.end()) {
      points_.resize(stride(), points.empty() ? 0 : points[0]);
    }

    void fill(const Batch& batch, double* out) const override {
      with_values(table_, [&](const auto& values_of) {
        for (const Index i : batch.own) {
          const auto* const row = values_of(i);
          for (const Index j : points_) *out++ = row[j];
        }
      });
    }

   private:
    const Samples& table_;
    std::vector<Index> points_;
  };

  /// Checking every entry would take as long as training, and a wrong matrix is asymmetric
  /// everywhere, so only a few diagonals are checked. The slack allows for six printed digits.
  void check_symmetry() const {
    const Index n = size();
    for (Index offset = 1; offset < n; offset += 1 + n / 64) {
      for (Index i = 0; i + offset < n; ++i) {
        const Index j = i + offset;
        const double upper = table_.row(i)[j];
        const double lower = table_.row(j)[i];
        const double scale =
            std::abs(upper) + std::abs(table_.row(i)[i]) + std::abs(table_.row(j)[j]);
        if (std::abs(upper - lower) > 1e-5 * scale && data().counts(i) && data().counts(j)) {
          fail({"a kernel matrix must be symmetric, but entry (", i, ", ", j, ") is ", upper,
                " and entry (", j, ", ", i, ") is ", lower});
        }
      }
    }
  }

  Samples table_;
};

inline double table_bytes(Index points) {
  return sizeof(double) * static_cast<double>(points) * static_cast<double>(points);
}

/// Every value of a kernel matrix, computed once in double precision. Only the blocks up to the
/// diagonal are computed, and the others mirror them.
template <Deferred = void>
std::unique_ptr<KernelMatrix> tabulate(const KernelMatrix& matrix, Threads threads) {
  const Index n = matrix.size();
  const std::vector<Index> all = all_indices(n);
  const auto table = std::make_shared<Buffer<double>>(n * n);
  double* const values = table->data();
  constexpr Index width = 4 * max_streamed;
  for (Index left = 0; left < n; left += width) {
    const Index size = std::min(width, n - left);
    const auto columns =
        matrix.columns(Indices(all).subspan(left, size), {Precision::Double, threads});
    const Index stride = columns->stride();
    parallel_chunks(n - left, max_streamed, threads, [&](Index first, Index count) {
      const Index top = left + first;
      Buffer<double> block(count * stride);
      columns->fill({Indices(all).subspan(top, count)}, block.data());
      for (Index r = 0; r < count; ++r) {
        std::copy_n(&block[r * stride], std::min(size, first + r), &values[(top + r) * n + left]);
        values[(top + r) * (n + 1)] = matrix.diagonal()[top + r];
      }
      for (Index j = 0; j < size; ++j) {
        for (Index r = std::max<Index>(0, j + 1 - first); r < count; ++r) {
          values[(left + j) * n + top + r] = block[r * stride + j];
        }
      }
    });
  }
  auto tabulated = std::make_unique<PrecomputedMatrix>(Samples(values, n, n, n, 1, table), threads);
  tabulated->compute_diagonal(threads);
  return tabulated;
}

}  // namespace hinge::detail
