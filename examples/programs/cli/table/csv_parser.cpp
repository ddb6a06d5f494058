#include "table/csv_parser.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "text.hpp"

namespace hinge::cli {

CsvParser::CsvParser(char separator, char quote) {
  csv_init(&parser_, CSV_REPALL_NL | CSV_STRICT | (separator == ' ' ? CSV_EMPTY_IS_NULL : 0));
  csv_set_quote(&parser_, quote);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, 1U << 16U);
}

CsvParser::Outcome CsvParser::feed(std::string_view line) {
  cells_.clear();
  if (is_spaced()) {
    spaced_.assign(line);
    std::ranges::replace(spaced_, '\t', ' ');
    line = spaced_;
  }
  if (complete_ && !line.contains('"')) {
    cut(line);
  } else if (const Outcome outcome = parse(line); outcome != Outcome::Row) {
    return outcome;
  }
  const auto is_solid = [](char c) { return c > ' ' && c <= '~'; };
  bool blank = true;
  for (std::string_view& cell : cells_) {
    if (!cell.empty() && !(is_solid(cell.front()) && is_solid(cell.back()))) cell = trimmed(cell);
    blank = blank && cell.empty();
  }
  return blank ? Outcome::Blank : Outcome::Row;
}

CsvParser::Outcome CsvParser::parse(std::string_view line) {
  if (complete_) {
    ends_.assign(1, 0);
    fed_ = 0;
  }
  complete_ = false;
  // Room is made here, so that no exception has to pass through C.
  fed_ += std::ssize(line);
  if (std::ssize(bytes_) < fed_) bytes_.resize(2 * fed_);
  if (ends_.capacity() <= ends_.size() + line.size()) {
    ends_.reserve(2 * (ends_.size() + line.size()));
  }

  const auto on_cell = [](void* text, std::size_t size, void* data) {
    if (text == nullptr) return;  // between two spaces
    auto& self = *static_cast<CsvParser*>(data);
    std::memcpy(&self.bytes_[self.ends_.back()], text, size);
    self.ends_.push_back(self.ends_.back() + static_cast<Index>(size));
  };
  const auto on_row = [](int, void* data) { static_cast<CsvParser*>(data)->complete_ = true; };
  if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this) != line.size()) {
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    return Outcome::StrayQuote;
  }
  if (!complete_) return Outcome::InsideQuotes;

  for (std::size_t k = 1; k < ends_.size(); ++k) {
    cells_.emplace_back(&bytes_[ends_[k - 1]], ends_[k] - ends_[k - 1]);
  }
  return Outcome::Row;
}

void CsvParser::cut(std::string_view line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    end = std::min(line.find(static_cast<char>(parser_.delim_char), start), line.size());
    if (end > start || !is_spaced()) cells_.emplace_back(line.data() + start, end - start);
  }
}

}  // namespace hinge::cli
