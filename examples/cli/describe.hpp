#pragma once

#include <string>

#include "saved_model.hpp"

namespace hinge::cli {

/// The task, the parameters, the size, and how training ended.
Json describe(const SavedModel& saved);

/// Such as "pear vs apple": the class on the positive side first.
std::string machine_name(const AnyModel& model, const Machine& machine);

}  // namespace hinge::cli
