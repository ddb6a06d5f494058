#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/data/column_map.hpp"
#include "hinge/detail/models/machine_table.hpp"
#include "hinge/detail/simd/vector_ops.hpp"

// The matrix of coefficients that turns a sample's inputs into its machines' outputs. The inputs
// are its kernel values at the support vectors or, in a linear model, its features.
namespace hinge::detail {

/// Running sums for a batch of samples. If they are `interleaved`, eight samples' sums for one
/// output lie together, so that a term is added to all of them at once.
class DecisionSums {
 public:
  DecisionSums(Index samples, Index outputs, bool interleaved = true)
      : lanes_(samples == 1 || !interleaved ? 1 : max_lanes),
        outputs_(outputs),
        values_(round_up(samples, lanes_) * outputs) {
    std::fill_n(values_.data(), round_up(samples, lanes_) * outputs, 0.0);
  }

  Index lanes() const { return lanes_; }
  double* of(Index sample) {
    return &values_[sample / lanes_ * lanes_ * outputs_ + sample % lanes_];
  }
  DecisionValues outputs(Index sample) { return {of(sample), lanes_}; }

 private:
  Index lanes_;
  Index outputs_;
  Scratch<double> values_;
};

/// Coefficients held input by input, for samples in which few inputs have a value.
class SparseCoefficients {
 public:
  struct Term {
    Index output;
    double coefficient;
  };

  /// for_each_term(visit) must call visit(input, output, coefficient), and is called twice.
  template <std::copy_constructible ForEachTerm>
  SparseCoefficients(Index inputs, const ForEachTerm& for_each_term) : starts_(inputs + 2) {
    for_each_term([&](Index input, Index, double) { ++starts_[input + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    terms_.resize(starts_.back());
    for_each_term([&](Index input, Index output, double coefficient) {
      terms_[starts_[input + 1]++] = {output, coefficient};
    });
  }

  std::span<const Term> terms(Index input) const {
    return {terms_.data() + starts_[input], terms_.data() + starts_[input + 1]};
  }

  void add(Index input, double value, double* sums, Index stride) const {
    for (const Term& term : terms(input)) sums[term.output * stride] += term.coefficient * value;
  }

 private:
  std::vector<Index> starts_;
  std::vector<Term> terms_;
};

/// Coefficients held output by output, so that each sum stays in a register. It suits inputs that
/// all have a value, such as kernel values.
class CoefficientMatrix {
 public:
  /// Inputs are taken this many at a time, whose values then stay in the nearest cache.
  static constexpr Index span = 512;

  /// for_each_term(visit) must call visit(input, output, coefficient), one output after another.
  template <std::copy_constructible ForEachTerm>
  CoefficientMatrix(Index inputs, const ForEachTerm& for_each_term)
      : parts_(ceil_div(inputs, span)) {
    for_each_term([&](Index input, Index output, double coefficient) {
      Part& part = parts_[input / span];
      if (part.runs.empty() || part.runs.back().output != output)
        part.runs.push_back({static_cast<int>(output), 0});
      ++part.runs.back().size;
      part.inputs.push_back(static_cast<std::uint16_t>(input % span));
      part.coefficients.push_back(coefficient);
    });
  }

  /// Adds `count` inputs from `first`, a multiple of the span. Samples lie `stride` values apart.
  void add(const double* values, Index stride, Index samples, Index first, Index count,
           DecisionSums& sums) const {
    for (Index start = 0; start < count; start += span) {
      const Part& part = parts_[(first + start) / span];
      if (samples == 1) {
        add_one(part, values + start, sums.of(0));
        continue;
      }
      Scratch<double> interleaved(span * max_lanes);
      for (Index top = 0; top < samples; top += max_lanes) {
        for (Index r = 0; r < max_lanes; ++r) {
          const double* row = values + std::min(top + r, samples - 1) * stride + start;
          for (Index j = 0; j < std::min(span, count - start); ++j)
            interleaved[j * max_lanes + r] = row[j];
        }
        add_lanes(part, interleaved.data(), sums.of(top));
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
            return P::all(coefficients[k]) * P::load(values + inputs[k] * max_lanes + lane) + sum;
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

  std::vector<Part> parts_;
};

/// Coefficients that stay in their table, for so many machines that a copy would cost too much.
class TableCoefficients {
 public:
  static constexpr Index together = 4;  ///< Samples that share one reading of the table.

  /// The inputs are the training rows `support`. The machines must outlive it.
  TableCoefficients(const MachineTable& machines, Indices support)
      : machines_(machines), positions_({support.begin(), support.end()}) {}

  /// Copies `count` inputs from `first` into `all`, which has round_up(samples, together) values
  /// for each input. Samples lie `stride` values apart.
  void gather(const double* values, Index stride, Index samples, Index first, Index count,
              double* all) const {
    for (Index r = 0; r < samples; ++r) {
      for (Index j = 0; j < count; ++j) all[place(r, first + j)] = values[r * stride + j];
    }
  }

  /// Takes the gathered inputs. The sums must not be interleaved.
  void add(const double* values, Index samples, DecisionSums& sums) const {
    for (Index top = 0; top < samples; top += together) {
      const double* const inputs = values + place(top, 0);
      double* const out = sums.of(top);
      const Index count = std::min(together, samples - top);
      const Index outputs = machines_.size();
      for (Index m = 0; m < outputs; ++m) {
        const auto [rows, coefficients] = machines_.terms(m);
        std::array<double, together> totals{};
        for (std::size_t j = 0; j < rows.size(); ++j) {
          const double* const input = inputs + positions_.slot(rows[j]) * together;
          HINGE_UNROLL
          for (Index r = 0; r < together; ++r) totals[r] += coefficients[j] * input[r];
        }
        for (Index r = 0; r < count; ++r) out[r * outputs + m] = totals[r];
      }
    }
  }

 private:
  Index place(Index sample, Index input) const {
    return (sample / together * positions_.size() + input) * together + sample % together;
  }

  const MachineTable& machines_;
  ColumnMap positions_;
};

}  // namespace hinge::detail
