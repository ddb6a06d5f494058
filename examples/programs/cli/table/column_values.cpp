#include "table/column_values.hpp"

namespace hinge::cli {
namespace {

/// A quick test that rules out a currency sign, which would be at one end or just after a minus.
bool is_bare_number(std::string_view cell) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return is_digit(cell.back()) && is_digit(cell[cell[0] == '-' ? 1 : 0]);
}

}  // namespace

void ColumnValues::add(Table& table) {
  const std::string_view cell = table.cell(column_);
  const auto known = code_of_.find(cell);
  const Index row = rows_++;
  if (known == code_of_.end() && !all_words_) {
    if (const std::optional<double> number = table.number(column_)) {
      if (!is_bare_number(cell)) check_currency(table, cell);
      numbers_->at(row, slot_) = *number;
      sum_ += *number;
      if (number_count_++ == 0) first_number_ = {std::string(cell), table.line()};
      return;
    }
  }
  codes_.resize(row, -1);
  codes_.push_back(known != code_of_.end() ? known->second : add_word(table, cell));
  ++words_[codes_.back()].count;
}

int ColumnValues::add_word(const Table& table, std::string_view cell) {
  const std::optional<std::string> text = composed(cell);
  if (!text) {
    refuse("{}: {} is not UTF-8; save the file as CSV UTF-8", table.place(table.line(), column_),
           cited(cell));
  }
  const auto [at, is_new] = code_of_.emplace(*text, static_cast<int>(words_.size()));
  if (is_new) words_.push_back({*text, table.line()});
  if (*text != cell) code_of_.emplace(cell, at->second);
  return at->second;
}

void ColumnValues::check_currency(const Table& table, std::string_view cell) {
  const std::string_view currency = currency_of(cell);
  if (currency_.empty()) currency_ = currency;
  if (!currency.empty() && currency != currency_) {
    refuse("{}: {} is in {}, but earlier rows are in {}; convert them to one currency",
           table.place(table.line(), column_), cited(cell), currency, currency_);
  }
}

}  // namespace hinge::cli
