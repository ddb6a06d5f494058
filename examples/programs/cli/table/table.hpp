#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/io/text_blocks.hpp"
#include "table/csv_parser.hpp"
#include "table/dialect.hpp"
#include "table/number_reader.hpp"
#include "table/value_limit.hpp"

namespace hinge::cli {

/// The rows of a CSV or TSV file, one at a time.
class Table {
 public:
  /// `expected` holds column names that would mark a row as the header.
  Table(Input& input, const DialectOptions& options, const std::vector<std::string>& expected);

  const std::string& file() const { return file_; }
  bool has_header() const { return has_header_; }
  Index title_lines() const { return dialect_.title_lines; }

  /// A name for each column, which may be empty. Without a header they are "1", "2", ...
  const std::vector<std::string>& names() const { return dialect_.names; }
  Index columns() const { return dialect_.columns; }

  /// The column of that name; failing that, the one whose name differs only in case or spacing.
  std::optional<Index> find(const std::string& name) const;

  /// Whether it is the unnamed column of row numbers that R and pandas write.
  bool is_row_numbers(Index column) const;

  /// Moves to the next row that is not blank; false at the end.
  bool next();

  std::string_view cell(Index column) const { return parser_.cells()[column]; }
  Index line() const { return row_line_; }

  /// The cell's value, if it is a number. One too large to compute with is refused.
  [[gnu::always_inline]] std::optional<double> number(Index column) {
    const std::optional<double> value = numbers_.read(cell(column));
    if (value && std::abs(*value) > max_value) refuse_size(place(line(), column), *value);
    return value;
  }

  /// Why a cell is no number, in words that follow its text.
  std::string number_fault(std::string_view text) const { return numbers_.fault(text); }

  /// How a message starts: the file, the line and the column.
  std::string place(Index line, Index column) const;

 private:
  std::string_view next_line();
  void check_row() const;

  std::string file_;
  TextBlocks blocks_;
  std::string_view block_;  // What is left of it.
  Dialect dialect_;
  bool has_header_;
  std::multimap<std::string, Index> by_folded_name_;
  CsvParser parser_;
  NumberReader numbers_;
  Index lines_read_ = 0;
  Index row_line_ = 0;
};

}  // namespace hinge::cli
