#pragma once

#include "hinge/kernels/builtin.hpp"
#include "hinge/learners/builtin.hpp"
#include "settings.hpp"
#include "table/training_data.hpp"

namespace hinge::cli {

/// Whether the settings name a learner that takes no labels.
bool detects_novelty(const LearnerSettings& settings);

/// The learner named, or else the one that the labels call for; a guess is noted in `data`.
Method choose_method(const LearnerSettings& settings, TrainingData& data);

/// With the first of each parameter's values.
BuiltinKernel choose_kernel(const LearnerSettings& settings, Method method);

}  // namespace hinge::cli
