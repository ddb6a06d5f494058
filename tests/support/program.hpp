#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hinge::test {

/// One of the programs that this build makes, such as "svm-train".
std::filesystem::path program_path(std::string_view name);

struct ProgramResult {
  int status = 0;  ///< The exit code, or 128 plus the signal; 127 if there is no such program.
  std::string out;
  std::string err;
};

/// Runs command[0], found on the PATH if it is a bare name, with `input` as its standard input.
ProgramResult run_program(const std::vector<std::string>& command, std::string_view input = {});

/// The full path of a program on the PATH. Without it, the test is skipped.
std::string need_program(const std::string& name);

}  // namespace hinge::test
