#include "table/training_data.hpp"

#include <algorithm>
#include <utility>

#include "hinge/io/libsvm_data.hpp"
#include "table/numbering.hpp"
#include "table/training_columns.hpp"
#include "table/value_limit.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

/// A column's words in ascending order, so that the order of the rows does not matter.
struct SortedWords {
  explicit SortedWords(const ColumnValues& values) : position(values.words().size()) {
    Positions codes;
    for (const auto& word : values.words()) {
      codes.emplace(word.text, static_cast<int>(codes.size()));
    }
    for (const auto& [text, code] : codes) {
      position[code] = static_cast<int>(texts.size());
      texts.push_back(text);
    }
  }

  std::vector<std::string> texts;
  std::vector<int> position;  // For each word's code.
};

/// Adds the columns to the schema, and moves their cells into x.
void encode_features(const std::vector<ColumnValues>& features, NumberGrid& numbers,
                     const Table& table, TrainingData& data) {
  const Index rows = features[0].rows();
  std::vector<Column>& columns = data.schema.columns;
  columns.reserve(features.size());
  std::vector<std::vector<int>> positions(features.size());
  std::vector<std::string> encoded;
  for (const ColumnValues& values : features) {
    Column column{table.names()[values.column()]};
    if (values.number_count() > 0) {
      column.mean = values.mean();
      if (const Index missing = rows - values.number_count(); missing > 0) {
        data.notes.push_back(fmt::format("column {} has its mean, {:.6g}, in {} missing cells",
                                         cited(column.name), *column.mean, missing));
      }
    } else {
      SortedWords words(values);
      column.categories = std::move(words.texts);
      positions[columns.size()] = std::move(words.position);
      encoded.push_back(column.name);
    }
    columns.push_back(std::move(column));
  }
  if (!encoded.empty()) {
    data.notes.push_back("taken as categories, with a 0/1 feature for each: " + cited(encoded));
  }
  const Index entries = rows * std::ssize(columns);
  if (entries > max_entries) refuse("{} has over the limit of {} cells", table.file(), max_entries);

  auto& x = data.rows.x;
  x.resize(rows, data.schema.features());
  x.reserve(entries);
  for (Index row = 0; row < rows; ++row) {
    numbers.release_before(row);
    x.startVec(row);
    for (Index k = 0, first = 0; k < std::ssize(columns); first += columns[k++].features()) {
      const ColumnValues& values = features[k];
      if (!columns[k].mean) {
        x.insertBack(row, first + positions[k][values.word_at(row)]) = 1;
        continue;
      }
      const double value = values.is_word(row) ? *columns[k].mean : values.number_at(row);
      if (value != 0) x.insertBack(row, first) = value;
    }
  }
  x.finalize();
}

void encode_labels(const ColumnValues& values, const Table& table, TrainingData& data) {
  data.schema.label = table.names()[values.column()];
  SortedWords words(values);
  data.classes = std::move(words.texts);
  data.rows.y.resize(values.rows());
  for (Index row = 0; row < values.rows(); ++row) {
    data.rows.y[row] =
        values.is_word(row) ? words.position[values.word_at(row)] : values.number_at(row);
  }
}

void take_weights(const ColumnValues& values, const Table& table, TrainingData& data) {
  for (Index row = 0; row < values.rows(); ++row) {
    const double weight = data.weights.emplace_back(values.number_at(row));
    if (weight < 0) {
      refuse("{}: a weight must be at least 0, not {}",
             table.place(data.lines[row], values.column()), weight);
    }
  }
  if (*std::ranges::max_element(data.weights) == 0) {
    refuse("{}: the --weight column is 0 in every row", table.file());
  }
}

void read_table(Table& table, const ColumnOptions& options, bool needs_labels, TrainingData& data) {
  TrainingColumns columns(table, options, needs_labels);
  data.notes = std::move(columns.notes);
  data.schema.named = table.has_header();
  data.schema.fills_missing = options.fill_missing;
  for (Index column = 0; column < table.columns(); ++column) {
    if (!table.is_row_numbers(column)) data.schema.order.push_back(table.names()[column]);
  }
  encode_features(columns.features, *columns.feature_numbers, table, data);
  if (columns.label) encode_labels(*columns.label, table, data);
  data.lines = std::move(columns.lines);
  if (columns.weight) take_weights(*columns.weight, table, data);
}

/// In a LIBSVM file of kernel values, index 0 holds the row's serial number.
void check_serials(const SparseRowMatrix& x) {
  for (Index row = 0; row < x.rows() && x.cols() > 0; ++row) {
    const double serial = x.coeff(row, 0);
    if (serial != 0 && serial != static_cast<double>(row + 1)) {
      refuse("row {} has the serial number {}; a precomputed kernel's rows must be in order",
             row + 1, serial);
    }
  }
}

FirstIndex first_index_of(const TrainingData& data, std::optional<FirstIndex> given) {
  const std::optional<Index> row = row_with_index_zero(data.rows.x);
  if (row && given == FirstIndex::One) {
    refuse("{}, row {}: it has index 0, but --first-index is 1", data.file, *row + 1);
  }
  return given.value_or(row ? FirstIndex::Zero : FirstIndex::One);
}

}  // namespace

TrainingData::TrainingData(Input& input, const DialectOptions& dialect,
                           const ColumnOptions& options, bool needs_labels, bool precomputed)
    : file(input.name()),
      rows(input.is_libsvm() ? read_libsvm(input.stream(), file, FirstIndex::Zero) : Dataset()) {
  if (rows.x.rows() == 0) {
    Table table(input, dialect, options.names());
    read_table(table, options, needs_labels, *this);
  } else {
    if (options != ColumnOptions()) {
      refuse("{} is in LIBSVM's format, where the label comes first and no column can be chosen",
             file);
    }
    check_sizes(rows, file, 0);
    if (precomputed) check_serials(rows.x);
    first_index = precomputed ? FirstIndex::One : first_index_of(*this, dialect.first_index);
    renumber(rows.x, first_index);
  }
}

std::string TrainingData::cite_rows(const std::vector<Index>& positions) const {
  std::vector<std::string> numbers;
  numbers.reserve(positions.size());
  for (const Index row : positions) {
    numbers.push_back(std::to_string(lines.empty() ? row + 1 : lines[row]));
  }
  return join({lines.empty() ? "row" : "line", numbers.size() > 1 ? "s " : " ", listed(numbers)});
}

}  // namespace hinge::cli
