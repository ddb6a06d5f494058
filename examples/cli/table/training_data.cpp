#include "table/training_data.hpp"

#include <algorithm>
#include <numeric>

#include "hinge/io/libsvm_data.hpp"
#include "table/column_checks.hpp"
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

/// Labels such as 007, or too long for a double, would not come back as they were written.
bool is_code(std::string_view cell) {
  const bool digits = cell.find_first_not_of("0123456789") == cell.npos;
  return digits && (cell.size() > 15 || (cell.size() > 1 && cell[0] == '0'));
}

class TableReading {
 public:
  TableReading(Table& table, const ColumnOptions& options, bool needs_labels, TrainingData& data)
      : table_(table), roles_(table, options, needs_labels), data_(data) {
    data.schema = {.columns = {},
                   .label = roles_.label ? table.names()[*roles_.label] : "",
                   .named = table.has_header(),
                   .order = {},
                   .fills_missing = options.fill_missing};
    for (Index column = 0; column < table.columns(); ++column) {
      if (!table.is_row_numbers(column)) data.schema.order.push_back(table.names()[column]);
    }
    read_cells();
    check_columns();
    std::erase_if(features_, [&](const ColumnValues& values) { return leave_out(values); });
    if (features_.empty()) {
      refuse("{} has no column to learn from: {}", table.file(), data.notes.back());
    }
    encode_features();
    if (label_) encode_labels(*label_);
    for (Index row = 0; weight_ && row < rows_; ++row) {
      data.weights.push_back(weight_->number_at(row));
    }
  }

 private:
  void read_cells() {
    for (const Index column : roles_.features) {
      features_.emplace_back(column, roles_.categorical[column]);
    }
    if (roles_.weight) weight_.emplace(*roles_.weight, false);
    std::optional<ColumnValues> label_text;
    if (roles_.label) {
      label_.emplace(*roles_.label, roles_.categorical[*roles_.label]);
      label_text.emplace(*roles_.label, true);
    }
    table_.start();
    for (bool more = true; more; more = table_.next(), ++rows_) {
      for (ColumnValues& values : features_) values.add(table_);
      if (weight_) weight_->add(table_);
      if (label_) label_->add(table_);
      if (label_text) label_text->add(table_);
      if (label_text && std::ssize(label_text->words()) > max_classes) label_text.reset();
    }
    if (label_text && label_->words().empty() && !roles_.numeric[*roles_.label] &&
        std::any_of(label_text->words().begin(), label_text->words().end(),
                    [](const auto& word) { return is_code(word.text); })) {
      label_ = std::move(label_text);
    }
  }

  /// Reports the first fault of each column at once, so that one round of editing mends them.
  void check_columns() {
    std::string faults;
    Index count = 0;
    const auto check = [&](const ColumnValues& values, Role role) {
      const std::optional<std::string> fault = column_fault(table_, values, role);
      if (fault && ++count <= 8) faults += (count > 1 ? "\n" : "") + *fault;
    };
    for (const ColumnValues& values : features_) {
      check(values, data_.schema.fills_missing ? Role::FilledFeature : Role::Feature);
    }
    if (label_) check(*label_, Role::Label);
    if (weight_) check(*weight_, Role::Weight);
    if (count > 8) faults += fmt::format("\n{} more columns have such faults", count - 8);
    if (count > 0) throw Error(faults);
  }

  void check_name(Index column) const {
    if (table_.names()[column].empty()) {
      refuse("{0}: column {1} has values but no name; name it, or leave it out with --ignore {1}",
             table_.file(), column + 1);
    }
    table_.find(table_.names()[column]);  // Refuses a name that two columns have.
  }

  bool leave_out(const ColumnValues& values) {
    const std::string& name = table_.names()[values.column()];
    const bool has_numbers = values.number_count() > 0;
    if (!has_numbers && values.words().size() == 1 && is_missing(values.words()[0].text)) {
      if (!name.empty()) {
        data_.notes.push_back("column " + cited(name) + " has no values and is left out");
      }
      return true;
    }
    check_name(values.column());
    if (roles_.numeric[values.column()] || !is_identifier(table_, values)) return false;
    data_.notes.push_back(fmt::format(
        "column {} is left out, as it looks like IDs, dates or free text; --{} {} keeps it",
        cited(name), has_numbers ? "numeric" : "categorical", shell_word(name)));
    return true;
  }

  void encode_features() {
    std::vector<Column>& columns = data_.schema.columns;
    std::vector<std::vector<int>> positions(features_.size());
    std::vector<std::string> encoded;
    Index width = 1;
    for (const ColumnValues& values : features_) {
      Column column{table_.names()[values.column()]};
      if (values.number_count() > 0) {
        column.mean = values.mean();
        if (const Index missing = rows_ - values.number_count(); missing > 0) {
          data_.notes.push_back(fmt::format("column {} has its mean, {:.6g}, in {} missing cells",
                                            cited(column.name), *column.mean, missing));
        }
      } else {
        SortedWords words(values);
        column.categories = std::move(words.texts);
        positions[columns.size()] = std::move(words.position);
        encoded.push_back(column.name);
      }
      width += column.features();
      columns.push_back(std::move(column));
    }
    if (!encoded.empty()) {
      data_.notes.push_back("taken as categories, with a 0/1 feature for each: " + cited(encoded));
    }
    const Index entries = rows_ * std::ssize(columns);
    if (entries > max_entries) {
      refuse("{} has over the limit of {} cells", table_.file(), max_entries);
    }

    auto& x = data_.rows.x;
    x.resize(rows_, width);
    x.reserve(entries);
    for (Index row = 0; row < rows_; ++row) {
      x.startVec(row);
      for (Index k = 0, first = 1; k < std::ssize(columns); first += columns[k++].features()) {
        const ColumnValues& values = features_[k];
        if (!columns[k].mean) {
          x.insertBack(row, first + positions[k][values.word_at(row)]) = 1;
        } else if (const double value =
                       values.is_word(row) ? *columns[k].mean : values.number_at(row);
                   value != 0) {
          x.insertBack(row, first) = value;
        }
      }
    }
    x.finalize();
  }

  void encode_labels(const ColumnValues& values) {
    check_name(values.column());
    if (values.number_count() == 0 && is_identifier(table_, values)) {
      refuse(
          "{}: the label column, {}, has {} different values in {} rows, so it looks like an ID "
          "or free text; choose another with --label",
          table_.file(), cited(data_.schema.label), values.words().size(), rows_);
    }
    SortedWords words(values);
    data_.classes = std::move(words.texts);
    data_.rows.y.resize(rows_);
    for (Index row = 0; row < rows_; ++row) {
      data_.rows.y[row] =
          values.is_word(row) ? words.position[values.word_at(row)] : values.number_at(row);
    }
  }

  Table& table_;
  ColumnRoles roles_;
  TrainingData& data_;
  std::vector<ColumnValues> features_;
  std::optional<ColumnValues> label_;
  std::optional<ColumnValues> weight_;
  Index rows_ = 0;
};

}  // namespace

TrainingData::TrainingData(Input& input, const DialectOptions& dialect,
                           const ColumnOptions& options, bool needs_labels)
    : rows(input.is_libsvm() ? read_libsvm(input.stream(), input.name()) : Dataset()) {
  if (rows.x.rows() > 0) {
    if (options != ColumnOptions()) {
      refuse("{} is in LIBSVM's format, where the label comes first and no column can be chosen",
             input.name());
    }
    return;
  }
  Table table(input, dialect, options.names());
  if (table.title_lines() > 0) {
    notes.push_back(
        fmt::format("lines skipped as a title above the table: {}", table.title_lines()));
  }
  const TableReading reading(table, options, needs_labels, *this);
}

}  // namespace hinge::cli
