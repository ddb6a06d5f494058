#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/compute/kernel_evaluators.hpp"
#include "hinge/compute/linear_evaluator.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/models/machine.hpp"

namespace hinge::detail {

/// A row for each machine, whose product with a sample is the machine's sum: its w, or else its
/// coefficients, for a sample of precomputed kernel values.
inline Samples linear_forms(const std::vector<Machine>& machines) {
  SparseRows forms;
  Index width = 0;
  for (const Machine& machine : machines) {
    const bool has_w = !machine.weights.empty();
    const std::vector<double>& values = has_w ? machine.weights : machine.coefficients;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const Index column = has_w ? machine.weight_columns[k] : machine.rows[k];
      forms.add(column, values[k]);
      width = std::max(width, column + 1);
    }
    forms.end_row();
  }
  return {std::move(forms), width};
}

/// The quickest way to evaluate the machines that keeps within their tolerance. `support` holds the
/// training rows `rows`; a precomputed kernel has none.
template <Deferred = void>
std::unique_ptr<const Evaluator> choose_evaluator(const std::vector<Machine>& machines,
                                                  const BuiltinKernel& kernel,
                                                  const Samples& support, Indices rows,
                                                  int threads) {
  if (any_keeps_weights(machines) || support.rows() == 0) {
    return std::make_unique<LinearEvaluator>(linear_forms(machines));
  }
  DenseMixture mixture = mixture_of(machines, rows);
  if (needs_exact_dot(kernel, support)) {
    return std::make_unique<ExactEvaluator>(kernel, support, std::move(mixture));
  }
  Encoding encoding(kernel, support, threads);
  const auto is_single = [](const Machine& machine) { return machine.single_precision; };
  const bool single_suits = double(support.rows()) * encoding.cost() > 100 &&
                            encoding.single_precision_error() < 1e-4 &&
                            std::all_of(machines.begin(), machines.end(), is_single);
  // Only RBF's error is bounded whatever the new sample is. A guard pays on many features.
  if (single_suits && !encoding.is_rbf() && encoding.cost() > 4) {
    return std::make_unique<GuardedEvaluator>(encoding, support, mixture, threads);
  }
  if (single_suits && encoding.is_rbf()) {
    return std::make_unique<KernelEvaluator<float>>(std::move(encoding), support,
                                                    std::move(mixture), threads);
  }
  return std::make_unique<KernelEvaluator<double>>(std::move(encoding), support, std::move(mixture),
                                                   threads);
}

}  // namespace hinge::detail
