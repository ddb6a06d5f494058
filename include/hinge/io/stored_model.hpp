#pragma once

#include <array>
#include <vector>

#include "hinge/io/any_model.hpp"
#include "hinge/io/stored_support.hpp"
#include "hinge/models/encoded.hpp"

namespace hinge::detail {

template <>
struct Encoded<ModelKind> {
  using enum ModelKind;
  static constexpr std::array values{Classifier, Regressor, NoveltyDetector};
};

template <>
struct Encoded<Readout> {
  static void fields(auto& coder, auto& r) {
    coder(r.kind, r.label_type, r.classes, r.sigmoids, r.rule);
  }
};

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
};

}  // namespace hinge::detail
