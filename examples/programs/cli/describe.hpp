#pragma once

#include <string>

#include "saved_model.hpp"

namespace hinge::cli {

/// The task, the parameters, the size, and how training ended.
Json describe(const SavedModel& saved);

/// How the model's features are numbered where it has to be said: as in its training file, or
/// from 1.
FirstIndex first_index_of(const AnyModel& model);

/// Such as "pear vs apple": the class on the positive side first.
std::string machine_name(const AnyModel& model, const Machine& machine);

}  // namespace hinge::cli
