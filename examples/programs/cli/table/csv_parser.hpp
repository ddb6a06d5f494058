#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

#include "hinge/core/limits.hpp"

namespace hinge::cli {

/// Turns lines into rows of cells, with libcsv. A quoted cell may span lines.
class CsvParser {
 public:
  /// A misplaced quote is an error, since it could otherwise swallow the rows after it.
  /// The separator ' ' stands for any run of spaces and tabs, as between aligned columns.
  explicit CsvParser(char separator, char quote = '"');
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  enum class Outcome { Row, Blank, InsideQuotes, StrayQuote };

  /// Takes one line, with its line end. After Outcome::Row, cells() holds that row.
  Outcome feed(std::string_view line);

  /// Trimmed, and valid until the next call of feed, while the line is.
  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  bool is_spaced() const { return parser_.delim_char == ' '; }

  Outcome parse(std::string_view line);

  /// A line with no quote has no syntax to parse, and its cells need no copy.
  void cut(std::string_view line);

  csv_parser parser_{};
  std::string spaced_;  // The line, with spaces for its tabs.
  std::string bytes_;   // The row's cells, end to end.
  std::vector<Index> ends_;
  std::vector<std::string_view> cells_;
  Index fed_ = 0;  // The size of the row's lines so far.
  bool complete_ = true;
};

}  // namespace hinge::cli
