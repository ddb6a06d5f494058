#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hinge/io/dataset.hpp"
#include "saved_model.hpp"
#include "settings.hpp"
#include "table/input.hpp"

namespace hinge::cli {

/// What predictions are scored among: the classes, -1 and 1 for novelty, none for a quantity.
std::vector<std::string> outcomes_of(const AnyModel& model);

/// Reads a file a few rows at a time, as the model's features. Each y is the true quantity, or a
/// position in outcomes_of(model), one past the last for a label that is not there; or NaN if the
/// row has no label. Returns notes for the user.
std::vector<std::string> for_each_batch(Input& input, const SavedModel& saved,
                                        const Settings& settings,
                                        const std::function<void(const Dataset&)>& consume);

}  // namespace hinge::cli
