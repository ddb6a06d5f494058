// The hinge program; docs/programs.md is its manual.

#include <exception>
#include <new>

#include "commands/commands.hpp"
#include "console.hpp"

int main(int count, char** words) try {
  using namespace hinge::cli;
  handle_interrupts();
  Settings settings;
  if (const std::optional<int> status = parse_arguments(count, words, settings)) return *status;
  check_output(settings.output, settings);
  switch (settings.command) {
    case Command::Train:
    case Command::Tune: run_train(settings); break;
    case Command::Predict: run_predict(settings); break;
    case Command::Inspect: run_inspect(settings); break;
    case Command::Plot: run_plot(settings); break;
    case Command::Export: run_export(settings); break;
  }
  return 0;
} catch (const std::bad_alloc&) {
  hinge::cli::print_error("there is not enough memory");
  return 1;
} catch (const std::exception& error) {
  hinge::cli::print_error(error.what());
  return 1;
}
