#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "hinge/compute/linear_gram.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/models/expansion.hpp"

// Decision values at rows of the training Gram matrix, so that a fold needs no model of its own.
namespace hinge::detail {

inline Precision precision_of(const Machine& machine, const Gram& gram) {
  return machine.single_precision && gram.single_precision_error() < 1e-4 ? Precision::Single
                                                                          : Precision::Double;
}

/// One machine's g at each of the rows.
inline std::vector<double> decision_values_at(const Gram& gram, const Machine& machine,
                                              Indices rows, Threads threads) {
  std::vector<double> values(rows.size());
  double bias = machine.bias;
  if (const LinearGram* linear = gram.as_linear()) {
    std::vector<double> w(linear->dimensions());
    for (std::size_t k = 0; k < machine.weights.size(); ++k) {
      const double origin = linear->set_weight(w, machine.weight_columns[k], machine.weights[k]);
      bias += machine.weights[k] * origin;
    }
    linear->project(rows, w.data(), values.data(), threads);
  } else if (!machine.rows.empty() && !rows.empty()) {
    gram.multiply(rows, {machine.rows, machine.coefficients}, values.data(),
                  precision_of(machine, gram), threads);
  }
  for (std::size_t r = 0; r < rows.size(); ++r) {
    values[r] += bias + machine.self_weight * gram.diagonal()[rows[r]];
  }
  return values;
}

/// Calls sink(r, every machine's g at rows[r]), from any thread. A support vector that machines
/// share is evaluated once.
template <Deferred = void>
void evaluate_at(const Gram& gram, const std::vector<Machine>& machines, Indices rows,
                 Threads threads, Sink sink) {
  const Index outputs = std::ssize(machines);
  if (outputs == 1 || gram.as_linear() != nullptr) {
    parallel_chunks(
        std::ssize(rows), 1 + (Index{1} << 22U) / outputs, 1, [&](Index first, Index count) {
          std::vector<double> table(outputs * count);
          parallel_for(outputs, threads, [&](Index m) {
            const auto values =
                decision_values_at(gram, machines[m], rows.subspan(first, count), threads);
            std::copy(values.begin(), values.end(), &table[m * count]);
          });
          for (Index r = 0; r < count; ++r) sink(first + r, {&table[r], count});
        });
    return;
  }

  const std::vector<Index> support = support_rows(machines);
  const DenseMixture mixture = mixture_of(machines, support);
  Precision precision = Precision::Single;
  for (const Machine& machine : machines) {
    precision = std::max(precision, precision_of(machine, gram));
  }
  constexpr Index width = DenseMixture::span;
  std::vector<std::unique_ptr<Columns>> parts;
  parallel_chunks(std::ssize(support), width, 1, [&](Index start, Index size) {
    parts.push_back(gram.columns(Indices(support).subspan(start, size), precision, threads));
  });

  parallel_chunks(std::ssize(rows), max_streamed, threads, [&](Index first, Index count) {
    Sums sums(count, outputs);
    Buffer<double> block(count * width);
    parallel_chunks(std::ssize(support), width, 1, [&](Index start, Index size) {
      const Columns& part = *parts[start / width];
      part.fill(rows.subspan(first, count), block.data());
      mixture.add(block.data(), part.stride(), count, start, size, sums);
    });
    for (Index r = 0; r < count; ++r) {
      const double self = gram.diagonal()[rows[first + r]];
      double* const values = sums.of(r);
      for (Index m = 0; m < outputs; ++m) {
        values[m * sums.lanes()] += machines[m].bias + machines[m].self_weight * self;
      }
      sink(first + r, sums.outputs(r));
    }
  });
}

}  // namespace hinge::detail
