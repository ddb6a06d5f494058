#pragma once

#include <cstddef>

namespace hinge {

/// Sizes and positions, signed and 64 bits wide like Eigen's.
using Index = std::ptrdiff_t;

/// Eigen's sparse matrices count rows, columns and entries in an `int`.
inline constexpr Index max_rows = 2'147'483'646;
inline constexpr Index max_entries = 2'147'483'647;
inline constexpr Index max_feature_index = 2'147'483'646;

/// One-against-one trains k(k - 1)/2 machines: over eight million at this limit.
inline constexpr Index max_classes = 4096;

/// The longest line of a text file: room for over ten million features in one row.
inline constexpr Index max_line_bytes = Index{256} << 20U;

inline constexpr double max_c = 1e30;

/// The largest size of a feature or a target. Beyond it, sums of squares could overflow.
inline constexpr double max_value = 1e120;

/// How deeply sums, products and multiples of kernels may nest.
inline constexpr int max_kernel_depth = 256;

}  // namespace hinge
