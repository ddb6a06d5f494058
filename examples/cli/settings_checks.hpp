#pragma once

#include "hinge/kernels/builtin.hpp"
#include "hinge/models/machine.hpp"
#include "settings.hpp"

namespace hinge::cli {

/// Refuses any setting that this learner and kernel would ignore.
void check_settings(const LearnerSettings& settings, Method method, KernelType kernel, bool tuning);

}  // namespace hinge::cli
