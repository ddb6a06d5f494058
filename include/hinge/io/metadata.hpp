#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "hinge/core/bytes.hpp"
#include "hinge/data/layout.hpp"
#include "hinge/io/first_index.hpp"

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
};

namespace detail {

template <>
struct Encoded<FirstIndex> {
  static constexpr std::array values{FirstIndex::Zero, FirstIndex::One};
};

template <>
struct Encoded<TextColumn> {
  static void fields(auto& coder, auto& c) { coder(c.name, c.categories, c.first_feature); }
};

template <>
struct Encoded<Metadata> {
  static void fields(auto& coder, auto& m) {
    coder(m.feature_names, m.label_name, m.text_columns, m.notes, m.first_index);
  }
};

inline void check_metadata(const Metadata& metadata, const Layout& layout) {
  const Index names = std::ssize(metadata.feature_names);
  require(
      names == 0 || names == layout.features(),
      {"feature_names has ", names, " names but the model has ", layout.features(), " features"});
  Index next = 0;
  for (const TextColumn& column : metadata.text_columns) {
    const Index size = std::ssize(column.categories);
    require(column.first_feature >= next && column.first_feature <= layout.features() - size,
            {"the categories of the text column ", column.name,
             " overlap the last one's or lie outside the model's features"});
    next = column.first_feature + size;
  }
}

}  // namespace detail
}  // namespace hinge
