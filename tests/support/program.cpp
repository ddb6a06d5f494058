#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "support/files.hpp"
#include "support/skip.hpp"

namespace hinge::test {

std::filesystem::path program_path(std::string_view name) {
  return std::filesystem::path(HINGE_PROGRAM_DIR) / name;
}

ProgramResult run_program(const std::vector<std::string>& command, std::string_view input) {
  const TemporaryFolder folder;
  const auto in = folder.write("in", input);
  const auto out = folder.write("out", "");
  const auto err = folder.write("err", "");

  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words.at(0).c_str(), &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) return {127, "", command[0] + ": " + std::strerror(error)};

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

std::string need_program(const std::string& name) {
  const std::string found = run_program({"sh", "-c", R"(command -v "$0")", name}).out;
  skip_unless(found.starts_with('/'), name + " is not on the PATH");
  return found.substr(0, found.find('\n'));
}

}  // namespace hinge::test
