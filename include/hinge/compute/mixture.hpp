#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "hinge/compute/pack.hpp"
#include "hinge/core/scratch.hpp"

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
  Scratch<double> values_;
};

/// A sparse matrix of coefficients from inputs to outputs, held input by input, for sparse inputs.
class Mixture {
 public:
  struct Term {
    Index output;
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
      terms_[starts_[input + 1]++] = {output, coefficient};
    });
  }

  Index outputs() const { return outputs_; }

  std::span<const Term> terms(Index input) const {
    return {terms_.data() + starts_[input], terms_.data() + starts_[input + 1]};
  }

  void add(Index input, double value, double* sums, Index stride) const {
    for (const Term& term : terms(input)) sums[term.output * stride] += term.coefficient * value;
  }

 private:
  Index outputs_ = 0;
  std::vector<Index> starts_;
  std::vector<Term> terms_;
};

}  // namespace hinge::detail
