#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

/// Calls visit(path from `folder`, text) for each C++ file under a folder of the source tree.
void for_each_source(const std::string& folder, const auto& visit) {
  const std::filesystem::path root = source_path(folder);
  for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
    if (!file.path().extension().string().ends_with("pp")) continue;
    visit(file.path().lexically_relative(root).generic_string(), read_file(file.path()));
  }
}

bool has(const std::string& text, const std::string& part) { return text.contains(part); }

TEST_CASE("A folder includes only from those above it") {
  const std::vector<std::string> layers{"core",      "simd",   "data",   "kernels",
                                        "compute",   "solver", "models", "learners",
                                        "selection", "io",     "mpi"};
  for_each_source("include/hinge", [&](std::string path, const std::string& text) {
    if (path.starts_with("detail/")) path.erase(0, 7);
    if (!has(path, "/")) return;
    CAPTURE(path);
    const auto layer = std::ranges::find(layers, path.substr(0, path.find('/')));
    REQUIRE(layer != layers.end());
    for (auto below = layer + 1; below != layers.end(); ++below) {
      CHECK_FALSE(has(text, "#include \"hinge/" + *below + "/"));
      CHECK_FALSE(has(text, "#include \"hinge/detail/" + *below + "/"));
    }
  });
}

TEST_CASE("A header's path says whether what it declares is public") {
  for_each_source("include/hinge", [](const std::string& path, const std::string& text) {
    CAPTURE(path);
    if (path.starts_with("detail/")) {
      CHECK((path == "detail/compiled.hpp" || !has(text, "namespace hinge {")));
    } else {
      CHECK_FALSE((has(text, "namespace detail") || has(text, "namespace hinge::detail")));
    }
  });
}

TEST_CASE("The programs and the lessons use only the public interface") {
  for_each_source("examples", [](const std::string& path, const std::string& text) {
    CAPTURE(path);
    CHECK_FALSE((has(text, "detail::") || has(text, "hinge/detail/")));
  });
}

}  // namespace
}  // namespace hinge::test
