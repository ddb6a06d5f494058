#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

#include "support/skip.hpp"

namespace hinge::test {

namespace fs = std::filesystem;

fs::path source_path(std::string_view name) { return fs::path(HINGE_SOURCE_DIR) / name; }

fs::path input_path(std::string_view name) { return source_path("tests/inputs") / name; }

fs::path data_path(std::string_view name) {
  const char* const folder = std::getenv("HINGE_DATA_DIR");
  skip_unless(folder != nullptr && *folder != '\0', "HINGE_DATA_DIR is not set");
  return fs::path(folder) / name;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

TemporaryFolder::TemporaryFolder() {
  do {
    path_ = fs::temp_directory_path() / ("hinge-test-" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(path_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(std::string_view name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

}  // namespace hinge::test
