#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "hinge/core/scratch.hpp"
#include "hinge/data/validation.hpp"
#include "hinge/models/machine.hpp"

namespace hinge::detail {

/// Receives each sample's decision values, from any thread and in any order.
using Sink = FunctionRef<void(Index sample, Outputs)>;

/// Machines on shared support vectors. Subclasses hold those vectors and the kernel, and supply
/// is_sample<X>, is_batch<X>, count(batch), evaluate(batch, threads, sink) and
/// evaluate_one(sample, sink).
class Expansion {
 public:
  explicit Expansion(std::vector<Machine> machines)
      : machines_(std::move(machines)), support_rows_(detail::support_rows(machines_)) {
    Arena::of_this_thread();  // so that not even the first prediction allocates
    for (const Machine& machine : machines_) {
      biases_.push_back(machine.bias);
      uses_self_ = uses_self_ || machine.self_weight != 0;
    }
  }

  const std::vector<Machine>& machines() const { return machines_; }
  const std::vector<Index>& support_rows() const { return support_rows_; }

 protected:
  /// Completes a batch's sums and hands them on. self(r) gives K(x, x), if that is needed.
  template <std::invocable<Index> Self>
  void deliver(Sums& sums, Index first, Index count, const Self& self, Sink sink) const {
    const Index stride = sums.lanes();
    for (Index r = 0; r < count; ++r) {
      double* const values = sums.of(r);
      bool finite = true;
      for (Index m = 0; m < std::ssize(biases_); ++m) {
        double& value = values[m * stride];
        value += biases_[m] + (uses_self_ ? machines_[m].self_weight * self(r) : 0);
        finite &= magnitude_bits(value) < magnitude_bits(1e308);
      }
      if (!finite) {
        fail({"the decision value of row ", first + r,
              " of x is not finite: its kernel values are too large"});
      }
      sink(first + r, sums.outputs(r));
    }
  }

 private:
  std::vector<Machine> machines_;
  std::vector<Index> support_rows_;
  std::vector<double> biases_;
  bool uses_self_ = false;
};

template <class E>
concept ExpansionType = std::derived_from<E, Expansion>;

}  // namespace hinge::detail
