#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "hinge/detail/compute/encoding.hpp"

namespace hinge::detail {

/// The most points to pack together, and to stream past them at once: both then stay in cache.
inline constexpr Index max_packed = 2048;
inline constexpr Index max_streamed = 96;

/// Computes blocks of kernel values. It packs a set of points once, and then streams other points
/// past them.
template <Real T>
class Panels {
 public:
  /// The encoding must outlive it.
  Panels(const Encoding& encoding, Points<T> points, Threads threads = 1)
      : formula_(encoding.formula()),
        form_(encoding.form()),
        depth_(encoding.head()),
        size_(std::ssize(points)),
        values_(round_up(size_, width) * depth_),
        offsets_(round_up(size_, width), 0) {
    const auto cycles = static_cast<double>(size_ * depth_);
    parallel_chunks(size_, width, threads_for(cycles, threads), [&](Index first, Index count) {
      pack(points.subspan(first, count), values_.data() + first * depth_);
      for (Index j = first; j < first + count; ++j) offsets_[j] = points[j].offset;
    });
    if (encoding.tail() > 0) index_rare_columns(points, encoding.tail());
  }

  Index stride() const { return round_up(size_, row_padding); }

  /// For up to max_streamed points, sets out[r * stride() + j] = K(points[r], packed point j).
  template <Real Out>
  void fill(Points<T> points, Out* out) const {
    sweep(points, [&](const Tile<T>& tile, Index top, Index first) {
      copy_tile(tile, out + top * stride() + first, stride());
    });
  }

  /// Adds each point's weighted sum of those values to out[r]. The weights are padded with zeros.
  void multiply(Points<T> points, const double* weights, double* out) const {
    alignas(64) std::array<double, max_streamed * max_lanes> totals;
    std::fill_n(totals.data(), points.size() * max_lanes, 0.0);
    sweep(points, [&](const Tile<T>& tile, Index top, Index first) {
      weigh_tile(tile, weights + first, &totals[top * max_lanes]);
    });
    for (Index r = 0; r < std::ssize(points); ++r)
      out[r] += sum_over(max_lanes, [&](Index lane) { return totals[r * max_lanes + lane]; });
  }

 private:
  /// Calls deliver(a tile of kernel values, its first row, its first column) for each tile.
  void sweep(Points<T> points, FunctionRef<void(const Tile<T>&, Index, Index)> deliver) const {
    const Index count = std::ssize(points);
    const TileLoops<T>& loops = formula_.template loops<T>();
    const bool has_rare = !rare_.starts.empty();
    const Index rare_size = has_rare ? count * stride() + width : 0;  // tiles read whole panels
    Scratch<T> rare(rare_size);
    std::fill_n(rare.data(), rare_size, T{0});
    if (has_rare) loops.rare(rare_, points, rare.data(), stride());
    const bool is_distance = formula_.traits.is_distance;

    const bool has_offsets =
        is_distance && (form_ != Form::Direct ||
                        std::ranges::any_of(points, [](auto& point) { return point.offset != 0; }));
    const auto sum = form_ == Form::Direct     ? loops.direct
                     : form_ == Form::Expanded ? loops.expanded
                                               : loops.sparse;
    const Index height = count == 1 ? 1 : std::min(tile_height, round_up(count, tile_rows));
    const Index span = tile_height / height * width;

    alignas(64) std::array<T, tile_height * width> sums;
    const auto factor = static_cast<T>(form_ == Form::Direct ? 1 : formula_.overlap_factor);
    for (Index first = 0; first < size_; first += span) {
      const Index columns = std::min(span, stride() - first);
      // The profile reads past the last column, up to the end of its panel.
      for (Index r = 0; r < height && columns % width != 0; ++r)
        std::fill(&sums[r * span + columns], sums.data() + r * span + round_up(columns, width),
                  T{0});
      for (Index top = 0; top < count; top += height) {
        const Tile<T> tile{points.subspan(top, std::min(height, count - top)),
                           values_.data() + first * depth_,
                           depth_,
                           columns,
                           sums.data(),
                           span,
                           has_rare ? &rare[top * stride() + first] : nullptr,
                           stride(),
                           has_offsets ? &offsets_[first] : nullptr,
                           factor};
        sum(tile);
        formula_.profile(tile);
        deliver(tile, top, first);
      }
    }
  }

  static constexpr Index width = panel_width<T>;

  /// A tile this high and a panel wide fits the first-level cache, and is enough work to hide the
  /// calls to the kernel's own loops. A lower tile is wider.
  static constexpr Index tile_height = 4 * tile_rows;

  void pack(Points<T> points, T* panel) const {
    if (form_ == Form::Sparse || std::ssize(points) < width) {
      std::fill_n(panel, width * depth_, T{0});
    }
    if (form_ == Form::Sparse) {
      for (const Point<T>& point : points) {
        for (Index k = 0; k < point.head; ++k) panel[point.slots[k] * width] = point.values[k];
        ++panel;
      }
      return;
    }
    constexpr Index stretch = 64;  // of features, so that the lines being written stay in cache
    for (Index first = 0; first < depth_; first += stretch) {
      const Index end = std::min(first + stretch, depth_);
      for (Index j = 0; j < std::ssize(points); ++j) {
        const T* const values = points[j].values;
        // There are too many points for the processor to foresee each one's next stretch.
        for (Index k = end; k < std::min(end + stretch, depth_); k += 8) prefetch(values + k);
        for (Index k = first; k < end; ++k) panel[k * width + j] = values[k];
      }
    }
  }

  /// Where there are more columns than entries, columns share lists, so that the index is never
  /// much larger than the points.
  void index_rare_columns(Points<T> points, Index columns) {
    Index entries = 0;
    for (const Point<T>& point : points) entries += point.size - point.head;
    const auto lists =
        std::bit_ceil(static_cast<unsigned>(std::min({columns, 4 * entries, Index{1} << 30U})));
    auto& [mask, starts, list] = rare_;
    mask = static_cast<int>(lists - 1);
    starts.assign(lists + 1, 0);
    for (const Point<T>& point : points) {
      for (int k = point.head; k < point.size; ++k) ++starts[point.slots[k] & mask];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    list.resize(entries);
    for (auto j = static_cast<int>(size_); j-- > 0;) {
      const Point<T>& point = points[j];
      for (int k = point.head; k < point.size; ++k)
        list[--starts[point.slots[k] & mask]] = {j, point.slots[k], point.values[k]};
    }
  }

  const Formula& formula_;
  Form form_;
  Index depth_;
  Index size_;
  Buffer<T> values_;
  Buffer<T> offsets_;
  RareColumns<T> rare_;
};

}  // namespace hinge::detail
