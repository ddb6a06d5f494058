#pragma once

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/io/any_model.hpp"
#include "hinge/io/atomic_file.hpp"
#include "hinge/io/c_functions.hpp"
#include "hinge/io/c_tables.hpp"
#include "hinge/io/c_writer.hpp"

// A model as one C99 header. hinge.hpp leaves this out, as few programs need it.
namespace hinge {
namespace detail {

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

inline void write_c_tables(CWriter& out, const AnyModel& model) {
  const CTables tables(model);
  const bool scaled = !model.scaling().is_identity();
  out.code(
      {"\n/* Each vector is a dense head and a sparse tail, over slots that stand for columns. */",
       "\n#define $VECTORS ",
       tables.vectors,
       "\n#define $SLOTS ",
       tables.columns.size(),
       "\n#define $HEAD ",
       tables.head,
       "\n#define $CACHED ",
       std::min<Index>(tables.head, 256),
       "\n#define $SCALED ",
       scaled,
       "\n#define $KEEPS_OTHERS ",
       model.scaling().keeps_others(),
       "\n#define $DISTANCE ",
       model.kernel().type == KernelType::Rbf,
       "\n#define $USES_SELF ",
       tables.uses_self,
       "\n#define $CANCELS ",
       tables.cancels,
       "\n"});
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

inline void write_c_kernel(CWriter& out, const BuiltinKernel& kernel) {
  const std::string product = c_number(kernel.gamma.value_or(0)) + " * sum";
  const std::string inner = product + " + " + c_number(kernel.coef0);
  if (kernel.type == KernelType::Polynomial) out.code({c_text::power});
  out.code({"\nstatic inline double @kernel(double sum) { return "});
  if (kernel.type == KernelType::Linear) out.code({"sum"});
  if (kernel.type == KernelType::Polynomial) out.code({"@power(", inner, ", ", kernel.degree, ")"});
  if (kernel.type == KernelType::Rbf) out.code({"sum < 0 ? 1 : exp(-", product, ")"});
  if (kernel.type == KernelType::Sigmoid) out.code({"tanh(", inner, ")"});
  out.code({"; }\n"});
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

}  // namespace detail

/// Writes C99 that predicts as the model does, without allocating. Its names start with `prefix`.
inline void write_c_header(std::ostream& stream, const AnyModel& model,
                           std::string_view prefix = "model") {
  const KernelType kernel = model.kernel().type;
  detail::require(kernel != KernelType::Precomputed,
                  {"a precomputed kernel has no formula, so its model cannot be exported to C"});
  detail::CWriter out(stream, prefix);
  out.code({"/* A ", to_string(model.kind()), " exported by hinge, in C99.\n",
            "   Pass raw features to @predict or @predict_sparse, at the end of this file. */\n",
            "#ifndef $HINGE_MODEL_H\n#define $HINGE_MODEL_H\n\n"});
  if (kernel == KernelType::Rbf || kernel == KernelType::Sigmoid || model.is_calibrated()) {
    out.code({"#include <math.h>\n\n"});
  }
  out.code({detail::c_text::opening});
  detail::write_c_interface(out, model);
  detail::write_c_tables(out, model);
  detail::write_c_kernel(out, model.kernel());
  out.code({detail::c_text::samples, detail::c_text::decision});
  detail::write_c_readout(out, model);
  out.code({detail::c_text::prediction, detail::c_text::closing});
  detail::require(!stream.flush().fail(), {"cannot export the model: the stream has failed"});
}

/// Replaces the file atomically.
inline void write_c_header(const std::filesystem::path& path, const AnyModel& model,
                           std::string_view prefix = "model") {
  detail::write_atomically(path,
                           [&](std::ostream& stream) { write_c_header(stream, model, prefix); });
}

}  // namespace hinge
