#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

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

/// A sample as the vector code reads it. The first `head` values belong to columns that panels hold
/// densely; the rest, in the sparse form, to rare columns that they hold as lists.
template <Real T>
struct Point {
  const T* values;
  const int* slots;  ///< Sparse form only.
  int head;
  int size;
  T offset;  ///< This point's own term in the profile's argument.
};

/// Chooses, from the data, how a built-in kernel is evaluated, and turns rows into points. Each
/// kernel is a profile of slope * (combination of x and z) + offset(x) + offset(z).
class Encoding {
 public:
  Encoding(const BuiltinKernel& kernel, const Samples& x, int threads)
      : kernel_(kernel), map_(ColumnMap::of(x)), head_(map_.size()), centre_(head_) {
    // A power of two brings any scale into single precision's range, and rounds nothing.
    if (kernel.uses_gamma()) scale_ = std::exp2(std::round(std::log2(*kernel.gamma) / 2));
    survey(x);
    measure(x, threads);
    if (is_rbf()) avoid_cancellation(x);
    if (form_ == Form::Sparse) split_columns(x);
  }

  const BuiltinKernel& kernel() const { return kernel_; }
  Form form() const { return form_; }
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

  double slope() const {
    const double gamma = kernel_.uses_gamma() ? *kernel_.gamma / scale_ / scale_ : 1;
    if (!is_rbf()) return gamma * profile_unit();
    return (form_ == Form::Difference ? -gamma : 2 * gamma) * profile_unit();
  }

  /// The most values that encoding this row writes.
  Index room_for(const Row& row) const { return form_ == Form::Sparse ? row.size : head_; }

  /// The row as a point kept in the given memory; `slots` is used by the sparse form only. Columns
  /// that the data never had still count in the RBF distance.
  template <Real T>
  Point<T> encode(const Row& row, Index room, T* values, int* slots) const {
    Point<T> point{values, slots, static_cast<int>(head_), static_cast<int>(head_), 0};
    const double norm = form_ == Form::Sparse ? encode_sparse(row, room, values, slots, point)
                                              : encode_dense(row, values);
    const double gamma = is_rbf() ? *kernel_.gamma / scale_ / scale_ : 0;
    const double offset = is_rbf() ? -gamma * norm : kernel_.coef0 / 2;
    if (kernel_.uses_gamma()) point.offset = narrow<T>(offset * profile_unit(), 1e36);
    return point;
  }

 private:
  bool is_rbf() const { return kernel_.type == KernelType::Rbf; }

  /// The profiles of RBF and sigmoid take powers of two.
  double profile_unit() const {
    if (kernel_.type == KernelType::Sigmoid) return 2 * std::numbers::log2e;
    return is_rbf() ? std::numbers::log2e : 1;
  }

  /// gamma times the largest squared norm: the size of the terms that may cancel.
  double reach() const { return *kernel_.gamma * largest_norm_; }

  /// Rounds to T. A query too far away for single precision stays far away, and finite.
  template <Real T>
  static T narrow(double value, double limit = 1e15) {
    if constexpr (std::same_as<T, float>) value = std::min(std::max(value, -limit), limit);
    return static_cast<T>(value);
  }

  /// Returns the part of the squared norm that the combination leaves out.
  template <Real T>
  double encode_dense(const Row& row, T* values) const {
    // Differences in double are exact only of the values as given.
    const double centring = std::same_as<T, double> && form_ == Form::Difference ? 0 : 1;
    const double* centre = centre_.data();
    const double scale = scale_;
    if (row.sparse || row.first_column != 0 || row.size != head_) {
      for (Index k = 0; k < head_; ++k) values[k] = narrow<T>(-centring * centre[k] * scale);
    }
    double unseen = 0;
    row.for_each([&](Index column, double value) {
      if (const int slot = map_.slot(column); slot != ColumnMap::absent) {
        values[slot] = narrow<T>((value - centring * centre[slot]) * scale);
      } else {
        unseen += value * scale * (value * scale);
      }
    });
    return unseen + (form_ == Form::Product && is_rbf() ? squared_norm(values, head_) : 0);
  }

  template <Real T>
  double encode_sparse(const Row& row, Index room, T* values, int* slots, Point<T>& point) const {
    Index front = 0;
    Index back = room;
    double norm = 0;
    row.for_each([&](Index column, double value) {
      if (value == 0) return;
      const T encoded = narrow<T>(value * scale_);
      norm += double{encoded} * double{encoded};
      const int slot = map_.slot(column);
      if (slot == ColumnMap::absent) return;
      const Index at = slot < head_ ? front++ : --back;
      values[at] = encoded;
      slots[at] = slot;
    });
    if (front < back) {
      std::copy(values + back, values + room, values + front);
      std::copy(slots + back, slots + room, slots + front);
    }
    point.head = static_cast<int>(front);
    point.size = static_cast<int>(front + room - back);
    return norm;
  }

  template <Real T>
  static double squared_norm(const T* values, Index size) {
    double even = 0;
    double odd = size % 2 != 0 ? double{values[size - 1]} * double{values[size - 1]} : 0;
    for (Index k = 0; k + 1 < size; k += 2) {
      even += double{values[k]} * double{values[k]};
      odd += double{values[k + 1]} * double{values[k + 1]};
    }
    return even + odd;
  }

  /// Picks dense or sparse, and the centre, from a spread of rows.
  void survey(const Samples& x) {
    const Index step = 1 + x.rows() / 256;
    const auto seen = static_cast<double>(std::max<Index>(1, ceil_div(x.rows(), step)));
    for (Index i = 0; i < x.rows(); i += step) {
      x.row(i).for_each([&](Index column, double value) {
        centre_[map_.slot(column)] += value;
        row_entries_ += value != 0 ? 1 : 0;
      });
    }
    row_entries_ /= seen;
    const bool sparse = head_ > 32 && 4 * row_entries_ < static_cast<double>(head_);
    form_ = sparse ? Form::Sparse : Form::Product;
    for (double& value : centre_) value = is_rbf() && !sparse ? value / seen : 0;
  }

  void measure(const Samples& x, int threads) {
    const double centre_norm = squared_norm(centre_.data(), head_);
    norms_.resize(x.rows());
    parallel_chunks(x.rows(), x.rows_per_chunk(), threads, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        double sum = 0;
        double centre_seen = 0;
        x.row(i).for_each([&](Index column, double value) {
          const double centre = centre_[map_.slot(column)];
          sum += (value - centre) * (value - centre);
          centre_seen += centre * centre;
        });
        norms_[i] = sum + (x.row(i).size < head_ ? std::max(0.0, centre_norm - centre_seen) : 0);
      }
    });
    for (const double norm : norms_) largest_norm_ = std::max(largest_norm_, norm);
  }

  /// Differences cost little on few features, and are needed on points far from the centre.
  void avoid_cancellation(const Samples& x) {
    if (form_ == Form::Product) {
      if (head_ <= 32 || reach() > 64) form_ = Form::Difference;
    } else if (reach() > 1e4 &&
               x.rows() * head_ <= std::max(Index{1} << 22U, 16 * x.stored_values())) {
      form_ = Form::Difference;
    } else if (reach() > 1e8) {
      require(x.rows() * head_ <= Index{1} << 28U,
              {"x holds sparse rows so large (gamma |x|^2 = ", reach(),
               ") that distances between them are lost to rounding; scale x or lower gamma"});
      form_ = Form::Difference;
    }
  }

  /// A column is worth holding densely if about one row in twenty has it, or if all are few.
  void split_columns(const Samples& x) {
    if (map_.size() <= 512) return;
    std::vector<Index> counts(map_.size());
    for (Index i = 0; i < x.rows(); ++i) {
      x.row(i).for_each(
          [&](Index column, double value) { counts[map_.slot(column)] += value != 0; });
    }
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
  double scale_ = 1;
  double row_entries_ = 0;
  double largest_norm_ = 0;
};

}  // namespace hinge::detail
