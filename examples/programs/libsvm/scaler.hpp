#pragma once

#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "hinge/data/eigen.hpp"
#include "hinge/io/dataset.hpp"
#include "hinge/io/libsvm_ranges.hpp"

namespace svm {

using hinge::detail::append_rounded;

/// Maps `range` to `limits`. Unlike hinge::Scaling's offset and factor, it hits both ends and the
/// middle exactly, so that no zero is printed as 1e-16.
inline double rescale(double value, const hinge::Interval& range, const hinge::Interval& limits) {
  if (value == range.lower) return limits.lower;
  if (value == range.upper) return limits.upper;
  const double scaled = limits.lower + (limits.upper - limits.lower) * (value - range.lower) /
                                           (range.upper - range.lower);
  if (!hinge::detail::is_finite(scaled)) {
    fail({"cannot scale ", value, " by the range from ", range.lower, " to ", range.upper});
  }
  return scaled;
}

/// Writes scaled rows as text. The ranges must outlive it.
class Scaler {
 public:
  explicit Scaler(const hinge::LibsvmRanges& ranges) : ranges_(ranges) {
    std::vector<int> indices;
    for (const Feature& feature : ranges.features) {
      indices.push_back(feature.index);
      std::string text;
      if (append(text, feature, 0) > 0) moved_zeros_.emplace_back(feature.index, text);
    }
    slots_ = hinge::detail::ColumnMap(std::move(indices));
  }

  bool knows(int index) const { return slots_.slot(index) != hinge::detail::ColumnMap::absent; }

  /// Appends row i's line, and returns the number of features on it.
  Index append_row(std::string& text, const hinge::Dataset& batch, Index i) const {
    const auto& target = ranges_.target;
    append_rounded(text, target ? rescale(batch.y[i], target->range, target->limits) : batch.y[i],
                   17);
    text += ' ';
    Index count = 0;
    auto zero = moved_zeros_.begin();
    for (hinge::SparseRowMatrix::InnerIterator it(batch.x, i); it; ++it) {
      for (; zero != moved_zeros_.end() && zero->first <= it.index(); ++zero) {
        if (zero->first < it.index()) text += zero->second, ++count;
      }
      if (knows(it.index())) {
        count += append(text, ranges_.features[slots_.slot(it.index())], it.value());
      }
    }
    for (; zero != moved_zeros_.end(); ++zero) text += zero->second, ++count;
    text += '\n';
    return count;
  }

 private:
  using Feature = hinge::LibsvmRanges::Feature;

  Index append(std::string& text, const Feature& feature, double value) const {
    if (feature.range.lower == feature.range.upper) return 0;
    const double scaled = rescale(value, feature.range, ranges_.limits);
    if (scaled == 0) return 0;
    hinge::detail::append_number(text, feature.index);
    text += ':';
    append_rounded(text, scaled, 6);
    text += ' ';
    return 1;
  }

  const hinge::LibsvmRanges& ranges_;
  hinge::detail::ColumnMap slots_;
  std::vector<std::pair<int, std::string>> moved_zeros_;  ///< What an absent feature becomes.
};

}  // namespace svm
