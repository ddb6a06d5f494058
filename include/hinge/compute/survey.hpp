#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/compute/exact_dot.hpp"
#include "hinge/compute/vector_ops.hpp"
#include "hinge/core/parallel.hpp"
#include "hinge/data/column_map.hpp"
#include "hinge/data/samples.hpp"
#include "hinge/kernels/builtin.hpp"

namespace hinge::detail {

/// How two points are combined before the kernel's profile is applied.
enum class Form {
  Product,     ///< Dense x.z. For RBF, |x|^2 + |z|^2 - 2 x.z on centred points.
  Difference,  ///< Dense |x - z|^2, which does not cancel.
  Sparse,      ///< x.z over the entries of x.
};

/// Chooses from the data how a built-in kernel is evaluated, and says how fast and exact that is.
class Survey {
 public:
  Survey(const BuiltinKernel& kernel, const Samples& x, Threads threads)
      : kernel_(kernel), map_(ColumnMap::of(x, threads)), head_(map_.size()), centre_(head_) {
    glance(x);
    measure(x, threads);
    if (is_rbf()) avoid_cancellation(x);
    if (form_ == Form::Sparse) split_columns(x, threads);
  }

  const BuiltinKernel& kernel() const { return kernel_; }
  bool is_rbf() const { return kernel_.type == KernelType::Rbf; }
  Form form() const { return form_; }
  const ColumnMap& map() const { return map_; }
  const std::vector<double>& centre() const { return centre_; }

  double largest_norm() const { return largest_norm_; }  ///< Squared, from the centre.

  /// The slots below `head` are held densely; the `tail` others are rare, and are held as lists.
  Index head() const { return head_; }
  Index tail() const { return map_.size() - head_; }

  /// K(x, x) for each of the samples.
  std::vector<double> diagonal() const {
    std::vector<double> values = norms_;
    for (double& value : values) value = kernel_.self(value);
    return values;
  }

  /// Roughly, the cycles that one kernel value takes in single precision.
  double cost() const {
    return 0.5 + (form_ == Form::Sparse ? row_entries_ / 12 : static_cast<double>(head_) / 32);
  }

  /// A rough bound on the error of one kernel value in single precision.
  double single_precision_error() const {
    constexpr double rounding = 6e-8;
    if (kernel_.type == KernelType::Linear) return 1e100;
    if (kernel_.type == KernelType::Polynomial) {
      const double largest = std::pow(reach() + std::abs(kernel_.coef0), kernel_.degree);
      return largest < 1e-20 ? 1e100 : rounding * kernel_.degree * largest;
    }
    return rounding * (2 + (form_ == Form::Difference ? std::sqrt(reach()) : 2 * reach()));
  }

  /// See Gram: the size of the terms in the profile's argument, times the profile's slope.
  double sensitivity() const {
    if (!kernel_.uses_gamma()) return 0;
    const bool grows = kernel_.type == KernelType::Polynomial;
    const double terms = reach() + std::abs(kernel_.coef0);
    return sensitivity_of(reach(), grows ? std::pow(terms, kernel_.degree) : is_rbf() ? 1 : 0);
  }

  /// The same for the value of rows i and j of the data.
  double sensitivity_at(const Samples& x, Index i, Index j, double value) const {
    if (!kernel_.uses_gamma()) return 0;
    const double at_most =
        sensitivity_of(*kernel_.gamma * std::sqrt(norms_[i]) * std::sqrt(norms_[j]), value);
    if (is_rbf() || at_most < 100 * std::abs(value)) return at_most;
    double terms = 0;
    for_each_pair(x.row(i), x.row(j), [&](double a, double b) { terms += std::abs(a * b); });
    return sensitivity_of(*kernel_.gamma * terms, value);
  }

 private:
  /// gamma times the largest squared norm: the size of the terms that may cancel.
  double reach() const { return *kernel_.gamma * largest_norm_; }

  double sensitivity_of(double reach, double value) const {
    reach *= std::max(1.0, std::sqrt(row_entries_) / 4);  // a long sum gathers more roundings
    if (is_rbf()) return form_ == Form::Difference ? 0 : reach * value;
    const double terms = (reach + std::abs(kernel_.coef0)) / 2;
    if (kernel_.type == KernelType::Sigmoid) return terms * (1 - value * value);
    return terms * kernel_.degree * std::pow(std::abs(value), 1 - 1.0 / kernel_.degree);
  }

  /// Picks dense or sparse, and the centre, from a spread of rows.
  void glance(const Samples& x) {
    const Index step = 1 + x.rows() / 256;
    double seen = 0;
    for (Index i = 0; i < x.rows(); i += x.counts(i) ? step : 1) {
      if (!x.counts(i)) continue;
      ++seen;
      x.row(i).for_each([&](Index column, double value) {
        centre_[map_.slot(column)] += value;
        row_entries_ += value != 0 ? 1 : 0;
      });
    }
    seen = std::max(seen, 1.0);
    row_entries_ /= seen;
    const bool sparse = head_ > 32 && 4 * row_entries_ < static_cast<double>(head_);
    form_ = sparse ? Form::Sparse : Form::Product;
    for (double& value : centre_) value = is_rbf() && !sparse ? value / seen : 0;
  }

  void measure(const Samples& x, Threads threads) {
    const double centre_norm = dot(centre_.data(), centre_.data(), head_);
    norms_.resize(x.rows());
    parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const Row row = x.row(i);
        double sum = 0;
        if (!row.sparse) {
          sum = sum_over(row.size,
                         [&](Index k) { return (row[k] - centre_[k]) * (row[k] - centre_[k]); });
        } else if (centre_norm == 0) {
          sum = row.squared_norm();
        } else {
          double centre_left = centre_norm;
          row.for_each([&](Index column, double value) {
            const double centre = centre_[map_.slot(column)];
            sum += (value - centre) * (value - centre);
            centre_left -= centre * centre;
          });
          sum += row.size < head_ ? std::max(0.0, centre_left) : 0;
        }
        norms_[i] = x.counts(i) ? sum : 0;
      }
    });
    for (const double norm : norms_) largest_norm_ = std::max(largest_norm_, norm);
  }

  /// Differences cost little on few features, and are needed on points far from the centre.
  void avoid_cancellation(const Samples& x) {
    if (form_ == Form::Product) {
      if (head_ <= 32 || reach() > 64) form_ = Form::Difference;
      return;
    }
    // Sparse rows must be made dense for it, which is allowed more room the more it is needed.
    const bool is_needed = reach() > 1e10;
    const bool fits =
        x.rows() * head_ <= std::max(Index{1} << 20U, (is_needed ? 128 : 16) * x.stored_values());
    if (reach() > 1e4 && fits) form_ = Form::Difference;
    if (is_needed && !fits) {
      throw NoSolution(join({"x holds sparse rows so large (gamma |x|^2 = ", reach(),
                             ") that distances between them are lost to rounding; scale the "
                             "features or lower gamma"}));
    }
  }

  /// A column is worth holding densely if about one row in twenty has it, or if all are few.
  void split_columns(const Samples& x, Threads threads) {
    if (map_.size() <= 512) return;
    std::vector<Index> counts(map_.size());
    x.for_each_row(threads, [&](Index i) {
      x.row(i).for_each(
          [&](Index column, double value) { counts[map_.slot(column)] += value != 0; });
    });
    std::vector<int> order;
    for (const bool frequent : {true, false}) {
      for (Index slot = 0; slot < map_.size(); ++slot) {
        if ((20 * counts[slot] > x.rows()) == frequent) order.push_back(map_.columns()[slot]);
      }
      if (frequent) head_ = std::ssize(order);
    }
    map_ = ColumnMap(std::move(order));
  }

  BuiltinKernel kernel_;
  ColumnMap map_;
  Index head_;
  std::vector<double> centre_;
  std::vector<double> norms_;
  Form form_ = Form::Product;
  double row_entries_ = 0;
  double largest_norm_ = 0;
};

}  // namespace hinge::detail
