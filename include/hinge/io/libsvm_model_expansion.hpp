#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/models/vector_expansion.hpp"

// A LIBSVM file lacks what training leaves for fast prediction, so that is worked out on reading.
namespace hinge::detail {

/// Gives linear machines their w, unless so many pairs of classes would dwarf the support vectors.
inline void collapse_to_weights(std::vector<Machine>& machines, const Samples& vectors) {
  const ColumnMap map = ColumnMap::of(vectors);
  if (!weights_are_compact(std::ssize(machines), vectors, map)) return;
  for (Machine& machine : machines) {
    machine.weight_columns = map.columns();
    machine.weights.assign(map.size(), 0);
    for (std::size_t j = 0; j < machine.rows.size(); ++j) {
      vectors.row(machine.rows[j]).for_each([&](Index column, double value) {
        machine.weights[map.slot(column)] += machine.coefficients[j] * value;
      });
    }
    for (const double weight : machine.weights) machine.squared_norm += weight * weight;
  }
}

/// Whether two expansions agree, at a spread of support vectors, to a tenth of the usual tolerance.
inline bool predict_alike(const VectorExpansion& exact, const VectorExpansion& fast, int threads) {
  std::vector<Index> rows;
  const Index size = exact.support().rows();
  for (Index row = 0; row < size; row += ceil_div(size, 32)) rows.push_back(row);
  const Samples probes = exact.support().select(rows);
  const auto values_of = [&](const VectorExpansion& expansion) {
    Eigen::ArrayXXd values(std::ssize(exact.machines()), probes.rows());
    expansion.evaluate(probes, threads, [&](Index i, Outputs outputs) {
      for (Index m = 0; m < values.rows(); ++m) values(m, i) = outputs[m];
    });
    return values;
  };
  const Eigen::ArrayXXd values = values_of(exact);
  return (values - values_of(fast)).abs().maxCoeff() <=
         1e-4 * std::min(1.0, values.abs().maxCoeff());
}

/// Single precision is tried only if `signs_only` are wanted, and on models large enough to gain by
/// it. Whether it is enough is then measured.
inline std::shared_ptr<const VectorExpansion> fastest_expansion(std::vector<Machine> machines,
                                                                const BuiltinKernel& kernel,
                                                                const Samples& vectors,
                                                                const Layout& layout,
                                                                bool signs_only, int threads) {
  const auto build = [&](std::vector<Machine> chosen) {
    return std::make_shared<const VectorExpansion>(std::move(chosen), kernel, vectors, layout,
                                                   Scaling(), threads);
  };
  if (kernel.type == KernelType::Linear) collapse_to_weights(machines, vectors);
  if (kernel.type != KernelType::Rbf || !signs_only || vectors.rows() < 1000) {
    return build(std::move(machines));
  }
  const auto exact = build(machines);
  for (Machine& machine : machines) machine.single_precision = true;
  const auto fast = build(std::move(machines));
  return predict_alike(*exact, *fast, threads) ? fast : exact;
}

}  // namespace hinge::detail
