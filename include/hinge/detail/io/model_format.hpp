#pragma once

#include <vector>

#include "hinge/detail/io/stored_support.hpp"
#include "hinge/models/any_model.hpp"

// The parts of a model as bytes. Saved files depend on these lists, so add only at their ends.
namespace hinge::detail {

constexpr CodeCount count_codes(CodesOf<Status>) { return {4}; }
constexpr CodeCount count_codes(CodesOf<Multiclass>) { return {2}; }
constexpr CodeCount count_codes(CodesOf<DecisionRule>) { return {2}; }
constexpr CodeCount count_codes(CodesOf<Scale>) { return {6}; }
constexpr CodeCount count_codes(CodesOf<FirstIndex>) { return {2}; }
constexpr CodeCount count_codes(CodesOf<LabelType>) { return {3}; }
constexpr CodeCount count_codes(CodesOf<ModelKind>) { return {3}; }
constexpr CodeCount count_codes(CodesOf<SupportForm>) { return {3}; }
constexpr CodeCount count_codes(CodesOf<Method>) { return {std::size(method_names), 1}; }
constexpr CodeCount count_codes(CodesOf<KernelType>) { return {std::size(kernel_names), 4}; }

void fields(auto& coder, Is<Report> auto& r) {
  coder(r.status, r.iterations, r.objective, r.violation, r.duality_gap);
}

void fields(auto& coder, Is<Machine> auto& m) {
  coder(m.rows, m.coefficients, m.bias, m.self_weight, m.weight_columns, m.weights, m.positive,
        m.negative, m.squared_norm, m.c, m.at_bound, m.rho, m.epsilon, m.radius, m.single_precision,
        m.report, m.passes, m.training_error);
}

void fields(auto& coder, Is<Recipe> auto& r) {
  coder(r.method, r.c, r.nu, r.epsilon, r.multiclass, r.scaling, r.tolerance);
}

void fields(auto& coder, Is<BuiltinKernel> auto& k) {
  coder(k.type, k.gamma, k.coef0, k.degree);
  if (k.is_combination()) coder(k.factor, k.parts);
}

void fields(auto& coder, Is<Layout> auto& l) { coder(l.columns, l.sparse); }
void fields(auto& coder, Is<ColumnScale> auto& s) { coder(s.column, s.offset, s.factor); }
void fields(auto& coder, Is<PlattSigmoid> auto& s) { coder(s.a, s.b); }
void fields(auto& coder, Is<TextColumn> auto& c) { coder(c.name, c.categories, c.first_feature); }

void fields(auto& coder, Is<Metadata> auto& m) {
  coder(m.feature_names, m.label_name, m.text_columns, m.notes, m.first_index);
}

void fields(auto& coder, Is<Readout> auto& r) {
  coder(r.kind, r.label_type, r.classes, r.sigmoids, r.rule);
}

void fields(auto& coder, Is<StoredSupport> auto& s) {
  coder(s.form, s.rows, s.columns, s.sparse.offsets, s.sparse.columns, s.sparse.values);
}

/// A model's parts as they are read from a file, before they have been checked.
struct StoredModel {
  Readout readout;
  Metadata metadata;
  Recipe recipe;
  BuiltinKernel kernel;
  Layout layout;
  std::vector<ColumnScale> scales;
  bool keeps_others = true;
  std::vector<Machine> machines;
  StoredSupport support;
  std::vector<double> fingerprint;  ///< Of a user's kernel.
};

}  // namespace hinge::detail
