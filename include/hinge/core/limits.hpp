#pragma once

#include "hinge/core/index.hpp"

namespace hinge {

/// Eigen's sparse matrices count rows, columns and entries in an `int`.
inline constexpr Index max_rows = 2'147'483'646;
inline constexpr Index max_entries = 2'147'483'647;
inline constexpr Index max_feature_index = 2'147'483'646;

/// One-against-one trains k(k - 1)/2 machines: over eight million at this limit.
inline constexpr Index max_classes = 4096;

/// The longest line of a text file: room for over ten million features in one row.
inline constexpr Index max_line_bytes = Index{256} << 20U;

inline constexpr double max_c = 1e30;

}  // namespace hinge
