#pragma once

#include "hinge/kernels/builtin.hpp"
#include "hinge/models/machine.hpp"
#include "settings.hpp"

namespace hinge::cli {

/// Refuses any setting that this learner and kernel would ignore.
void check_settings(const Settings& settings, Method method, KernelType kernel);

}  // namespace hinge::cli
