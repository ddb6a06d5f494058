#pragma once

#include <string>

#include "hinge/learners/options.hpp"
#include "settings.hpp"

namespace hinge::cli {

/// hinge train and hinge tune.
void run_train(const Settings& settings, const Options& options);
void run_predict(const Settings& settings);
void run_inspect(const Settings& settings);
void run_plot(const Settings& settings);
void run_export(const Settings& settings);

/// Refuses, before any work is done, an output that cannot be written or is one of the inputs.
void check_output(const std::string& output, const Settings& settings);

}  // namespace hinge::cli
