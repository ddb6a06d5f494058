#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/compute/pack.hpp"
#include "hinge/core/buffers.hpp"

namespace hinge::detail {

/// The outputs for one sample, which lie `stride` apart.
struct Outputs {
  const double* values;
  Index stride;

  double operator[](Index output) const { return values[output * stride]; }
};

/// Running sums for a batch of samples. Eight samples' sums for one output lie together, so that a
/// term is added to all of them at once.
class Sums {
 public:
  Sums(Index samples, Index outputs)
      : lanes_(samples == 1 ? 1 : max_lanes),
        outputs_(outputs),
        values_(round_up(samples, lanes_) * outputs) {
    std::fill_n(values_.data(), round_up(samples, lanes_) * outputs, 0.0);
  }

  Index lanes() const { return lanes_; }
  double* of(Index sample) {
    return &values_[sample / lanes_ * lanes_ * outputs_ + sample % lanes_];
  }
  Outputs outputs(Index sample) { return {of(sample), lanes_}; }

 private:
  Index lanes_;
  Index outputs_;
  Scratch<double, 8192> values_;
};

/// A sparse matrix of coefficients from inputs to outputs, such as from support vectors to the
/// machines that use them. Each input is then evaluated once for all.
class Mixture {
 public:
  struct Term {
    int input;
    int output;
    double coefficient;
  };

  Mixture() = default;

  /// for_each_term(visit) must call visit(input, output, coefficient), and is called twice.
  template <std::copy_constructible ForEachTerm>
  Mixture(Index inputs, Index outputs, const ForEachTerm& for_each_term)
      : outputs_(outputs), starts_(inputs + 2) {
    for_each_term([&](Index input, Index, double) { ++starts_[input + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    terms_.resize(starts_.back());
    for_each_term([&](Index input, Index output, double coefficient) {
      terms_[starts_[input + 1]++] = {static_cast<int>(input), static_cast<int>(output),
                                      coefficient};
    });
  }

  Index outputs() const { return outputs_; }

  std::span<const Term> terms(Index input, Index count = 1) const {
    return {terms_.data() + starts_[input], terms_.data() + starts_[input + count]};
  }

  void add(Index input, double value, double* sums, Index stride) const {
    for (const Term& term : terms(input)) sums[term.output * stride] += term.coefficient * value;
  }

  /// Adds `count` inputs from `first` on; sample r's values start at values[r * stride].
  void add(const double* values, Index stride, Index samples, Index first, Index count,
           Sums& sums) const {
    if (samples == 1) {
      double* const out = sums.of(0);
      for (const Term& term : terms(first, count)) {
        out[term.output] += term.coefficient * values[term.input - first];
      }
      return;
    }
    vectorised([=, this, &sums]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<double, Bytes>;
      constexpr Index span = 64;
      alignas(64) std::array<double, span * max_lanes> turned{};
      for (Index top = 0; top < samples; top += max_lanes) {
        double* const out = sums.of(top);
        for (Index start = 0; start < count; start += span) {
          const Index size = std::min(span, count - start);
          for (Index r = 0; r < std::min(max_lanes, samples - top); ++r) {
            const double* row = values + (top + r) * stride + start;
            for (Index j = 0; j < size; ++j) turned[j * max_lanes + r] = row[j];
          }
          for (const Term& term : terms(first + start, size)) {
            const double* const in = &turned[(term.input - first - start) * max_lanes];
            double* const sum = out + term.output * max_lanes;
            HINGE_UNROLL
            for (Index r = 0; r < max_lanes; r += P::lanes) {
              mul_add(P::all(term.coefficient), P::load(in + r), P::load(sum + r)).store(sum + r);
            }
          }
        }
      }
    });
  }

 private:
  Index outputs_ = 0;
  std::vector<Index> starts_;
  std::vector<Term> terms_;
};

}  // namespace hinge::detail
