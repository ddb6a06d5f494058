#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "hinge/io/dataset.hpp"
#include "hinge/io/libsvm_ranges.hpp"

namespace svm {

/// The least and greatest value of the labels and of each feature, gathered batch by batch.
class Survey {
 public:
  void add(const hinge::Dataset& batch) {
    for (const double label : batch.y) labels_.add(label);
    for (hinge::Index k = 0; k < batch.x.nonZeros(); ++k) {
      features_[batch.x.innerIndexPtr()[k]].add(batch.x.valuePtr()[k]);
    }
    values_ += batch.x.nonZeros();
  }

  hinge::Index rows() const { return labels_.count; }
  hinge::Index values() const { return values_; }
  const hinge::Interval& labels() const { return labels_.range; }

  /// The features that are not always zero, by ascending index.
  std::vector<hinge::LibsvmRanges::Feature> features() const {
    std::vector<hinge::LibsvmRanges::Feature> found;
    found.reserve(features_.size());
    for (auto [index, extent] : features_) {
      if (extent.count < rows()) extent.add(0);
      found.push_back({index, extent.range});
    }
    std::ranges::sort(found, [](auto& a, auto& b) { return a.index < b.index; });
    return found;
  }

 private:
  struct Extent {
    void add(double value) {
      if (count++ == 0) range = {value, value};
      range = {std::min(range.lower, value), std::max(range.upper, value)};
    }

    hinge::Interval range;
    hinge::Index count = 0;
  };

  Extent labels_;
  std::unordered_map<int, Extent> features_;
  hinge::Index values_ = 0;
};

}  // namespace svm
