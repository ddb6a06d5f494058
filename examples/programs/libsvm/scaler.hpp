#pragma once

#include <cmath>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "hinge/core/concepts.hpp"
#include "hinge/io/dataset.hpp"
#include "hinge/io/libsvm_ranges.hpp"

namespace svm {

using hinge::append_rounded;

/// Maps `range` to `limits`. Unlike hinge::Scaling's offset and factor, it hits both ends and the
/// middle exactly, so that no zero is printed as 1e-16.
inline double rescale(double value, const hinge::Interval& range, const hinge::Interval& limits) {
  if (value == range.lower) return limits.lower;
  if (value == range.upper) return limits.upper;
  const double scaled = limits.lower + (limits.upper - limits.lower) * (value - range.lower) /
                                           (range.upper - range.lower);
  if (!std::isfinite(scaled)) {
    fail({"cannot scale ", value, " by the range from ", range.lower, " to ", range.upper});
  }
  return scaled;
}

/// Writes scaled rows as text. The ranges must outlive it.
class Scaler {
 public:
  explicit Scaler(const hinge::LibsvmRanges& ranges) : ranges_(ranges) {
    for (const Feature& feature : ranges.features) {
      features_[feature.index] = &feature;
      std::string text;
      if (append(text, feature, 0) > 0) moved_zeros_.emplace_back(feature.index, text);
    }
  }

  bool knows(int index) const { return features_.contains(index); }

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
      if (const auto known = features_.find(it.index()); known != features_.end()) {
        count += append(text, *known->second, it.value());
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
    hinge::append_number(text, feature.index);
    text += ':';
    append_rounded(text, scaled, 6);
    text += ' ';
    return 1;
  }

  const hinge::LibsvmRanges& ranges_;
  std::unordered_map<int, const Feature*> features_;      ///< By index.
  std::vector<std::pair<int, std::string>> moved_zeros_;  ///< What an absent feature becomes.
};

}  // namespace svm
