#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "hinge/models/model.hpp"

namespace hinge::detail {

/// A model's numbers, arranged for C code that can allocate nothing. The columns that it reads are
/// numbered as slots. Each vector is a dense head, over the slots that most vectors fill, and a
/// sparse tail, so the tables grow with the non-zeros and not with the width.
struct CTables {
  explicit CTables(const Model<>& model) {
    const std::vector<Machine>& machines = model.machines();
    for (const Machine& machine : machines) {
      biases.push_back(machine.bias);
      self_weights.push_back(machine.self_weight);
      uses_self = uses_self || machine.self_weight != 0;
    }
    const VectorExpansion& expansion = *model.expansion();
    cancels = model.kernel().type == KernelType::Linear
                  ? biases.size() == 1 && std::abs(biases[0]) > LinearEvaluator::huge
                  : needs_exact_dot(model.kernel(), expansion.support());
    if (model.kernel().type == KernelType::Linear &&
        (machines.size() == 1 || any_keeps_weights(machines))) {
      const Index count = std::ssize(machines);
      add_vectors(model, expansion.weights(), Mixture(count, count, [&](const auto& visit) {
                    for (Index m = 0; m < count; ++m) visit(m, m, 1.0);
                  }));
    } else {
      add_vectors(model, expansion.support(), mixture_of<Mixture>(machines, model.support_rows()));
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
  bool cancels = false;  ///< Whether products need exact_dot, as they get in the library.

 private:
  void choose_slots(const Model<>& model, const Samples& x) {
    const BuiltinKernel& kernel = model.kernel();
    const bool rbf = kernel.type == KernelType::Rbf;
    const ColumnMap used = ColumnMap::of(x);
    std::vector<Index> filled(used.size());
    for (Index i = 0; i < x.rows(); ++i) {
      x.row(i).for_each([&](Index column, double value) {
        // Distances over the tail come from norms, which large values would cancel in.
        const bool large = rbf && *kernel.gamma * value * value > 1e8;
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
      if ((rbf || uses_self) && used.slot(scale.column) == ColumnMap::absent) {
        tail.push_back(scale.column);
      }
    }
    std::sort(tail.begin(), tail.end());
    columns.insert(columns.end(), tail.begin(), tail.end());
  }

  void add_vectors(const Model<>& model, const Samples& x, const Mixture& mixture) {
    choose_slots(model, x);
    const ColumnMap slots(columns);
    offsets.resize(columns.size());
    factors.resize(columns.size(), model.scaling().keeps_others() ? 1 : 0);
    for (const ColumnScale& scale : model.scaling().columns()) {
      if (const int slot = slots.slot(scale.column); slot != ColumnMap::absent) {
        offsets[slot] = scale.offset;
        factors[slot] = scale.factor;
      }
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
      for (const Mixture::Term& term : mixture.terms(i)) terms.add(term.output, term.coefficient);
      terms.end_row();
    }
  }
};

}  // namespace hinge::detail
