#include "programs.hpp"

#include <cstdio>
#include <exception>
#include <new>

#include "../signals.hpp"
#include "arguments.hpp"

namespace svm {

int run(const Program& program, int argc, char** argv) {
  tidy_up_on_signals();
  try {
    Arguments arguments(program.name, {argv + 1, argv + argc});
    if (argc == 1 || arguments.asks_for_help()) {
      std::fputs(program.usage, stdout);
      return argc == 1 ? 1 : 0;
    }
    program.body(arguments);
    require(std::fflush(stdout) == 0 && std::ferror(stdout) == 0, {"cannot write standard output"});
    return 0;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s: there is not enough memory\n", program.name);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program.name, error.what());
  }
  return 1;
}

}  // namespace svm
