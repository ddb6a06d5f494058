#pragma once

#include "hinge/learners/options.hpp"
#include "saved_model.hpp"
#include "settings.hpp"
#include "table/training_data.hpp"

namespace hinge::cli {

/// Trains or tunes as the settings say, starting from `options`. It adds the time, and any score
/// asked for, to `report`. It may leave the data's x with its size but no entries.
SavedModel learn(const Settings& settings, const Options& options, TrainingData& data,
                 Json& report);

}  // namespace hinge::cli
