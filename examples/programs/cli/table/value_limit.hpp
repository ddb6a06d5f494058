#pragma once

#include <string>

#include "hinge/io/dataset.hpp"

// The library refuses a value by its place in a matrix, so the program finds it first.
namespace hinge::cli {

/// `place` starts the message.
[[noreturn]] void refuse_size(const std::string& place, double value);
[[noreturn]] void refuse_negative(const std::string& place, double value);

/// For the rows of a LIBSVM file, which come after `rows_before` others.
void check_sizes(const Dataset& data, const std::string& file, Index rows_before,
                 bool allow_negative = true);

}  // namespace hinge::cli
