#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "hinge/detail/compute/rounding.hpp"
#include "hinge/detail/data/column_map.hpp"

namespace hinge::detail {

/// How the sum over the features is taken.
enum class Form {
  Direct,    ///< Dense points, term by term.
  Expanded,  ///< Dense, centred points, as |x|^2 + |z|^2 - 2 x.z. It is quicker, but can cancel.
  Sparse,    ///< Over the features that both points have.
};

/// What a kernel matrix's values cost, and how far they can be trusted.
struct Estimates {
  double single_cost = 0;  ///< Roughly, the cycles that one value takes in single precision,
  double double_cost = 0;  ///< and in double.
  double single_error = unknown_error;  ///< A rough bound on one value's error in single precision.
  double largest = 0;                   ///< The largest size of a value, if that is known.
  double amplification = 0;  ///< How many times a double's rounding of that size a value is off by.
  bool fades = false;        ///< Whether single_error holds for new samples however large they are.
  bool vectorised = false;
};

/// Chooses from the data how a kernel's sums are taken, and turns rows into points of that form.
class Encoding {
 public:
  Encoding(Formula formula, const Samples& x, Threads threads)
      : formula_(std::move(formula)),
        map_(ColumnMap::of(x, threads)),
        head_(map_.size()),
        centre_(head_) {
    choose_storage(x);
    const Index chunk = x.rows_per_chunk();
    std::vector<double> largest(ceil_div(x.rows(), chunk));
    parallel_chunks(x.rows(), chunk, threads, [&](Index first, Index count) {
      double norm = 0;
      for (Index i = first; i < first + count; ++i)
        norm = std::max(norm, x.counts(i) ? norm_of(x.row(i)) : 0);
      largest[first / chunk] = norm;
    });
    for (const double norm : largest) largest_norm_ = std::max(largest_norm_, norm);
    const ProfileSamples profile(formula_, largest_norm_);
    if (formula_.traits.is_distance) avoid_cancellation(x, profile);
    if (form_ == Form::Sparse) split_columns(x, threads);
    estimate(profile);
  }

  const Formula& formula() const { return formula_; }
  Form form() const { return form_; }
  const Estimates& estimates() const { return estimates_; }

  /// A row's Formula::norm, measured from the centre.
  double norm_of(const Row& row) const {
    if (!has_centre_) return formula_.norm(row);
    Scratch<double> values(head_);
    const double unseen = write_dense(row, true, values.data());
    return unseen + formula_.norm(Row::of(values.data(), head_));
  }

  /// The slots below `head` are held densely. The `tail` others are rare, and are held as lists.
  Index head() const { return head_; }
  Index tail() const { return map_.size() - head_; }

  /// Whether even double precision loses too much to cancellation, so that sums must be exact.
  bool needs_exact_sums() const {
    return estimates_.amplification >
           (formula_.is_product ? product_amplification : exact_amplification);
  }

  /// Whether a new row lies so far beyond the data that the error estimate does not cover it.
  bool is_beyond(const Row& row) const {
    return !estimates_.fades &&
           norm_of(row) > (formula_.traits.is_distance ? 4 : 1) * largest_norm_;
  }

  /// The error of a sum in double precision, from the total size of its terms and their number.
  double double_error(double terms) const {
    return double_roundoff * std::max(1.0, std::sqrt(row_entries_) / 4) * terms;
  }

  /// The most values that encoding this row writes.
  Index room_for(const Row& row) const { return form_ == Form::Sparse ? row.size : head_; }

  /// The row as a point that is kept in the given memory. Only the sparse form uses `slots`.
  template <Real T>
  Point<T> encode(const Row& row, Index room, T* values, int* slots) const {
    Point<T> point{values, slots, static_cast<int>(head_), static_cast<int>(head_), 0};
    // Centring rounds the values, so double precision takes differences of them as they are.
    const bool centred = std::same_as<T, float> || form_ != Form::Direct;
    double offset = form_ == Form::Sparse ? write_sparse(row, room, values, slots, point)
                                          : write_dense(row, centred, values);
    if (form_ != Form::Direct && formula_.traits.is_distance)
      offset += formula_.norm(Row::of(values, point.size));
    point.offset = narrow<T>(offset, 1e36);
    return point;
  }

 private:
  /// Up to this many features, the profile costs more than the sum, so the safest form is used.
  static constexpr Index few_features = 32;

  /// How much cancellation each form may suffer. The expanded one must leave single precision five
  /// digits. The sparse one is kept for longer, since dense copies cost memory. Past the last, a
  /// double has only six digits left.
  static constexpr double expanded_amplification = 64;
  static constexpr double sparse_amplification = 1e4;
  static constexpr double exact_amplification = 1e10;

  /// A product's error reaches every pair of rows, and not only those that nearly coincide.
  static constexpr double product_amplification = 5e5;

  /// Rounds to T. A sample that is too far away for single precision stays far away, and finite.
  template <Real T>
  static T narrow(double value, double limit = largest_single) {
    if constexpr (std::same_as<T, float>) value = std::min(std::max(value, -limit), limit);
    return static_cast<T>(value);
  }

  /// Chooses dense or sparse points, and a centre that keeps dense points' values small.
  void choose_storage(const Samples& x) {
    const std::vector<Index> sample = x.sampled_rows();
    Index entries = 0;
    for (const Index i : sample) {
      x.row(i).walk([&](Index column, double value) {
        centre_[map_.slot(column)] += value;
        entries += value != 0 ? 1 : 0;
      });
    }
    const auto seen = static_cast<double>(std::max<std::size_t>(sample.size(), 1));
    row_entries_ = static_cast<double>(entries) / seen;
    if (head_ > few_features && 4 * row_entries_ < static_cast<double>(head_)) form_ = Form::Sparse;
    has_centre_ = formula_.traits.shift_invariant && form_ != Form::Sparse;
    for (double& value : centre_) value = has_centre_ ? value / seen : 0;
  }

  /// The total size of the terms that make up a sum, which its rounding is in proportion to.
  double terms_of(Form form, double sum) const {
    if (!formula_.traits.is_distance) return largest_norm_;
    return form == Form::Direct ? sum : 2 * largest_norm_;
  }

  double amplification(Form form, const ProfileSamples& profile) const {
    const double error =
        profile.effect_of([&](double sum) { return double_error(terms_of(form, sum)); });
    return error > 0 ? error / profile.largest() / (2 * double_roundoff) : 0;
  }

  /// A distance that comes from norms and overlaps loses digits far from the centre.
  void avoid_cancellation(const Samples& x, const ProfileSamples& profile) {
    if (form_ == Form::Direct &&
        (head_ <= few_features || formula_.loops<float>().expanded == nullptr))
      return;
    const double loss = amplification(Form::Expanded, profile) * double_roundoff / double_error(1);
    if (form_ == Form::Direct) {
      if (loss <= expanded_amplification) form_ = Form::Expanded;
      return;
    }
    // Dense copies of sparse rows are allowed more memory if exact sums are the only other way.
    const Index room = (loss > exact_amplification ? 128 : 16) * x.stored_values();
    if (loss > sparse_amplification && x.rows() * head_ <= std::max(Index{1} << 20U, room))
      form_ = Form::Direct;
  }

  /// A column is worth holding densely if about one row in twenty has it, or if all are few.
  void split_columns(const Samples& x, Threads threads) {
    if (map_.size() <= 512) return;
    std::vector<Index> counts(map_.size());
    x.for_each_row(threads, [&](Index i) {
      x.row(i).walk([&](Index column, double value) { counts[map_.slot(column)] += value != 0; });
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

  void estimate(const ProfileSamples& profile) {
    // The costs were measured on x86-64: half a cycle for the profile, and the rest for the terms.
    const double terms =
        form_ == Form::Sparse ? row_entries_ / 12 : static_cast<double>(head_) / 32;
    const double cost = 0.5 + formula_.traits.cost * terms;
    const bool squares_directly =
        form_ == Form::Direct && formula_.loops<float>().expanded != nullptr;
    const double error = profile.own_single_error() + profile.effect_of([&](double sum) {
      // In single precision the points themselves are rounded, and tiny terms underflow.
      const double size = squares_directly ? sum + 2 * std::sqrt(sum * largest_norm_) +
                                                 single_roundoff * largest_norm_
                                           : terms_of(Form::Expanded, sum);
      return single_roundoff * size + 1e-36;
    });
    estimates_ = {
        cost, 2 * cost, error, profile.largest(), amplification(form_, profile), profile.fades(),
        true};
  }

  /// What a value in a column that the data never had adds to every sum.
  double unseen_term(double value) const { return formula_.term(value, 0); }

  /// This and the next return the terms of columns that the data never had.
  template <Real T>
  double write_dense(const Row& row, bool centred, T* values) const {
    const auto put = [values, centring = centred ? 1.0 : 0.0, centre = centre_.data()](
                         Index slot, double value) {
      values[slot] = narrow<T>(value - centring * centre[slot]);
    };
    double unseen = 0;
    if (!row.sparse && row.size == head_ && head_ > 0 && map_.columns().back() == head_ - 1) {
      row.for_each(put);
    } else {
      for (Index slot = 0; slot < head_; ++slot) put(slot, 0);
      row.for_each([&](Index column, double value) {
        if (const int slot = map_.slot(column); slot != ColumnMap::absent) return put(slot, value);
        unseen += unseen_term(value);
      });
    }
    return unseen;
  }

  template <Real T>
  double write_sparse(const Row& row, Index room, T* values, int* slots, Point<T>& point) const {
    Index front = 0;
    Index back = room;
    double unseen = 0;
    row.for_each([&](Index column, double value) {
      if (value == 0) return;
      const int slot = map_.slot(column);
      if (slot == ColumnMap::absent) return void(unseen += unseen_term(value));
      const Index at = slot < head_ ? front++ : --back;
      values[at] = narrow<T>(value);
      slots[at] = slot;
    });
    if (front < back) {
      std::copy(values + back, values + room, values + front);
      std::copy(slots + back, slots + room, slots + front);
    }
    point.head = static_cast<int>(front);
    point.size = static_cast<int>(front + room - back);
    return unseen;
  }

  Formula formula_;
  ColumnMap map_;
  Index head_;
  std::vector<double> centre_;

  Form form_ = Form::Direct;
  bool has_centre_ = false;
  double row_entries_ = 0;
  double largest_norm_ = 0;
  Estimates estimates_;
};

}  // namespace hinge::detail
