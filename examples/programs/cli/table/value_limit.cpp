#include "table/value_limit.hpp"

#include <cmath>

#include "hinge/core/limits.hpp"
#include "text.hpp"

namespace hinge::cli {

void refuse_size(const std::string& place, double value) {
  refuse("{}: {} is too large; the limit is {}", place, value, max_value);
}

void check_sizes(const Dataset& data, const std::string& file, Index rows_before) {
  for (Index row = 0; row < data.x.rows(); ++row) {
    const auto check = [&](double value) {
      if (std::abs(value) <= max_value) return;
      refuse_size(fmt::format("{}, row {}", file, rows_before + row + 1), value);
    };
    if (data.y.size() > 0) check(data.y[row]);
    for (SparseRowMatrix::InnerIterator entry(data.x, row); entry; ++entry) check(entry.value());
  }
}

}  // namespace hinge::cli
