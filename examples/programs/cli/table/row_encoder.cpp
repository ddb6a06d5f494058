#include "table/row_encoder.hpp"

#include <utility>

#include "table/value_limit.hpp"

namespace hinge::cli {

RowEncoder::RowEncoder(Table& table, const Schema& schema, std::vector<Index> positions,
                       Leniency leniency)
    : table_(table), schema_(schema), positions_(std::move(positions)), leniency_(leniency) {
  for (const Column& column : schema.columns) {
    categories_.push_back(positions_of(column.categories));
  }
}

void RowEncoder::encode(DatasetRows& rows) {
  const auto add = [&](Index column, double value) {
    rows.indices.push_back(static_cast<int>(column));
    rows.values.push_back(value);
  };
  Index first = 0;
  for (Index k = 0; k < std::ssize(positions_); first += schema_.columns[k++].features()) {
    if (categories_[k].empty()) {
      const double value = number_in(k);
      if (value < 0 && !leniency_.allow_negative)
        refuse_negative(table_.place(table_.line(), positions_[k]), value);
      if (value != 0) add(first, value);
    } else if (const std::optional<int> category = category_in(k)) {
      add(first + *category, 1);
    }
  }
  rows.ends.push_back(static_cast<int>(rows.values.size()));
  rows.width = first;
}

std::vector<std::string> RowEncoder::notes() const {
  std::vector<std::string> notes;
  if (filled_ > 0) {
    notes.push_back(fmt::format("missing numbers taken as their training mean: {}", filled_));
  }
  if (unseen_ > 0) {
    notes.push_back(fmt::format("cells with a category that training never saw: {}", unseen_));
  }
  return notes;
}

double RowEncoder::number_in(Index k) {
  if (const std::optional<double> number = table_.number(positions_[k])) return *number;
  const std::string_view cell = table_.cell(positions_[k]);
  const std::optional<double> mean = schema_.columns[k].mean;
  const bool can_fill = mean && is_missing(cell);
  if (can_fill && (leniency_.fill_missing || schema_.fills_missing)) {
    ++filled_;
    return *mean;
  }
  refuse("{}: {} {}", table_.place(table_.line(), positions_[k]), cited_cell(cell),
         can_fill ? "is a missing number; fill it in, or use --fill-missing for the training mean"
                  : table_.number_fault(cell));
}

std::optional<int> RowEncoder::category_in(Index k) {
  const std::string_view cell = table_.cell(positions_[k]);
  if (const std::optional<int> category = find_text(categories_[k], cell)) return category;
  if (!leniency_.allow_unseen) {
    for (const std::string& known : schema_.columns[k].categories) {
      if (folded(known) != folded(cell)) continue;
      refuse("{}: {} looks like another spelling of the category {}; make them the same",
             table_.place(table_.line(), positions_[k]), cited_cell(cell), cited_cell(known));
    }
    refuse(
        "{}: {} is not one of the categories seen in training, {}; correct it, or use "
        "--allow-unseen to take it as none of them",
        table_.place(table_.line(), positions_[k]), cited_cell(cell),
        cited(schema_.columns[k].categories));
  }
  ++unseen_;
  return std::nullopt;
}

}  // namespace hinge::cli
