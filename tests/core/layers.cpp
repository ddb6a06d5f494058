#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {

TEST_CASE("A folder includes only from those above it") {
  const std::vector<std::string> layers{"core",   "data",     "kernels",   "compute", "solver",
                                        "models", "learners", "selection", "io",      "mpi"};
  for (auto layer = layers.begin(); layer != layers.end(); ++layer) {
    for (const auto& file :
         std::filesystem::directory_iterator(source_path("include/hinge/" + *layer))) {
      const std::string text = read_file(file.path());
      for (auto below = layer + 1; below != layers.end(); ++below) {
        CAPTURE(file.path(), *below);
        CHECK(text.find("#include \"hinge/" + *below) == std::string::npos);
      }
    }
  }
}

}  // namespace hinge::test
