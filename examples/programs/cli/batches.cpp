#include "batches.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "hinge/io/libsvm_data.hpp"
#include "libsvm_columns.hpp"
#include "table/column_matching.hpp"
#include "table/row_encoder.hpp"
#include "table/value_limit.hpp"

namespace hinge::cli {
namespace {

using Consume = std::function<void(const Dataset&)>;

constexpr double no_label = std::numeric_limits<double>::quiet_NaN();

/// From a file's labels to a batch's y.
class Truth {
 public:
  explicit Truth(const AnyModel& model)
      : model_(model), outcomes_(positions_of(outcomes_of(model))) {
    for (const auto& [outcome, position] : outcomes_) spellings_.emplace(folded(outcome), outcome);
  }

  double of_number(double label) const {
    return outcomes_.empty() ? label : of_text(label_text(label));
  }

  double of_cell(Table& table, Index column) const {
    const std::string_view cell = table.cell(column);
    if (const auto outcome = outcomes_.find(cell); outcome != outcomes_.end()) {
      return outcome->second;
    }
    if (model_.label_type() != LabelType::Text) {
      if (const std::optional<double> number = table.number(column)) {
        return of_number(*number);
      }
    }
    if (is_missing(cell)) return no_label;
    if (!outcomes_.empty()) return of_word(table, column);
    refuse("{}: {} {}", table.place(table.line(), column), cited(cell), table.number_fault(cell));
  }

 private:
  /// Another spelling of a class would count as a mistake in every row.
  double of_word(const Table& table, Index column) const {
    const std::string_view cell = table.cell(column);
    if (const std::optional<int> outcome = find_text(outcomes_, cell)) return *outcome;
    if (const auto alike = spellings_.find(folded(cell)); alike != spellings_.end()) {
      refuse("{}: the label {} looks like another spelling of the class {}; make them the same",
             table.place(table.line(), column), cited(cell), cited(alike->second));
    }
    return unknown();
  }

  double of_text(std::string_view label) const {
    if (const std::optional<int> outcome = find_text(outcomes_, label)) return *outcome;
    return unknown();
  }

  double unknown() const {
    return model_.kind() == ModelKind::Classifier ? static_cast<double>(outcomes_.size())
                                                  : no_label;
  }

  const AnyModel& model_;
  Positions outcomes_;
  std::map<std::string, std::string> spellings_;  // From each outcome, folded.
};

std::vector<std::string> libsvm_batches(Input& input, const SavedModel& saved,
                                        const Settings& settings, const Consume& consume) {
  LibsvmColumns columns(saved, input.name(), settings.dialect.first_index);
  const Truth truth(saved.model);
  Index rows = 0;
  const auto convert = [&](Dataset batch) {
    check_sizes(batch, input.name(), rows, !saved.model.refuses_negatives());
    columns.convert(batch.x, rows);
    rows += batch.x.rows();
    if (batch.y.size() == 0) {
      batch.y.setConstant(batch.x.rows(), no_label);
    } else {
      for (double& label : batch.y) label = truth.of_number(label);
    }
    consume(batch);
  };
  read_libsvm_batches(input.stream(), input.name(), convert, LabelColumn::Optional,
                      FirstIndex::Zero);
  return columns.notes();
}

std::vector<std::string> table_batches(Input& input, const SavedModel& saved,
                                       const Settings& settings, const Consume& consume) {
  Schema schema = saved.schema;
  std::vector<std::string> names;
  for (const Column& column : schema.columns) {
    if (schema.named) names.push_back(column.name);
  }
  Table table(input, settings.dialect, names);
  const Layout& layout = saved.model.layout();
  if (schema.columns.empty()) {
    if (layout.features() > table.columns()) {
      refuse("{} has {} columns, but the model reads {}", input.name(), table.columns(),
             layout.features());
    }
    for (Index k = 1; k <= layout.features(); ++k) schema.columns.push_back({std::to_string(k)});
  }
  const ColumnMatch match = match_columns(table, schema, settings.columns.label);
  RowEncoder encoder(
      table, schema, match.columns,
      {settings.columns.fill_missing, settings.allow_unseen, !saved.model.refuses_negatives()});
  const Truth truth(saved.model);
  const Index width = std::ssize(schema.columns) + saved.model.machine_count();
  const Index batch_rows = std::clamp<Index>((Index{1} << 20U) / width, 16, 8192);

  if (!table.next()) return {input.name() + " has no rows"};
  for (bool more = true; more;) {
    DatasetRows rows;
    for (; more && std::ssize(rows.labels) < batch_rows; more = table.next()) {
      encoder.encode(rows);
      rows.labels.push_back(match.label ? truth.of_cell(table, *match.label) : no_label);
    }
    DatasetBuilder builder(input.name());
    builder.append({&rows, 1}, 1, 1);
    consume(builder.finish());
  }
  std::vector<std::string> notes = encoder.notes();
  if (schema.named && !table.has_header()) {
    notes.push_back(input.name() +
                    " has no header, so its columns are taken in the order of training");
  }
  return notes;
}

}  // namespace

std::vector<std::string> outcomes_of(const AnyModel& model) {
  if (model.kind() == ModelKind::NoveltyDetector) return {"-1", "1"};
  return model.classes();
}

std::vector<std::string> for_each_batch(Input& input, const SavedModel& saved,
                                        const Settings& settings, const Consume& consume) {
  if (input.is_blank()) return {input.name() + " has no rows"};
  if (!input.is_libsvm()) return table_batches(input, saved, settings, consume);
  return libsvm_batches(input, saved, settings, consume);
}

}  // namespace hinge::cli
