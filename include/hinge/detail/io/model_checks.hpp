#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <vector>

#include "hinge/models/any_model.hpp"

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
              (!precomputed || machine.self_weight == 0),
          {"machine ", m, " has an invalid bias or self weight"});
}

/// `classes` is 0 for a model that has none.
inline void check_sides(const MachineTable& machines, Index classes, Multiclass strategy) {
  const Index needed = classes == 0 ? 1 : machines_needed(classes, strategy);
  require(machines.size() == needed,
          {"the model has ", machines.size(), " machines but needs ", needed});
  const std::vector<Sides> sides =
      classes == 0 ? std::vector<Sides>{{-1, -1}} : sides_of(static_cast<int>(classes), strategy);
  for (Index m = 0; m < needed; ++m) {
    require(machines.sides(m) == sides[m], {"machine ", m, " is for the wrong classes"});
  }
}

inline void check_machines(const MachineTable& machines, const BuiltinKernel& kernel,
                           const Layout& layout, const Samples& support) {
  kernel.check();
  require(layout.columns >= 0 && layout.columns <= max_feature_index + 1,
          {"the model has ", layout.columns, " columns"});
  const bool precomputed = kernel.type == KernelType::Precomputed;
  const Index columns = precomputed ? layout.columns : std::max(layout.columns, support.cols());
  bool some_have_weights = false;
  bool some_need_weights = false;
  for (Index m = 0; m < machines.size(); ++m) {
    const Machine machine = machines[m];
    check_machine(machine, m, kernel.type, columns);
    some_have_weights |= !machine.weights.empty();
    some_need_weights |= machine.weights.empty() && !machine.rows.empty();
  }
  require(!(some_have_weights && some_need_weights), {"only some of the machines have weights"});
  const Index needed = precomputed ? 0 : std::ssize(support_rows(machines));
  require(support.rows() == needed,
          {"the model has ", support.rows(), " support vectors but needs ", needed});
}

/// Numbers are compared as doubles, in which two long integers may be equal.
inline void check_labels(const std::vector<std::string>& texts, LabelType type) {
  for (std::size_t k = 0; k < texts.size(); ++k) {
    const std::string& text = texts[k];
    const bool whole = text.find_first_not_of("-0123456789") == std::string::npos;
    require(type == LabelType::Text || (read_number(text) && (whole || type != LabelType::Integer)),
            {"label ", k, " is not a number of the stated type"});
    require(
        k == 0 || (type == LabelType::Text
                       ? texts[k - 1] < text
                       : texts[k - 1] != text && read_number(texts[k - 1]) <= read_number(text)),
        {"the labels do not ascend"});
  }
}

inline void check_readout(const Readout& readout, const Recipe& recipe,
                          const MachineTable& machines) {
  const Index classes = std::ssize(readout.classes);
  require(
      readout.kind == ModelKind::Classifier ? classes >= 2 && classes <= max_classes : classes == 0,
      {"a ", to_string(readout.kind), " cannot have ", classes, " classes"});
  check_labels(readout.classes, readout.label_type);
  check_sides(machines, classes, recipe.multiclass);
  require(
      readout.sigmoids.empty() || (classes > 0 && std::ssize(readout.sigmoids) == machines.size()),
      {"the sigmoids do not match the machines"});
  for (const auto& [a, b] : readout.sigmoids) {
    require(is_finite(a) && is_finite(b), {"a sigmoid is not finite"});
  }
}

}  // namespace hinge::detail
