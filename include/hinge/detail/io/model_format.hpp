#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/detail/data/samples.hpp"
#include "hinge/detail/io/envelope.hpp"
#include "hinge/models/any_model.hpp"

// The parts of a model as bytes. Saved files depend on the lists of fields, so add only at the end.
namespace hinge::detail {

enum class SupportForm { Sparse, DenseDouble, DenseFloat };

struct StoredSupport {
  SupportForm form = SupportForm::Sparse;
  Index rows = 0;
  Index columns = 0;
  SparseRows sparse = {};
  SharedBytes dense = {};  ///< Row after row. It is the file's second block.
};

inline const char* first_byte(const Row& row) {
  return row.floats != nullptr ? reinterpret_cast<const char*>(row.floats)
                               : reinterpret_cast<const char*>(row.doubles);
}

inline StoredSupport store_support(const Samples& x) {
  StoredSupport stored{.rows = x.rows(), .columns = x.cols()};
  if (x.is_sparse() || x.rows() == 0) {
    SparseRows& sparse = stored.sparse;
    sparse.columns.reserve(x.stored_values());
    sparse.values.reserve(x.stored_values());
    for (Index i = 0; i < x.rows(); ++i) {
      const Row row = x.row(i);
      sparse.columns.insert(sparse.columns.end(), row.columns, row.columns + row.size);
      sparse.values.insert(sparse.values.end(), row.doubles, row.doubles + row.size);
      sparse.end_row();
    }
    return stored;
  }
  const Row first = x.row(0);
  const Index row_bytes = first.size * (first.floats != nullptr ? 4 : 8);
  const bool packed =
      first.stride == 1 && (x.rows() == 1 || first_byte(x.row(1)) == first_byte(first) + row_bytes);
  const auto owner = std::make_shared<const Samples>(packed ? x : x.select(all_indices(x.rows())));
  stored.form = first.floats != nullptr ? SupportForm::DenseFloat : SupportForm::DenseDouble;
  stored.dense = {{first_byte(owner->row(0)), static_cast<std::size_t>(x.rows() * row_bytes)},
                  owner};
  return stored;
}

inline Samples restore_sparse(StoredSupport stored) {
  const SparseRows& sparse = stored.sparse;
  const std::vector<int>& offsets = sparse.offsets;
  require(std::ssize(offsets) == stored.rows + 1 && offsets.front() == 0 &&
              std::ranges::is_sorted(offsets) && offsets.back() == std::ssize(sparse.values) &&
              sparse.columns.size() == sparse.values.size() && stored.dense.bytes.empty(),
          {"the support vectors' offsets do not match their values"});
  return {std::move(stored.sparse), stored.columns};
}

template <Real T>
Samples restore_dense(const StoredSupport& stored) {
  const Index width = stored.columns;
  const std::string_view bytes = stored.dense.bytes;
  require(stored.rows > 0 && width > 0 && bytes.size() % sizeof(T) == 0 &&
              stored.rows * width == std::ssize(bytes) / Index{sizeof(T)},
          {"the support vectors' shape does not match their values"});
  return {
      reinterpret_cast<const T*>(bytes.data()), stored.rows, width, width, 1, stored.dense.owner};
}

inline Samples restore_support(StoredSupport stored, int threads) {
  require(stored.rows >= 0 && stored.rows <= max_rows && stored.columns >= 0 &&
              stored.columns <= max_feature_index + 1,
          {"the support vectors are ", stored.rows, " by ", stored.columns});
  Samples x = stored.form == SupportForm::DenseFloat    ? restore_dense<float>(stored)
              : stored.form == SupportForm::DenseDouble ? restore_dense<double>(stored)
                                                        : restore_sparse(std::move(stored));
  check_values(x, threads);
  return x;
}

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
  MachineTable machines;
  StoredSupport support;
  std::vector<double> fingerprint;  ///< Of a user's kernel.
};

}  // namespace hinge::detail
