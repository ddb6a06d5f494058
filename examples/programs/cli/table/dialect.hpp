#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/data/columns.hpp"
#include "table/input.hpp"

namespace hinge::cli {

/// What the user has said of a file's form. The rest is worked out from the file.
struct DialectOptions {
  char separator = 0;
  char decimal = 0;
  std::optional<bool> header;
  std::optional<FirstIndex> first_index;  ///< Of a LIBSVM file.
};

struct Dialect {
  char separator = ',';
  char decimal = 0;                ///< 0 if the head does not show it.
  std::vector<std::string> names;  ///< One for each column, or none if there is no header.
  Index columns = 0;               ///< Not counting empty ones at the end.
  Index first_line = 1;            ///< The lines before it are the title and the header.
  Index title_lines = 0;           ///< Not counting blank ones.
};

/// `expected` holds column names that would mark a row as the header.
Dialect detect_dialect(const Input& input, const DialectOptions& options,
                       const std::vector<std::string>& expected);

}  // namespace hinge::cli
