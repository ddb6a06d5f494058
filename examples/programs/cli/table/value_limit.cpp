#include "table/value_limit.hpp"

#include <cmath>

#include "hinge/core/limits.hpp"
#include "text.hpp"

namespace hinge::cli {

void refuse_size(const std::string& place, double value) {
  refuse("{}: {} is too large; the limit is {}", place, value, max_value);
}

void refuse_negative(const std::string& place, double value) {
  refuse("{}: the value is {}, but the model's kernel takes no negative values", place, value);
}

void check_sizes(const Dataset& data, const std::string& file, Index rows_before,
                 bool allow_negative) {
  for (Index row = 0; row < data.x.rows(); ++row) {
    const auto place = [&] { return fmt::format("{}, row {}", file, rows_before + row + 1); };
    if (data.y.size() > 0 && std::abs(data.y[row]) > max_value) refuse_size(place(), data.y[row]);
    for (SparseRowMatrix::InnerIterator entry(data.x, row); entry; ++entry) {
      if (std::abs(entry.value()) > max_value) refuse_size(place(), entry.value());
      if (entry.value() < 0 && !allow_negative) refuse_negative(place(), entry.value());
    }
  }
}

}  // namespace hinge::cli
