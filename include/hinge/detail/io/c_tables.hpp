#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hinge/detail/io/c_kernel.hpp"
#include "hinge/models/model.hpp"

namespace hinge::detail {

/// A model's numbers, arranged for C code that can allocate nothing. The columns that it reads are
/// numbered as slots. Each vector is a dense head, over the slots that most vectors fill, and a
/// sparse tail, so the tables grow with the non-zeros and not with the width.
struct CTables {
  CTables(const Model<>& model, const CKernel& kernel) {
    const std::vector<Machine>& machines = model.machines();
    for (const Machine& machine : machines) {
      biases.push_back(machine.bias);
      self_weights.push_back(machine.self_weight);
      uses_self = uses_self || machine.self_weight != 0;
    }
    const Expansion& expansion = *model.expansion();
    const bool is_linear = model.kernel().type == KernelType::Linear;

    cancels = is_linear ? biases.size() == 1 && std::abs(biases[0]) > LinearForms::huge
                        : !expansion.matrix()->estimates().vectorised;
    const Index count = std::ssize(machines);
    if (is_linear && (count == 1 || any_keeps_weights(machines))) {
      const auto identity = [&](const auto& visit) {
        for (Index m = 0; m < count; ++m) visit(m, m, 1.0);
      };
      add_vectors(model, kernel, expansion.weights(machines), {count, identity});
    } else {
      add_vectors(model, kernel, expansion.support(),
                  coefficients_of<SparseCoefficients>(machines, model.support_rows()));
    }
  }

  Index vectors = 0;
  Index head = 0;
  std::vector<int> columns;  ///< By slot: the head's, ascending, then the tail's, ascending.
  std::vector<double> offsets;
  std::vector<double> factors;
  std::vector<double> heads;
  SparseRows tails;  ///< Its columns are slots.
  SparseRows terms;  ///< For each vector, its machines and their coefficients.
  std::vector<double> biases;
  std::vector<double> self_weights;
  bool uses_self = false;
  bool cancels = false;  ///< Whether products are so large that their sums must be compensated.

 private:
  void choose_slots(const Model<>& model, const CKernel& kernel, const Samples& x) {
    const ColumnMap used = ColumnMap::of(x);
    std::vector<Index> filled(used.size());
    for (Index i = 0; i < x.rows(); ++i) {
      x.row(i).for_each([&](Index column, double value) {
        // Distances over the tail come from norms, which large values would cancel in.
        const bool large = kernel.largest_exponent(value) > 1e8;
        filled[used.slot(column)] += large ? x.rows() : Index{value != 0};
      });
    }
    std::vector<int> tail;
    for (Index k = 0; k < used.size(); ++k) {
      (2 * filled[k] > x.rows() ? columns : tail).push_back(used.columns()[k]);
    }
    head = std::ssize(columns);
    require(head * x.rows() <= std::max(Index{1} << 22U, 16 * x.stored_values()),
            {"the model's sparse values are too large to export compactly; train it with scaling"});

    // A sample's norm counts scaled columns that no vector has.
    for (const ColumnScale& scale : model.scaling().columns()) {
      if ((kernel.has_distance() || uses_self) && used.slot(scale.column) == ColumnMap::absent) {
        tail.push_back(scale.column);
      }
    }
    std::sort(tail.begin(), tail.end());
    columns.insert(columns.end(), tail.begin(), tail.end());
  }

  void add_vectors(const Model<>& model, const CKernel& kernel, const Samples& x,
                   const SparseCoefficients& coefficients) {
    choose_slots(model, kernel, x);
    const ColumnMap slots(columns);
    for (const int column : columns) {
      offsets.push_back(model.scaling().of(column).offset);
      factors.push_back(model.scaling().of(column).factor);
    }
    vectors = x.rows();
    heads.resize(vectors * head);
    for (Index i = 0; i < vectors; ++i) {
      x.row(i).for_each([&](Index column, double value) {
        const int slot = slots.slot(column);
        if (slot < head) {
          heads[i * head + slot] = value;
        } else {
          tails.add(slot, value);
        }
      });
      tails.end_row();
      for (const auto& term : coefficients.terms(i)) terms.add(term.output, term.coefficient);
      terms.end_row();
    }
  }
};

}  // namespace hinge::detail
