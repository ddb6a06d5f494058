#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hinge/core/limits.hpp"

namespace hinge::cli {

/// One of the rows that a table's form is judged by.
struct HeadRow {
  std::vector<std::string> cells;
  Index first_line = 0;
  Index last_line = 0;
};

/// Whether the first row holds the expected names: all of them, or a word that is not also a value.
bool has_expected_names(std::span<const HeadRow> rows, const std::vector<std::string>& expected);

/// Whether the first row names the columns of the others. Nothing if the signs disagree.
std::optional<bool> looks_like_header(std::span<const HeadRow> rows);

/// Whether the first row's numbers may be names, as years or wavelengths are: none of them occurs
/// below, and they go in even steps, or each lies far from the rest of its column, or each is a
/// year above other numbers.
bool has_numbers_as_names(std::span<const HeadRow> rows);

}  // namespace hinge::cli
