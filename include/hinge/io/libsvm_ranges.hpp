#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/data/scaling.hpp"
#include "hinge/detail/io/scanner.hpp"
#include "hinge/io/files.hpp"

// The files that svm-scale saves with -s and applies with -r.
namespace hinge {

struct Interval {
  double lower = 0;
  double upper = 0;

  bool operator==(const Interval&) const = default;
};

/// Each listed feature is mapped linearly from its own interval to `limits`. Features that are not
/// listed, or whose interval is a point, become zero.
struct LibsvmRanges {
  struct Feature {
    int index = 0;
    Interval range;

    bool operator==(const Feature&) const = default;
  };
  struct Target {
    Interval limits;
    Interval range;

    bool operator==(const Target&) const = default;
  };

  Interval limits{-1, 1};
  std::vector<Feature> features = {};  ///< By ascending index.
  std::optional<Target> target = std::nullopt;

  bool operator==(const LibsvmRanges&) const = default;

  /// The same map, for the columns that read_libsvm gives.
  Scaling scaling(FirstIndex first = FirstIndex::One) const {
    std::vector<ColumnScale> columns;
    for (const auto& [index, range] : features) {
      if (range.lower == range.upper) continue;
      const auto column = static_cast<int>(index - file_index(0, first));
      require(column >= 0, {"the ranges list index ", index, "; pass FirstIndex::Zero"});
      const double factor = (limits.upper - limits.lower) / (range.upper - range.lower);
      columns.push_back({column, range.lower - limits.lower / factor, factor});
    }
    return {std::move(columns), false};
  }
};

/// The ranges with which svm-scale prepares data for a model, given its scaling() and layout().
inline LibsvmRanges to_libsvm_ranges(const Scaling& scaling, const Layout& layout,
                                     FirstIndex first = FirstIndex::One) {
  std::vector<ColumnScale> columns = scaling.columns();
  if (scaling.keeps_others()) {
    constexpr Index most = Index{1} << 24U;
    require(layout.columns <= most, {"a range file would have to list all ", layout.columns,
                                     " features, and the limit is ", most});
    const Index listed = std::ssize(columns);
    for (Index column = 0, k = 0; column < layout.columns; ++column) {
      while (k < listed && columns[k].column < column) ++k;
      if (k == listed || columns[k].column != column) columns.push_back({static_cast<int>(column)});
    }
    std::ranges::sort(columns, [](const auto& a, const auto& b) { return a.column < b.column; });
  }
  LibsvmRanges ranges;
  for (const ColumnScale& scale : columns) {
    const auto index = static_cast<int>(file_index(scale.column, first));
    require(index > 0 || scale(0) == 0,
            {"LIBSVM's svm-scale cannot shift feature 0; number the features from 1, or ",
             "train without scaling"});
    require(scale.factor >= 0, {"svm-scale cannot reverse feature ", index});
    const double reach = scale.factor == 0 ? 0 : 1 / scale.factor;
    ranges.features.push_back({index, {scale.offset - reach, scale.offset + reach}});
  }
  return ranges;
}

inline void write_libsvm_ranges(const std::filesystem::path& path, const LibsvmRanges& ranges) {
  const auto interval_line = [](const Interval& interval) {
    return number_text(interval.lower) + ' ' + number_text(interval.upper) + '\n';
  };
  write_atomically(path, [&](std::ostream& file) {
    if (const auto& target = ranges.target) {
      file << "y\n" << interval_line(target->limits) << interval_line(target->range);
    }
    file << "x\n" << interval_line(ranges.limits);
    for (const auto& [index, range] : ranges.features) file << index << ' ' << interval_line(range);
  });
}

inline LibsvmRanges read_libsvm_ranges(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  const std::string name = path.string();
  detail::TextLines lines(file, name);
  const auto next = [&] {
    require(lines.next(), {name, " is cut short: it ends before the limits of x"});
  };
  const auto read_interval = [&](bool may_be_a_point) {
    const Interval interval{lines.number("the lower end"), lines.number("the upper end")};
    lines.end_line();
    if (interval.lower > interval.upper || (interval.lower == interval.upper && !may_be_a_point)) {
      lines.refuse(
          {"the lower end, ", interval.lower, ", is not below the upper, ", interval.upper});
    }
    return interval;
  };
  LibsvmRanges ranges;
  next();
  std::string_view section = lines.word();
  if (section == "y") {
    lines.end_line();
    ranges.target = {(next(), read_interval(false)), (next(), read_interval(true))};
    next();
    section = lines.word();
  }
  if (section != "x") lines.refuse({excerpt(section), ": expected x, as in a range file"});
  lines.end_line();
  next();
  ranges.limits = read_interval(false);
  for (int previous = -1; lines.next();) {
    const int index = lines.integer("the index", 0, max_feature_index);
    if (index <= previous) {
      lines.refuse({"indices must ascend, but ", index, " follows ", previous});
    }
    ranges.features.push_back({index, read_interval(true)});
    previous = index;
  }
  return ranges;
}

}  // namespace hinge
