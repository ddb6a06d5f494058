#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/compute/gram.hpp"
#include "hinge/data/samples.hpp"

// Kernel matrices whose entries come from elsewhere: a user's function, or a table.
namespace hinge::detail {

/// Writes K(rows[r], columns[j]) to out[r * stride + j].
using BlockFunction = std::function<void(Indices rows, Indices columns, double* out, Index stride)>;

class CallableGram final : public Gram {
 public:
  /// A row whose sample weight is 0 is not looked at unless it is asked for.
  CallableGram(Index size, BlockFunction block, Threads threads = 1,
               std::span<const double> weights = {})
      : block_(std::move(block)) {
    std::vector<double> diagonal(size);
    parallel_for(size, threads.with(1), [&](Index i) {
      if (weights.empty() || weights[i] != 0) read({&i, 1}, {&i, 1}, &diagonal[i], 1);
    });
    set_diagonal(std::move(diagonal));
  }

  double cost(Precision /*precision*/) const override { return 50; }

  std::unique_ptr<Columns> columns(Indices points, Precision /*precision*/,
                                   Threads threads) const override {
    return std::make_unique<Listed>(*this, points, threads.with(1));
  }

 private:
  class Listed final : public Columns {
   public:
    Listed(const CallableGram& gram, Indices points, Threads thread)
        : Columns(std::ssize(points)),
          gram_(gram),
          points_(points.begin(), points.end()),
          thread_(thread) {}

    void fill(Indices rows, double* out) const override {
      std::fill_n(out, std::ssize(rows) * stride(), 0.0);
      // A user's kernel may be slow, so a deadline is looked at between narrow strips.
      const Index strip = thread_.deadline != nullptr ? 64 : max_packed;
      parallel_chunks(std::ssize(points_), strip, thread_, [&](Index first, Index count) {
        gram_.read(rows, Indices(points_).subspan(first, count), out + first, stride());
      });
    }

   private:
    const CallableGram& gram_;
    std::vector<Index> points_;
    Threads thread_;
  };

  void read(Indices rows, Indices columns, double* out, Index stride) const {
    block_(rows, columns, out, stride);
    for (const Index row : rows) {
      for (std::size_t j = 0; j < columns.size(); ++j) {
        if (!is_finite(out[j])) {
          fail({"the kernel gives ", out[j], " for rows ", row, " and ", columns[j]});
        }
      }
      out += stride;
    }
  }

  BlockFunction block_;
};

/// A symmetric matrix given whole.
class StoredGram final : public Gram {
 public:
  StoredGram(Samples table, Threads threads) : table_(std::move(table)) {
    require(table_.rows() == table_.cols(), {"a precomputed kernel matrix must be square, not ",
                                             table_.rows(), " by ", table_.cols()});
    const bool strided = table_.row(0).stride != 1 && table_.transposed().row(0).stride != 1;
    if (table_.is_sparse() || strided) {
      table_ =
          Samples::dense<double>(table_.rows(), table_.cols(), threads, [&](Index i, double* out) {
            std::fill_n(out, table_.cols(), 0.0);
            table_.row(i).for_each([&](Index column, double value) { out[column] = value; });
          }).weighted(table_.weights());
    }
    std::vector<double> diagonal(table_.rows());
    for (Index i = 0; i < table_.rows(); ++i) diagonal[i] = table_.counts(i) ? table_.row(i)[i] : 0;
    set_diagonal(std::move(diagonal));
    check_symmetry();
    if (table_.row(0).stride != 1) table_ = table_.transposed();
  }

  double cost(Precision /*precision*/) const override { return 2; }

  std::unique_ptr<Columns> columns(Indices points, Precision /*precision*/,
                                   Threads /*threads*/) const override {
    return std::make_unique<Listed>(table_, points);
  }

  /// By symmetry it reads the points' rows, which lie together in memory.
  void multiply(Indices rows, Combination sum, double* out, Precision /*precision*/,
                Threads threads) const override {
    threads = threads_for(2 * double(rows.size() * sum.points.size()), threads);
    parallel_chunks(std::ssize(rows), 1024, threads, [&](Index first, Index count) {
      with_values(table_, [&](const auto& values_of) {
        add_rows(values_of, rows.subspan(first, count), sum, out + first);
      });
    });
  }

 private:
  /// Calls use(a function from a row's index to a pointer to its values).
  static void with_values(const Samples& table, const auto& use) {
    if (table.row(0).floats != nullptr) return use([&](Index i) { return table.row(i).floats; });
    use([&](Index i) { return table.row(i).doubles; });
  }

  /// Several rows at once keep memory busy.
  static void add_rows(const auto& values_of, Indices columns, Combination sum, double* out) {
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

    void fill(Indices rows, double* out) const override {
      with_values(table_, [&](const auto& values_of) {
        for (const Index i : rows) {
          const auto* const row = values_of(i);
          for (const Index j : points_) *out++ = row[j];
        }
      });
    }

   private:
    const Samples& table_;
    std::vector<Index> points_;
  };

  /// Along a few diagonals: a matrix given by mistake shows it anywhere, and all would take as long
  /// as training. The slack allows for values printed to six digits.
  void check_symmetry() const {
    const Index n = size();
    for (Index offset = 1; offset < n; offset += 1 + n / 64) {
      for (Index i = 0; i + offset < n; ++i) {
        const Index j = i + offset;
        const double upper = table_.row(i)[j];
        const double lower = table_.row(j)[i];
        const double scale = std::abs(upper) + std::abs(diagonal()[i]) + std::abs(diagonal()[j]);
        if (std::abs(upper - lower) > 1e-5 * scale && table_.counts(i) && table_.counts(j)) {
          fail({"a kernel matrix must be symmetric, but entry (", i, ", ", j, ") is ", upper,
                " and entry (", j, ", ", i, ") is ", lower});
        }
      }
    }
  }

  Samples table_;
};

}  // namespace hinge::detail
