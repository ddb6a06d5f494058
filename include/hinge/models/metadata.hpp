#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/data/columns.hpp"

namespace hinge {

/// A table's column of text, which became one 0/1 feature for each of its categories.
struct TextColumn {
  std::string name;
  std::vector<std::string> categories;
  Index first_feature = 0;  ///< The first category's position among the features.

  bool operator==(const TextColumn&) const = default;
};

/// What a model file says about the data, besides the model. None of it changes a prediction.
struct Metadata {
  std::vector<std::string> feature_names = {};  ///< None, or one for each feature.
  std::string label_name = {};
  std::vector<TextColumn> text_columns = {};  ///< In the order of their features.
  std::string notes = {};                     ///< Any bytes.
  /// How the training file numbered its features, for the programs and the exports to follow.
  std::optional<FirstIndex> first_index = std::nullopt;

  bool operator==(const Metadata&) const = default;

  /// Throws unless it fits a model of this layout.
  void check(const Layout& layout) const {
    const Index names = std::ssize(feature_names);
    require(
        names == 0 || names == layout.features(),
        {"feature_names has ", names, " names but the model has ", layout.features(), " features"});
    Index next = 0;
    for (const TextColumn& column : text_columns) {
      const Index size = std::ssize(column.categories);
      require(column.first_feature >= next && column.first_feature <= layout.features() - size,
              {"the categories of the text column ", column.name,
               " overlap the last one's or lie outside the model's features"});
      next = column.first_feature + size;
    }
  }
};

}  // namespace hinge
