#pragma once

#include <string>

#include "hinge/models/any_model.hpp"
#include "report.hpp"
#include "table/schema.hpp"

namespace hinge::cli {

/// A model, and what the program keeps in its file. One saved by the library alone works too.
struct SavedModel {
  AnyModel model;
  Schema schema;  ///< Has no columns if the features have no names.
  Json search;    ///< What hinge tune tried; null for other models.

  static SavedModel load(const std::string& path, int threads);
  void save(const std::string& path) const;

  /// One for each feature, such as "colour=red"; or none.
  std::vector<std::string> feature_names() const;
};

}  // namespace hinge::cli
