#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/detail/io/c_functions.hpp"
#include "hinge/detail/io/c_writer.hpp"
#include "hinge/models/any_model.hpp"
#include "hinge/models/model.hpp"

// The tables and the sections of an exported C header.
namespace hinge::detail {

/// A model's numbers, arranged for C code that can allocate nothing. The columns that it reads are
/// numbered as slots. Each vector is a dense head, over the slots that most vectors fill, and a
/// sparse tail, so the tables grow with the non-zeros and not with the width.
struct CTables {
  CTables(const Model<>& model, const CKernel& kernel)
      : uses_self(model.expansion()->table().uses_self()) {
    const std::vector<Machine>& machines = model.machines();
    for (const Machine& machine : machines) {
      biases.push_back(machine.bias);
      self_weights.push_back(machine.self_weight);
    }
    const Expansion& expansion = *model.expansion();
    const bool is_linear = model.kernel().type == KernelType::Linear;

    cancels = is_linear ? biases.size() == 1 && std::abs(biases[0]) > LinearForms::huge
                        : !expansion.matrix()->estimates().vectorised;
    const Index count = std::ssize(machines);
    if (is_linear && (count == 1 || expansion.table().keeps_weights())) {
      const auto identity = [&](const auto& visit) {
        for (Index m = 0; m < count; ++m) visit(m, m, 1.0);
      };
      add_vectors(model, kernel, expansion.weights(machines), {count, identity});
    } else {
      add_vectors(model, kernel, expansion.support(),
                  coefficients_of<SparseCoefficients>(expansion.table(), model.support_rows()));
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
  bool uses_self;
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
    std::ranges::sort(tail);
    columns.append_range(tail);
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

inline void write_c_interface(CWriter& out, const AnyModel& model) {
  const Layout& layout = model.layout();
  const std::vector<std::string>& names = model.metadata().feature_names;
  // Sparse rows usually come from a file, and dense ones from an array.
  const FirstIndex first =
      model.metadata().first_index.value_or(layout.sparse ? FirstIndex::One : FirstIndex::Zero);
  out.code({"#define $FEATURES ", layout.columns, " /* the length of a dense sample */\n",
            "#define $FIRST_INDEX ", file_index(0, first),
            " /* the sparse index of its first value */\n", "#define $MACHINES ",
            model.machine_count(), "\n"});
  if (!names.empty()) out.array("feature_names", names);
  out.code({"static const char *const @label_name = "});
  out.text(model.metadata().label_name);
  out.code({";\n"});
  if (model.kind() != ModelKind::Classifier) return;
  out.code({"#define $CLASSES ", model.classes().size(), "\n"});
  out.array("labels", model.classes());
  if (model.label_type() == LabelType::Text) return;
  out.list("double", "label_values", model.classes(),
           [](const std::string& label) { return c_number(read_number(label).value()); });
}

inline void write_c_tables(CWriter& out, const AnyModel& model, const CKernel& kernel) {
  const CTables tables(model, kernel);
  const bool scaled = !model.scaling().is_identity();
  const auto define = [&](const char* name, auto value) {
    out.code({"#define $", name, " ", value, "\n"});
  };
  out.code(
      {"\n/* Each vector is a dense head and a sparse tail, over slots that stand for columns. "
       "*/\n"});
  define("VECTORS", tables.vectors);
  define("SLOTS", tables.columns.size());
  define("HEAD", tables.head);
  define("CACHED", std::min<Index>(tables.head, 256));
  define("LEAST", model.refuses_negatives() ? "0" : "-1e120");
  define("SCALED", scaled);
  define("CLAMPS", model.scaling().clamps());
  define("KEEPS_OTHERS", model.scaling().keeps_others());
  define("USES_SELF", tables.uses_self);
  define("CANCELS", tables.cancels);
  const std::vector<double> unused;
  out.list("long", "columns", tables.columns, number_text<int>);
  out.array("offsets", scaled ? tables.offsets : unused);
  out.array("factors", scaled ? tables.factors : unused);
  out.array("heads", tables.heads);
  out.array("tail_starts", tables.tails.offsets);
  out.array("tail_slots", tables.tails.columns);
  out.array("tail_values", tables.tails.values);
  out.array("term_starts", tables.terms.offsets);
  out.array("term_machines", tables.terms.columns);
  out.array("term_coefficients", tables.terms.values);
  out.array("biases", tables.biases);
  out.array("self_weights", tables.uses_self ? tables.self_weights : unused);
}

inline void write_c_readout(CWriter& out, const AnyModel& model) {
  using namespace c_text;
  if (model.kind() == ModelKind::Regressor) return out.code({regression});
  if (model.kind() == ModelKind::NoveltyDetector) return out.code({novelty});
  const bool two = model.classes().size() == 2;
  const bool pairs = two || model.recipe().multiclass == Multiclass::OneVsOne;
  out.code({classes});
  const std::string_view vote = pairs ? voting : largest_score;
  if (!model.is_calibrated()) return out.code({vote});
  const std::vector<PlattSigmoid>& sigmoids = model.readout().sigmoids;
  out.list("double", "sigmoid_a", sigmoids, [](const PlattSigmoid& s) { return c_number(s.a); });
  out.list("double", "sigmoid_b", sigmoids, [](const PlattSigmoid& s) { return c_number(s.b); });
  const std::string_view many = pairs ? coupled_probabilities : normalised_probabilities;
  out.code({sigmoid, two ? two_probabilities : many, probabilities,
            model.readout().rule == DecisionRule::Vote ? vote : c_text::most_probable});
}

}  // namespace hinge::detail
