#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/compute/encoding.hpp"
#include "hinge/compute/functions.hpp"
#include "hinge/compute/tiles.hpp"
#include "hinge/core/buffers.hpp"
#include "hinge/core/scratch.hpp"

namespace hinge::detail {

/// Rows of kernel values, and the weights that multiply them, are padded to a multiple of this.
inline constexpr Index row_padding = 16;

/// The most points to pack together, and to stream past them at once: both then stay in cache.
inline constexpr Index max_packed = 2048;
inline constexpr Index max_streamed = 96;

/// The block engine: a set of points packed once, against which other points are streamed.
template <Real T>
class Panels {
 public:
  using Points = std::span<const Point<T>>;

  Panels(const Encoding& encoding, Points points, Threads threads = 1)
      : kernel_(encoding.kernel()),
        form_(encoding.form()),
        slope_(static_cast<T>(encoding.slope())),
        depth_(encoding.head()),
        size_(std::ssize(points)),
        values_(round_up(size_, width) * depth_),
        offsets_(round_up(size_, width), 0) {
    const auto cycles = static_cast<double>(size_ * depth_);
    parallel_chunks(size_, width, threads_for(cycles, threads), [&](Index first, Index count) {
      pack(points.subspan(first, count), values_.data() + first * depth_);
      for (Index j = first; j < first + count; ++j) offsets_[j] = points[j].offset;
    });
    if (encoding.tail() > 0) index_tail(points, encoding.tail());
  }

  Index size() const { return size_; }
  Index stride() const { return round_up(size_, row_padding); }

  /// For up to max_streamed points: out[r] += the sum of weights[j] K(points[r], packed point j),
  /// the weights padded with zeros to stride(); or, with none, out[r * stride() + j] = that K.
  void sweep(Points points, const double* weights, double* out) const {
    const Index count = std::ssize(points);
    Scratch<T> tail_memory(starts_.empty() ? 0 : count * stride());
    T* const tails = starts_.empty() ? nullptr : tail_memory.data();
    if (tails != nullptr) multiply_tails(points, tails);

    vectorised([=, this]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<T, Bytes>;
      alignas(64) std::array<T, tile_rows * width> tile{};
      std::array<Pack<double, Bytes>, max_streamed> sums;
      for (Index r = 0; r < count; ++r) sums[r] = Pack<double, Bytes>::all(0);

      for (Index first = 0; first < size_; first += width) {
        const T* panel = values_.data() + first * depth_;
        const Index used = std::min(width, stride() - first);
        for (Index top = 0; top < count; top += tile_rows) {
          const Index rows = std::min<Index>(tile_rows, count - top);
          if (form_ == Form::Product) {
            combine<P, Form::Product>(&points[top], rows, panel, used, tile.data());
          } else if (form_ == Form::Difference) {
            combine<P, Form::Difference>(&points[top], rows, panel, used, tile.data());
          } else {
            combine<P, Form::Sparse>(&points[top], rows, panel, used, tile.data());
          }
          for (Index r = 0; tails != nullptr && r < rows; ++r) {
            add_row<P>(tails + (top + r) * stride() + first, used, &tile[r * width]);
          }
          apply_profile<P>(points.subspan(top, rows), &offsets_[first], used, tile.data());
          for (Index r = 0; r < rows; ++r) {
            if (weights != nullptr) {
              weigh_row<P>(&tile[r * width], weights + first, used, sums[top + r]);
            } else {
              store_row<P>(&tile[r * width], used, out + (top + r) * stride() + first);
            }
          }
        }
      }
      for (Index r = 0; weights != nullptr && r < count; ++r) out[r] += sums[r].sum();
    });
  }

 private:
  static constexpr Index width = panel_width<T>;

  struct Posting {
    int point;
    int slot;
    T value;
  };

  void pack(Points points, T* panel) const {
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

  /// An inverted index: for each rare column, the points that have it. Where there are more columns
  /// than entries, columns share lists, so that the index is never much larger than the points.
  void index_tail(Points points, Index columns) {
    Index entries = 0;
    for (const Point<T>& point : points) entries += point.size - point.head;
    const auto lists =
        std::bit_ceil(static_cast<unsigned>(std::min({columns, 4 * entries, Index{1} << 30U})));
    mask_ = static_cast<int>(lists - 1);
    starts_.assign(lists + 1, 0);
    for (const Point<T>& point : points) {
      for (int k = point.head; k < point.size; ++k) ++starts_[point.slots[k] & mask_];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    postings_ = Buffer<Posting>(entries);
    for (auto j = static_cast<int>(size_); j-- > 0;) {
      const Point<T>& point = points[j];
      for (int k = point.head; k < point.size; ++k) {
        postings_[--starts_[point.slots[k] & mask_]] = {j, point.slots[k], point.values[k]};
      }
    }
  }

  HINGE_NOINLINE void multiply_tails(Points points, T* out) const {
    std::fill_n(out, std::ssize(points) * stride(), T{0});
    for (const Point<T>& point : points) {
      for (int k = point.head; k < point.size; ++k) {
        const int slot = point.slots[k];
        const std::array<T, 2> factor{0, point.values[k]};
        const Posting* const end = postings_.data() + starts_[(slot & mask_) + 1];
        for (const Posting* p = postings_.data() + starts_[slot & mask_]; p < end; ++p) {
          out[p->point] += factor[p->slot == slot ? 1 : 0] * p->value;
        }
      }
      out += stride();
    }
  }

  /// Turns a tile of combinations into kernel values, in place.
  template <PackType P>
  HINGE_INLINE void apply_profile(Points points, const T* offsets, Index used, T* tile) const {
    const P slope = P::all(slope_);
    const KernelType type = kernel_.type;
    for (Index r = 0; type == KernelType::Rbf && r < std::ssize(points); ++r) {
      const P offset = P::all(points[r].offset);
      for (Index c = 0; c < used; c += 4 * P::lanes) {
        T* const at = tile + r * width + c;
        std::array<P, 4> values;
        HINGE_UNROLL
        for (Index k = 0; k < 4; ++k) {
          values[k] = mul_add(slope, P::load(at + k * P::lanes),
                              offset + P::load(offsets + c + k * P::lanes));
        }
        exp2(values);
        HINGE_UNROLL
        for (Index k = 0; k < 4; ++k) values[k].store(at + k * P::lanes);
      }
    }
    if (type == KernelType::Rbf || type == KernelType::Linear) return;
    for (Index r = 0; r < std::ssize(points); ++r) {
      for (Index c = 0; c < used; c += P::lanes) {
        T* const at = tile + r * width + c;
        const P x = mul_add(slope, P::load(at), P::all(points[r].offset) + P::load(offsets + c));
        (type == KernelType::Sigmoid ? tanh_of_doubled_log2(x) : integer_power(x, kernel_.degree))
            .store(at);
      }
    }
  }

  BuiltinKernel kernel_;
  Form form_;
  T slope_;
  Index depth_;
  Index size_;
  Buffer<T> values_;
  Buffer<T> offsets_;
  int mask_ = 0;
  std::vector<int> starts_;
  Buffer<Posting> postings_;
};

}  // namespace hinge::detail
