#pragma once

#include "draw/scene.hpp"
#include "hinge/models/any_model.hpp"

namespace hinge::cli {

/// The picture of a model of two features, with its support vectors. The caller adds any dots
/// first, since a regressor's ranges are chosen to suit their `targets`.
void show_model(Scene& scene, const AnyModel& model, const std::vector<double>& targets = {});

}  // namespace hinge::cli
