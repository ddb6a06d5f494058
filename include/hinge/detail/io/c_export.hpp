#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/detail/io/c_functions.hpp"
#include "hinge/detail/io/c_tables.hpp"
#include "hinge/models/any_model.hpp"

// The sections of an exported C header.
namespace hinge::detail {

inline void write_c_interface(CWriter& out, const AnyModel& model) {
  const Layout& layout = model.layout();
  const std::vector<std::string>& names = model.metadata().feature_names;
  // Sparse rows usually come from a file, and dense ones from an array.
  const FirstIndex first =
      model.metadata().first_index.value_or(layout.sparse ? FirstIndex::One : FirstIndex::Zero);
  out.code({"#define $FEATURES ", layout.columns, " /* the length of a dense sample */\n",
            "#define $FIRST_INDEX ", file_index(0, first),
            " /* the sparse index of its first value */\n", "#define $MACHINES ",
            model.machines().size(), "\n"});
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
