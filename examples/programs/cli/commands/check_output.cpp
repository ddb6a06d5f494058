#include <filesystem>

#include "commands/commands.hpp"
#include "hinge/io/files.hpp"
#include "text.hpp"

namespace hinge::cli {

void check_output(const std::string& output, const Settings& settings) {
  namespace fs = std::filesystem;
  const fs::path path = output.empty() ? "/dev/stdout" : output;
  std::error_code absent;
  for (const std::string& input : {settings.data, settings.test, settings.model}) {
    if (fs::is_regular_file(path, absent) &&
        fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent)) {
      refuse("the output would overwrite the input, {}; give it another name",
             input == "-" ? path.string() : input);
    }
  }
  if (output.empty()) return;
  if (output == "-") refuse("-o takes a file's name; for standard output, use /dev/stdout");
  if (fs::is_directory(path, absent)) refuse("cannot write {}: it is a folder", output);
  check_writable(path);
}

}  // namespace hinge::cli
