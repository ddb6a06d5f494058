// The hinge program; docs/programs.md is its manual.

#include "cluster.hpp"
#include "commands/commands.hpp"
#include "console.hpp"

int main(int count, char** words) {
  using namespace hinge::cli;
  handle_interrupts();
  Settings settings;
  if (const std::optional<int> status = parse_arguments(count, words, settings)) return *status;
  return run_on_cluster(settings, [&](const hinge::Options& options) {
    if (!is_silent()) check_output(settings.output, settings);
    switch (settings.command) {
      case Command::Train:
      case Command::Tune:
        return run_train(settings, options);
      case Command::Predict:
        return run_predict(settings);
      case Command::Inspect:
        return run_inspect(settings);
      case Command::Plot:
        return run_plot(settings);
      case Command::Export:
        return run_export(settings);
    }
  });
}
