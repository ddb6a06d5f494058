#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hinge/compute/survey.hpp"

namespace hinge::detail {

/// A sample as the vector code reads it: `head` values in the head's columns, then the tail's.
template <Real T>
struct Point {
  const T* values;
  const int* slots;  ///< Sparse form only.
  int head;
  int size;
  T offset;  ///< This point's own term in the profile's argument.
};

/// Turns rows into points, such that each kernel is a profile of
/// slope * (the combination of x and z) + offset(x) + offset(z).
class Encoding : public Survey {
 public:
  Encoding(const BuiltinKernel& kernel, const Samples& x, Threads threads)
      : Survey(kernel, x, threads) {
    if (!kernel.uses_gamma()) return;
    // A power of two brings any scale into single precision's range, and rounds nothing.
    scale_ = std::exp2(std::round(std::log2(*kernel.gamma) / 2));
    const double gamma = *kernel.gamma / scale_ / scale_;
    // The profiles of RBF and sigmoid take powers of two.
    if (is_rbf()) {
      norm_factor_ = -gamma * std::numbers::log2e;
      slope_ = form() == Form::Difference ? norm_factor_ : -2 * norm_factor_;
    } else {
      const double unit = kernel.type == KernelType::Sigmoid ? 2 * std::numbers::log2e : 1;
      slope_ = gamma * unit;
      offset_ = kernel.coef0 / 2 * unit;
    }
  }

  double slope() const { return slope_; }

  /// The most values that encoding this row writes.
  Index room_for(const Row& row) const { return form() == Form::Sparse ? row.size : head(); }

  /// The row as a point kept in the given memory; `slots` is used by the sparse form only. Columns
  /// that the data never had still count in the RBF distance.
  template <Real T>
  Point<T> encode(const Row& row, Index room, T* values, int* slots) const {
    Point<T> point{values, slots, static_cast<int>(head()), static_cast<int>(head()), 0};
    const double norm = form() == Form::Sparse ? encode_sparse(row, room, values, slots, point)
                                               : encode_dense(row, values);
    point.offset = narrow<T>(is_rbf() ? norm_factor_ * norm : offset_, 1e36);
    return point;
  }

 private:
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
    const double centring = std::same_as<T, double> && form() == Form::Difference ? 0 : 1;
    const auto put = [values, centring, centre = centre().data(), scale = scale_](Index slot,
                                                                                  double value) {
      values[slot] = narrow<T>((value - centring * centre[slot]) * scale);
    };
    double unseen = 0;
    if (!row.sparse && row.size == head() && head() > 0 && map().columns().back() == head() - 1) {
      row.for_each(put);
    } else {
      for (Index slot = 0; slot < head(); ++slot) put(slot, 0);
      row.for_each([&](Index column, double value) {
        if (const int slot = map().slot(column); slot != ColumnMap::absent) return put(slot, value);
        unseen += value * scale_ * (value * scale_);
      });
    }
    if (form() != Form::Product || !is_rbf()) return unseen;
    return unseen +
           sum_over(head(), [values](Index k) { return double{values[k]} * double{values[k]}; });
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
      const int slot = map().slot(column);
      if (slot == ColumnMap::absent) return;
      const Index at = slot < head() ? front++ : --back;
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

  double scale_ = 1;
  double slope_ = 1;
  double norm_factor_ = 0;
  double offset_ = 0;
};

}  // namespace hinge::detail
