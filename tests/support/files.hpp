#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hinge::test {

/// A path in the checkout, such as "README.md".
std::filesystem::path source_path(std::string_view name);

/// A path in tests/inputs, such as "same/clean.svm".
std::filesystem::path input_path(std::string_view name);

/// A public data set in HINGE_DATA_DIR, such as "a9a". Without that, the test is skipped.
std::filesystem::path data_path(std::string_view name);

std::string read_file(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new, empty folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace hinge::test
