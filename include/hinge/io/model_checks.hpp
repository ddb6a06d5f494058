#pragma once

#include <algorithm>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/data/validation.hpp"
#include "hinge/models/classifier.hpp"

// What the models' constructors take on trust from training, and so must be checked in a file.
namespace hinge::detail {

/// Positions that ascend strictly within [0, end), with a finite value for each.
template <std::integral T>
bool is_sparse_vector(const std::vector<T>& positions, const std::vector<double>& values,
                      Index end) {
  if (positions.size() != values.size()) return false;
  Index last = -1;
  for (std::size_t k = 0; k < values.size(); last = positions[k++]) {
    if (positions[k] <= last || !is_finite(values[k])) return false;
  }
  return last < end;
}

inline void check_machine(const Machine& machine, Index m, KernelType kernel, Index columns) {
  const bool precomputed = kernel == KernelType::Precomputed;
  require(is_sparse_vector(machine.rows, machine.coefficients, precomputed ? columns : max_rows),
          {"machine ", m, " has invalid rows or coefficients"});
  require(is_sparse_vector(machine.weight_columns, machine.weights,
                           kernel == KernelType::Linear ? columns : 0),
          {"machine ", m, " has invalid weights"});
  require(is_finite(machine.bias) && is_finite(machine.self_weight) &&
              !(precomputed && machine.self_weight != 0),
          {"machine ", m, " has an invalid bias or self weight"});
}

/// `classes` is 0 for a model that has none.
inline void check_sides(const std::vector<Machine>& machines, Index classes, Multiclass strategy) {
  const Index needed = classes == 0 ? 1 : machines_needed(classes, strategy);
  require(std::ssize(machines) == needed,
          {"the model has ", machines.size(), " machines but needs ", needed});
  const std::vector<Sides> sides =
      classes == 0 ? std::vector<Sides>{{-1, -1}} : sides_of(static_cast<int>(classes), strategy);
  for (Index m = 0; m < needed; ++m) {
    require(machines[m].positive == sides[m].positive && machines[m].negative == sides[m].negative,
            {"machine ", m, " is for the wrong classes"});
  }
}

inline void check_machines(const std::vector<Machine>& machines, const BuiltinKernel& kernel,
                           const Layout& layout, const Samples& support) {
  kernel.check();
  require(kernel.gamma || !kernel.uses_gamma(), {"the kernel has no gamma"});
  require(layout.columns >= 0 && layout.columns <= max_feature_index + 1,
          {"the model has ", layout.columns, " columns"});
  const bool precomputed = kernel.type == KernelType::Precomputed;
  const Index columns = precomputed ? layout.columns : std::max(layout.columns, support.cols());
  bool some_have_weights = false;
  bool some_need_weights = false;
  for (Index m = 0; m < std::ssize(machines); ++m) {
    const Machine& machine = machines[m];
    check_machine(machine, m, kernel.type, columns);
    some_have_weights |= !machine.weights.empty();
    some_need_weights |= machine.weights.empty() && !machine.rows.empty();
  }
  require(!(some_have_weights && some_need_weights), {"only some of the machines have weights"});
  const Index needed = precomputed ? 0 : std::ssize(support_rows(machines));
  require(support.rows() == needed,
          {"the model has ", support.rows(), " support vectors but needs ", needed});
}

}  // namespace hinge::detail
