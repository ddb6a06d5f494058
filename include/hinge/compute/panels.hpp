#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/compute/encoding.hpp"
#include "hinge/compute/functions.hpp"
#include "hinge/compute/tiles.hpp"
#include "hinge/core/buffers.hpp"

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

  Panels(const Encoding& encoding, Points points, int threads = 1)
      : kernel_(encoding.kernel()),
        form_(encoding.form()),
        slope_(static_cast<T>(encoding.slope())),
        depth_(encoding.head()),
        size_(std::ssize(points)),
        values_(round_up(size_, width) * depth_),
        offsets_(stride(), 0) {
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
  /// the weights padded with zeros to stride(); or, with no weights, out[r * stride() + j] = that
  /// K.
  void sweep(Points points, const double* weights, double* out) const {
    const Index count = std::ssize(points);
    Scratch<T, max_packed> tail_memory(starts_.empty() ? 0 : count * stride());
    T* const tails = starts_.empty() ? nullptr : tail_memory.data();
    if (tails != nullptr) multiply_tails(points, tails);

    vectorised([=, this]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<T, Bytes>;
      using Wide = Pack<double, Bytes>;
      const KernelType type = kernel_.type;
      const int degree = kernel_.degree;
      const Index row_stride = stride();
      const P slope = P::all(slope_);
      alignas(64) std::array<T, tile_rows * width> combined;
      std::array<Wide, max_streamed> sums;
      for (Index r = 0; r < count; ++r) sums[r] = Wide::all(0);

      for (Index first = 0; first < size_; first += width) {
        const T* panel = values_.data() + first * depth_;
        const T* offsets = offsets_.data() + first;
        const Index used = std::min(width, row_stride - first);
        for (Index top = 0; top < count; top += tile_rows) {
          const Index rows = std::min<Index>(tile_rows, count - top);
          if (form_ == Form::Product) {
            combine<P, Form::Product>(&points[top], rows, panel, used, combined.data());
          } else if (form_ == Form::Difference) {
            combine<P, Form::Difference>(&points[top], rows, panel, used, combined.data());
          } else {
            combine<P, Form::Sparse>(&points[top], rows, panel, used, combined.data());
          }
          for (Index r = top; r < top + rows; ++r) {
            const P offset = P::all(points[r].offset);
            Wide sum = sums[r];
            for (Index c = 0; c < used; c += P::lanes) {
              P value = P::load(&combined[(r - top) * width + c]);
              if (tails != nullptr) value = value + P::load(tails + r * row_stride + first + c);
              value = profile(mul_add(slope, value, offset + P::load(offsets + c)), type, degree);
              std::array<Wide, P::parts> wide;
              value.widen(wide.data());
              HINGE_UNROLL
              for (int part = 0; part < P::parts; ++part) {
                const Index j = first + c + part * Wide::lanes;
                if (weights != nullptr) {
                  sum = mul_add(wide[part], Wide::load(weights + j), sum);
                } else {
                  wide[part].store(out + r * row_stride + j);
                }
              }
            }
            sums[r] = sum;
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
    T value;
  };

  void pack(Points points, T* panel) const {
    if (form_ == Form::Sparse || std::ssize(points) < width)
      std::fill_n(panel, width * depth_, T{0});
    for (const Point<T>& point : points) {
      for (Index k = 0; k < point.head; ++k) {
        panel[(form_ == Form::Sparse ? point.slots[k] : k) * width] = point.values[k];
      }
      ++panel;
    }
  }

  /// An inverted index: for each rare column, the points that have it.
  void index_tail(Points points, Index columns) {
    starts_.assign(columns + 1, 0);
    for (const Point<T>& point : points) {
      for (int k = point.head; k < point.size; ++k) ++starts_[point.slots[k] - depth_];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    postings_ = Buffer<Posting>(starts_.back());
    for (auto j = static_cast<int>(size_); j-- > 0;) {
      const Point<T>& point = points[j];
      for (int k = point.head; k < point.size; ++k) {
        postings_[--starts_[point.slots[k] - depth_]] = {j, point.values[k]};
      }
    }
  }

  [[gnu::noinline]] void multiply_tails(Points points, T* out) const {
    std::fill_n(out, std::ssize(points) * stride(), T{0});
    for (const Point<T>& point : points) {
      for (int k = point.head; k < point.size; ++k) {
        const int* range = &starts_[point.slots[k] - depth_];
        const T value = point.values[k];
        for (int p = range[0]; p < range[1]; ++p)
          out[postings_[p].point] += value * postings_[p].value;
      }
      out += stride();
    }
  }

  template <PackType P>
  HINGE_INLINE static P profile(const P& argument, KernelType type, int degree) {
    if (type == KernelType::Rbf) return exp2(argument);
    if (type == KernelType::Sigmoid) return tanh_of_doubled_log2(argument);
    return type == KernelType::Polynomial ? integer_power(argument, degree) : argument;
  }

  BuiltinKernel kernel_;
  Form form_;
  T slope_;
  Index depth_;
  Index size_;
  Buffer<T> values_;
  Buffer<T> offsets_;
  std::vector<int> starts_;
  Buffer<Posting> postings_;
};

}  // namespace hinge::detail
