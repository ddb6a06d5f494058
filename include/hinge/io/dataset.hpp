#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "hinge/core/concepts.hpp"
#include "hinge/core/error.hpp"
#include "hinge/data/columns.hpp"
#include "hinge/detail/core/parallel.hpp"

namespace hinge {

/// The samples of a file, one a row, and their labels. Column 0 of x is its first feature.
struct Dataset {
  SparseRowMatrix x;
  Eigen::VectorXd y;
};

/// Whether a file's rows must start with a label. If not, either all do or none does.
enum class LabelColumn { Required, Optional };

/// Consecutive sparse rows, on their way into a Dataset. Entries past the last end are ignored.
struct DatasetRows {
  std::vector<double> labels;
  std::vector<int> ends;
  std::vector<int> indices;
  std::vector<double> values;
  Index width = 0;

  Index entries() const { return ends.empty() ? 0 : ends.back(); }
};

/// Gathers rows straight into the storage that the matrix will own, so that it is never copied.
class DatasetBuilder {
 public:
  explicit DatasetBuilder(std::string_view name) : name_(name) {}

  Index rows() const { return std::ssize(ends_); }

  /// `growth` is the expected ratio of the final size to the size after these parts.
  void append(std::span<const DatasetRows> parts, double growth, int threads) {
    std::vector<Index> starts(parts.size());
    Index size = entries_.size();
    for (Index k = 0; k < std::ssize(parts); ++k) {
      starts[k] = size;
      size += parts[k].entries();
      require(size <= max_entries, {name_, " has over the limit of ", max_entries, " values"});
      require(rows() + std::ssize(parts[k].ends) <= max_rows,
              {name_, " has over the limit of ", max_rows, " rows"});
      for (const int end : parts[k].ends) ends_.push_back(static_cast<int>(starts[k] + end));
      labels_.append_range(parts[k].labels);
      width_ = std::max(width_, parts[k].width);
    }
    entries_.resize(size, growth - 1);
    detail::parallel_for(std::ssize(parts), threads, [&](Index k) {
      std::copy_n(parts[k].indices.data(), parts[k].entries(), entries_.indexPtr() + starts[k]);
      std::copy_n(parts[k].values.data(), parts[k].entries(), entries_.valuePtr() + starts[k]);
    });
  }

  /// Eigen 3.4 cannot move a sparse matrix, so callers return this directly, which copies nothing.
  Dataset finish() {
    Dataset data;
    data.x.resize(rows(), width_);
    std::ranges::copy(ends_, data.x.outerIndexPtr() + 1);
    data.x.data().swap(entries_);
    data.y.resize(std::ssize(labels_));
    std::ranges::copy(labels_, data.y.data());
    return data;
  }

 private:
  std::string_view name_;
  SparseRowMatrix::Storage entries_;
  std::vector<int> ends_;
  std::vector<double> labels_;
  Index width_ = 0;
};

}  // namespace hinge
