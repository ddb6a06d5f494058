#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/number_grid.hpp"
#include "table/table.hpp"
#include "text.hpp"

namespace hinge::cli {

/// The cells of one column of a training table, each a number or a word.
class ColumnValues {
 public:
  struct Word {
    std::string text;
    Index line = 0;  ///< Where it first occurs.
    Index count = 0;
  };

  /// Its numbers go in column `slot` of the grid. If `all_words`, they too are kept as text.
  ColumnValues(Index column, bool all_words, NumberGrid& numbers, Index slot)
      : column_(column), all_words_(all_words), numbers_(&numbers), slot_(slot) {}

  /// Takes the cell of the table's current row, for which the grid has a row.
  void add(Table& table);

  Index column() const { return column_; }
  Index rows() const { return rows_; }
  Index number_count() const { return number_count_; }
  bool all_words() const { return all_words_; }

  /// The distinct words, in order of appearance.
  const std::vector<Word>& words() const { return words_; }

  /// The first cell that is a number, as it was written.
  const Word& first_number() const { return first_number_; }

  bool is_word(Index row) const { return row < std::ssize(codes_) && codes_[row] >= 0; }
  int word_at(Index row) const { return codes_[row]; }
  double number_at(Index row) const { return numbers_->at(row, slot_); }

  double mean() const { return sum_ / static_cast<double>(number_count_); }

 private:
  int add_word(const Table& table, std::string_view cell);
  void check_currency(const Table& table, std::string_view cell);

  Index column_;
  bool all_words_;
  NumberGrid* numbers_;
  Index slot_;
  Index rows_ = 0;
  Index number_count_ = 0;
  double sum_ = 0;
  std::vector<int> codes_;  // It ends at the last word, so a column of numbers has none.
  std::vector<Word> words_;
  Word first_number_;
  Positions code_of_;  // Has each spelling of a word.
  std::string_view currency_;
};

}  // namespace hinge::cli
