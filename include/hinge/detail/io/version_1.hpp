#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "hinge/detail/io/model_format.hpp"

// Model files of format version 1. They keep a text file's indices as columns, so a model of a
// one-based file has an empty column 0.
namespace hinge::detail {

namespace version_1 {

struct Readout : hinge::Readout {};
struct Metadata : hinge::Metadata {};

struct Layout : hinge::Layout {
  bool uses_column_zero = true;
};

struct Support : StoredSupport {
  Index empty_columns = 0;  ///< How many columns come before a dense row's values.
};

void fields(auto& coder, Readout& r) { coder(r.kind, r.label_type, r.classes, r.sigmoids); }
void fields(auto& coder, Layout& l) { coder(l.columns, l.sparse, l.uses_column_zero); }

void fields(auto& coder, Metadata& m) {
  coder(m.feature_names, m.label_name, m.text_columns, m.notes);
}

void fields(auto& coder, Support& s) {
  coder(s.form, s.rows, s.columns, s.empty_columns, s.sparse.offsets, s.sparse.columns,
        s.sparse.values);
}

}  // namespace version_1

/// Removes the empty column 0. Any value in it ends up in column -1, which the checks refuse.
inline void drop_column_zero(StoredModel& model) {
  const auto shift = [](std::integral auto& column) { column -= column >= 0 ? 1 : 0; };
  shift(model.layout.columns);
  if (model.support.columns > 0) shift(model.support.columns);
  for (int& column : model.support.sparse.columns) shift(column);
  for (ColumnScale& scale : model.scales) shift(scale.column);
  MachineTable shifted;
  for (Index m = 0; m < model.machines.size(); ++m) {
    Machine machine = model.machines[m];
    // A w of zero is kept as one zero in column 0, and stays there.
    if (machine.weight_columns != std::vector{0} || machine.weights != std::vector{0.0})
      std::ranges::for_each(machine.weight_columns, shift);
    shifted.push_back(machine);
  }
  model.machines = std::move(shifted);
}

template <std::same_as<ByteReader> Reader>
StoredModel read_version_1(Reader& reader) {
  StoredModel model;
  version_1::Readout readout;
  version_1::Metadata metadata;
  version_1::Layout layout;
  version_1::Support support;
  reader(readout, metadata, model.recipe, model.kernel, layout, model.scales, model.keeps_others,
         model.machines, support);
  const bool has_indices = layout.sparse && model.kernel.type != KernelType::Precomputed;
  // An empty column that has a name is a feature.
  const bool one_based = has_indices && !layout.uses_column_zero && layout.columns > 1 &&
                         std::ssize(metadata.feature_names) != layout.columns;
  const bool is_dense = support.form != SupportForm::Sparse;
  require(!is_dense || support.empty_columns == (one_based ? 1 : 0),
          {"the support vectors start at column ", support.empty_columns});

  model.readout = std::move(static_cast<Readout&>(readout));
  model.metadata = std::move(static_cast<Metadata&>(metadata));
  model.layout = static_cast<Layout&>(layout);
  model.support = std::move(static_cast<StoredSupport&>(support));
  if (has_indices) model.metadata.first_index = one_based ? FirstIndex::One : FirstIndex::Zero;
  if (one_based) drop_column_zero(model);
  return model;
}

}  // namespace hinge::detail
