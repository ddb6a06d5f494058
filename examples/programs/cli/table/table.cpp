#include "table/table.hpp"

#include <algorithm>

#include "text.hpp"

namespace hinge::cli {

Table::Table(Input& input, const DialectOptions& options, const std::vector<std::string>& expected)
    : file_(input.name()),
      blocks_(input.stream(), file_),
      block_(blocks_.next(1)),
      dialect_(detect_dialect(input, options, expected)),
      has_header_(!dialect_.names.empty()),
      parser_(dialect_.separator),
      numbers_(dialect_.decimal, dialect_.separator == ';' && dialect_.columns > 1) {
  if (block_.starts_with("\uFEFF")) block_.remove_prefix(3);
  dialect_.names.resize(columns());
  for (Index column = 0; column < columns(); ++column) {
    std::string& name = dialect_.names[column];
    const auto text = composed(has_header_ ? name : std::to_string(column + 1));
    if (!text) {
      refuse("{}: the name {} is not UTF-8; save the file as CSV UTF-8", file_, cited(name));
    }
    name = *text;
    by_folded_name_.emplace(folded(name), column);
  }
  while (lines_read_ + 1 < dialect_.first_line) next_line();
}

std::optional<Index> Table::find(const std::string& name) const {
  std::vector<Index> alike;
  std::vector<Index> equal;
  for (auto [at, end] = by_folded_name_.equal_range(folded(name)); at != end; ++at) {
    (names()[at->second] == name ? equal : alike).push_back(at->second);
  }
  const std::vector<Index>& found = equal.empty() ? alike : equal;
  if (found.size() > 1) {
    refuse("{}: columns {} and {} are both called {}; rename one", file_, found[0] + 1,
           found[1] + 1, cited(name));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

bool Table::is_row_numbers(Index column) const {
  const std::string& name = names()[column];
  return (column == 0 && (name.empty() || name == "...1")) || name.starts_with("Unnamed: 0");
}

bool Table::next() {
  using enum CsvParser::Outcome;
  Index open_bytes = 0;  // Of a row whose quotes are still open.
  for (std::string_view line = next_line(); !line.empty(); line = next_line()) {
    if (open_bytes == 0) row_line_ = lines_read_;
    const CsvParser::Outcome outcome = parser_.feed(line);
    if (outcome == Row) {
      check_row();
      return true;
    }
    open_bytes = outcome == Blank ? 0 : open_bytes + std::ssize(line);
    if (outcome == StrayQuote || open_bytes > max_line_bytes) break;
  }
  if (open_bytes > 0) {
    refuse(
        "{}, line {}: a quote is misplaced or never closed; put the whole cell in quotes, and "
        "double any quote inside it",
        file_, row_line_);
  }
  return false;
}

std::string Table::place(Index line, Index column) const {
  const bool named = has_header_ && !names()[column].empty();
  return fmt::format("{}, line {}, column {}", file_, line,
                     named ? cited(names()[column]) : std::to_string(column + 1));
}

std::string_view Table::next_line() {
  if (block_.empty()) block_ = blocks_.next(lines_read_ + 1);
  ++lines_read_;
  // find is quicker than the loop in take_lines, so it skips ahead to where the line may end.
  const std::string_view start = block_.substr(0, 1024);
  return take_lines(block_, std::min({start.find('\n'), start.find('\r'), start.size()}));
}

void Table::check_row() const {
  const std::vector<std::string_view>& cells = parser_.cells();
  Index size = std::ssize(cells);
  while (size > columns() && cells[size - 1].empty()) --size;
  if (size != columns()) {
    refuse(
        "{}, line {}: the row that starts with {} has {} cells, but the table has {} columns; {}",
        file_, row_line_, cited(cells[0]), size, columns(),
        size < columns()
            ? (dialect_.separator == ' '
                   ? "put quotes around any name that holds a space, and write NA for an empty cell"
                   : "complete it or delete it")
            : "put quotes around any cell that holds the separator");
  }
  if (has_header_ && std::equal(names().begin(), names().end(), cells.begin()) &&
      !is_number(cells[0])) {
    refuse("{}, line {}: the header is repeated; delete this line", file_, row_line_);
  }
}

}  // namespace hinge::cli
