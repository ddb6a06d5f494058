#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hinge/compute/mixture.hpp"
#include "hinge/compute/vector_ops.hpp"
#include "hinge/core/scratch.hpp"

namespace hinge::detail {

/// A Mixture for inputs that all have a value, such as kernel values at the support vectors that
/// many machines share. It is held output by output, so that each sum stays in a register.
class DenseMixture {
 public:
  /// Inputs are taken this many at a time, whose values then stay in the nearest cache.
  static constexpr Index span = 512;

  /// for_each_term(visit) must call visit(input, output, coefficient), one output after another.
  template <std::copy_constructible ForEachTerm>
  DenseMixture(Index inputs, Index outputs, const ForEachTerm& for_each_term)
      : outputs_(outputs), parts_(ceil_div(inputs, span)) {
    for_each_term([&](Index input, Index output, double coefficient) {
      Part& part = parts_[input / span];
      if (part.runs.empty() || part.runs.back().output != output)
        part.runs.push_back({static_cast<int>(output), 0});
      ++part.runs.back().size;
      part.inputs.push_back(static_cast<std::uint16_t>(input % span));
      part.coefficients.push_back(coefficient);
    });
  }

  Index outputs() const { return outputs_; }

  /// out[input] += each of its coefficients.
  void total_by_input(double* out) const {
    for (const Part& part : parts_) {
      for (std::size_t k = 0; k < part.inputs.size(); ++k)
        out[part.inputs[k]] += part.coefficients[k];
      out += &part != &parts_.back() ? span : 0;
    }
  }

  /// Adds `count` inputs from `first`, a multiple of the span. Sample r's start at values[r *
  /// stride].
  void add(const double* values, Index stride, Index samples, Index first, Index count,
           Sums& sums) const {
    for (Index start = 0; start < count; start += span) {
      const Part& part = parts_[(first + start) / span];
      if (samples == 1) {
        add_one(part, values + start, sums.of(0));
        continue;
      }
      Scratch<double> turned(span * max_lanes);
      for (Index top = 0; top < samples; top += max_lanes) {
        for (Index r = 0; r < max_lanes; ++r) {
          const double* row = values + std::min(top + r, samples - 1) * stride + start;
          for (Index j = 0; j < std::min(span, count - start); ++j)
            turned[j * max_lanes + r] = row[j];
        }
        add_lanes(part, turned.data(), sums.of(top));
      }
    }
  }

 private:
  struct Run {
    int output;
    int size;
  };

  struct Part {
    std::vector<Run> runs;
    std::vector<std::uint16_t> inputs;
    std::vector<double> coefficients;
  };

  static void add_one(const Part& part, const double* values, double* sums) {
    const std::uint16_t* inputs = part.inputs.data();
    const double* coefficients = part.coefficients.data();
    for (const Run& run : part.runs) {
      sums[run.output] +=
          sum_over(run.size, [&](Index k) { return coefficients[k] * values[inputs[k]]; });
      inputs += run.size;
      coefficients += run.size;
    }
  }

  /// Values and sums hold max_lanes samples side by side.
  static void add_lanes(const Part& part, const double* values, double* sums) {
    vectorised([&part, values, sums]<int Bytes>() HINGE_INLINE_LAMBDA {
      using P = Pack<double, Bytes>;
      const std::uint16_t* inputs = part.inputs.data();
      const double* coefficients = part.coefficients.data();
      for (const Run& run : part.runs) {
        for (Index lane = 0; lane < max_lanes; lane += P::lanes) {
          const auto with_term = [&](const P& sum, Index k) HINGE_INLINE_LAMBDA {
            return mul_add(P::all(coefficients[k]), P::load(values + inputs[k] * max_lanes + lane),
                           sum);
          };
          double* const out = sums + run.output * max_lanes + lane;
          P even = run.size % 2 != 0 ? with_term(P::all(0), run.size - 1) : P::all(0);
          P odd = P::load(out);
          for (Index k = 0; k + 1 < run.size; k += 2) {
            even = with_term(even, k);
            odd = with_term(odd, k + 1);
          }
          (even + odd).store(out);
        }
        inputs += run.size;
        coefficients += run.size;
      }
    });
  }

  Index outputs_;
  std::vector<Part> parts_;
};

}  // namespace hinge::detail
