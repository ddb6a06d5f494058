#include "table/dialect.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "hinge/io/text_blocks.hpp"
#include "table/csv_parser.hpp"
#include "table/header.hpp"
#include "table/number_reader.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

using HeadRows = std::span<const HeadRow>;

/// Removes the lines of one row from `text`, and adds the row unless it is blank. False, with
/// nothing changed, if its quotes are amiss.
bool take_row(std::string_view& text, Index& line, CsvParser&& parser, std::vector<HeadRow>& rows) {
  using enum CsvParser::Outcome;
  std::string_view rest = text;
  Index last = line - 1;
  CsvParser::Outcome outcome = InsideQuotes;
  std::string next;
  for (; outcome == InsideQuotes && !rest.empty(); ++last) {
    next = take_lines(rest, 0);
    outcome = parser.feed(next.ends_with('\n') ? next : next += '\n');
  }
  if (outcome != Row && outcome != Blank) return false;
  if (outcome == Row) rows.push_back({{parser.cells().begin(), parser.cells().end()}, line, last});
  text = rest;
  line = last + 1;
  return true;
}

std::vector<HeadRow> head_rows(std::string_view head, char separator) {
  if (head.starts_with("\uFEFF")) head.remove_prefix(3);
  std::vector<HeadRow> rows;
  for (Index line = 1; !head.empty() && rows.size() < 200;) {
    if (take_row(head, line, CsvParser(separator), rows)) continue;
    // A title or a name may have a quote that is just a character.
    if (!take_row(head, line, CsvParser(separator, '\0'), rows)) break;
  }
  return rows;
}

Index width_of(const HeadRow& row) { return std::ssize(row.cells); }

/// Without the empty cells that trailing separators leave.
Index filled_width(const HeadRow& row) {
  Index width = width_of(row);
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

/// Whether a row has more cells than the header, and not only by trailing separators.
bool overhangs(const HeadRow& row, const HeadRow& header) {
  return width_of(row) > width_of(header) && filled_width(row) > filled_width(header);
}

Index filled_in(const HeadRow& row) { return width_of(row) - std::ranges::count(row.cells, ""); }

bool has_number(const HeadRow& row) { return std::ranges::any_of(row.cells, is_number); }

struct Commonest {
  Index value = 0;
  Index count = 0;
};

Commonest commonest(HeadRows rows, Index (*measure)(const HeadRow&)) {
  std::map<Index, Index> counts;
  for (const HeadRow& row : rows) ++counts[measure(row)];
  Commonest best;
  for (const auto& [value, count] : counts) {
    best = count >= best.count ? Commonest{value, count} : best;
  }
  return best;
}

/// The one that cuts most rows alike. Commas come last, since they may be decimal marks. A single
/// space may be part of a cell, so spaces separate only in a file that is aligned with runs of
/// them.
char detect_separator(std::string_view head, const std::vector<std::string>& expected) {
  char best = ';';  // For a single column, which this leaves whole.
  Index best_count = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (!head.contains(separator)) continue;
    if (separator == ' ' && (best_count > 0 || !head.contains("  "))) continue;
    const std::vector<HeadRow> rows = head_rows(head, separator);
    const Commonest width = commonest(rows, width_of);
    if (width.value < 2 || width.count <= best_count) continue;
    const bool lone_name = expected.size() == 1 && rows.front().cells == expected;
    if ((separator == ',' && lone_name) || (separator == ' ' && expected.size() == 1)) continue;
    best = separator;
    best_count = width.count;
  }
  return best;
}

/// The rows from the first that is as full as a table's. R's header may be one cell short.
HeadRows without_title(HeadRows rows) {
  const Index width = commonest(rows, width_of).value;
  const Index filled = commonest(rows, filled_in).value;
  const auto is_full = [&](const HeadRow& row) {
    const bool fits = width_of(row) >= width || (width_of(row) == width - 1 && !has_number(row));
    return fits && 2 * filled_in(row) > filled;
  };
  const auto first = std::ranges::find_if(rows, is_full);
  return first == rows.end() ? rows : HeadRows(first, rows.end());
}

char detect_decimal(HeadRows rows) {
  Index lead = 0;  // Of cells that need a decimal point over those that need a comma.
  for (const HeadRow& row : rows) {
    for (const std::string& cell : row.cells) {
      lead += (number_with_mark(cell, '.') ? 1 : 0) - (number_with_mark(cell, ',') ? 1 : 0);
    }
  }
  return lead > 0 ? '.' : lead < 0 ? ',' : '\0';
}

Index used_columns(HeadRows rows) {
  const Index width = std::max(commonest(rows, width_of).value, width_of(rows.front()));
  Index used = 0;
  for (const HeadRow& row : rows) {
    for (Index k = used; k < std::min(width, width_of(row)); ++k) {
      if (!row.cells[k].empty()) used = k + 1;
    }
  }
  return used;
}

/// R's write.table leaves out the name of its row names, which are all different.
bool lacks_first_name(HeadRows rows) {
  std::set<std::string_view> row_names;
  return rows.size() > 1 && std::all_of(rows.begin() + 1, rows.end(), [&](const HeadRow& row) {
           return width_of(row) == width_of(rows.front()) + 1 && overhangs(row, rows.front()) &&
                  !row.cells[0].contains('.') && row_names.insert(row.cells[0]).second;
         });
}

/// Whether the first cells below the header go up by one.
bool starts_with_counter(HeadRows rows) {
  const std::optional<Index> start = read_integer(rows[1].cells[0]);
  for (Index k = 1; start && k < std::ssize(rows); ++k) {
    if (read_integer(rows[k].cells[0]) != *start + k - 1) return false;
  }
  return start && rows.size() > 3;
}

/// Any of the names may be the one that is missing, so none of them can be trusted.
void refuse_short_header(const Input& input, HeadRows rows) {
  const auto is_longer = [&](const HeadRow& row) { return overhangs(row, rows.front()); };
  if (rows.size() < 2 || !std::all_of(rows.begin() + 1, rows.end(), is_longer)) return;
  refuse(
      "{}, line {}: the header has {} names, but the rows have {} cells; add the name that is "
      "missing, or put quotes around any cell that holds the separator",
      input.name(), rows.front().first_line, filled_width(rows.front()), filled_width(rows[1]));
}

}  // namespace

Dialect detect_dialect(const Input& input, const DialectOptions& options,
                       const std::vector<std::string>& expected) {
  Dialect dialect;
  dialect.separator =
      options.separator != 0 ? options.separator : detect_separator(input.head(), expected);
  std::vector<HeadRow> all = head_rows(input.head(), dialect.separator);
  if (all.empty()) refuse("{} has no rows", input.name());
  const HeadRows rows = without_title(all);
  dialect.title_lines = std::ssize(all) - std::ssize(rows);
  HeadRow& first = all[dialect.title_lines];
  // An unquoted 1,500 in each row would look the same, so between commas R's quotes must show,
  // or the rows must be numbered.
  const bool may_be_r = dialect.separator != ',' || input.head().starts_with('"');
  if (!has_number(first) && lacks_first_name(rows) && (may_be_r || starts_with_counter(rows))) {
    first.cells.insert(first.cells.begin(), "");
  }

  std::optional<bool> header = options.header;
  if (!header) header = has_expected_names(rows, expected) ? true : looks_like_header(rows);
  if (!options.header && header == false && expected.empty() && has_numbers_as_names(rows))
    header.reset();
  if (!header) {
    refuse(
        "{}, line {}: this may be the header or the first row: {}; say which with --header or "
        "--no-header",
        input.name(), first.first_line, cited(first.cells));
  }
  dialect.columns = used_columns(rows);
  dialect.decimal =
      options.decimal != 0 ? options.decimal : detect_decimal(rows.subspan(*header ? 1 : 0));
  if (*header) {
    refuse_short_header(input, rows);
    dialect.first_line = first.last_line + 1;
    dialect.names = std::move(first.cells);
    dialect.names.resize(dialect.columns);
    if (dialect.names[0].starts_with("# ")) dialect.names[0].erase(0, 2);  // As NumPy writes it.
  } else {
    // With no header to mark where the data start, a short row with a number in it is no title.
    const auto start = std::find_if(all.begin(), all.begin() + dialect.title_lines, has_number);
    dialect.title_lines = start - all.begin();
    dialect.first_line = start->first_line;
  }
  return dialect;
}

}  // namespace hinge::cli
