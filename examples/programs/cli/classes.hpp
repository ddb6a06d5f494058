#pragma once

#include <string>
#include <vector>

#include "hinge/learners/options.hpp"
#include "table/training_data.hpp"

namespace hinge::cli {

/// The classes of the rows that have weight, ascending. Too few or too many are refused.
std::vector<std::string> checked_classes(const TrainingData& data);

/// What the words given to --class-weight say. Unless labels are text, +1 and 1.0 both name 1.
ClassWeights class_weights_of(const std::vector<std::string>& words,
                              const std::vector<std::string>& classes, bool text_labels);

}  // namespace hinge::cli
