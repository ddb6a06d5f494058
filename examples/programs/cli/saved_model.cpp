#include "saved_model.hpp"

#include "hinge/io/model_file.hpp"

namespace hinge::cli {
namespace {

std::vector<Column> columns_of(const AnyModel& model) {
  const Metadata& metadata = model.metadata();
  std::vector<Column> columns;
  auto text = metadata.text_columns.begin();
  for (Index feature = 0; feature < std::ssize(metadata.feature_names);
       feature += columns.back().features()) {
    if (text != metadata.text_columns.end() && text->first_feature == feature) {
      columns.push_back({text->name, text->categories});
      ++text;
    } else {
      columns.push_back({metadata.feature_names[feature]});
    }
  }
  return columns;
}

}  // namespace

SavedModel SavedModel::load(const std::string& path, int threads) {
  SavedModel saved{load_model(std::filesystem::path(path), threads), {}, {}};
  Schema& schema = saved.schema;
  schema.columns = columns_of(saved.model);
  schema.label = saved.model.metadata().label_name;
  schema.named = !schema.columns.empty();

  const Json notes = Json::parse(saved.model.metadata().notes, nullptr, false);
  if (!notes.contains("hinge")) return saved;
  const Json& own = notes["hinge"];
  own.at("named").get_to(schema.named);
  own.at("order").get_to(schema.order);
  own.at("fills_missing").get_to(schema.fills_missing);
  for (std::size_t k = 0; k < schema.columns.size(); ++k) {
    if (const Json& mean = own.at("means").at(k); !mean.is_null())
      schema.columns[k].mean = mean.get<double>();
  }
  saved.search = own.at("search");
  return saved;
}

void SavedModel::save(const std::string& path) const {
  Metadata metadata{.feature_names = feature_names(),
                    .label_name = schema.label,
                    .first_index = model.metadata().first_index};
  Json means = Json::array();
  Index feature = 0;
  for (const Column& column : schema.columns) {
    if (!column.categories.empty()) {
      metadata.text_columns.push_back({column.name, column.categories, feature});
    }
    means.push_back(column.mean ? Json(*column.mean) : Json());
    feature += column.features();
  }
  metadata.notes = json_text({{"hinge",
                               {{"named", schema.named},
                                {"order", schema.order},
                                {"fills_missing", schema.fills_missing},
                                {"means", means},
                                {"search", search}}}});
  save_model(std::filesystem::path(path), model, metadata);
}

std::vector<std::string> SavedModel::feature_names() const {
  std::vector<std::string> names;
  for (const Column& column : schema.columns) {
    if (column.categories.empty()) names.push_back(column.name);
    for (const std::string& category : column.categories) {
      names.push_back(column.name + '=' + category);
    }
  }
  return names;
}

}  // namespace hinge::cli
