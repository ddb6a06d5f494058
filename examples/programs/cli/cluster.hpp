#pragma once

#include <functional>

#include "hinge/learners/options.hpp"
#include "settings.hpp"

namespace hinge::cli {

/// Runs a command, prints any error, and returns the exit code. `command` gets the options to start
/// from. Under mpirun those spread training over the ranks, and only the first prints and writes.
int run_on_cluster(const Settings& settings, const std::function<void(const Options&)>& command);

}  // namespace hinge::cli
