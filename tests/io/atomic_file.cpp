#include "hinge/io/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/skip.hpp"

namespace hinge::test {
namespace {

void save_text(const std::filesystem::path& path, const std::string& text) {
  write_atomically(path, [&](std::ostream& stream) { stream << text; });
}

Index files_in(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

/// Makes writes past 1,000 bytes fail, as they would on a full disk.
class FullDisk {
 public:
  FullDisk() {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit small{1000, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    static_cast<void>(std::signal(SIGXFSZ, old_handler_));
  }

 private:
  rlimit old_limit_{};
  void (*old_handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace

TEST_CASE("A saved file replaces the old one and keeps its permissions") {
  const TemporaryFolder folder;
  const auto path = folder / "model";
  save_text(path, "the first");
  CHECK(std::filesystem::status(path).permissions() ==
        std::filesystem::status(folder.write("ordinary", "")).permissions());
  std::filesystem::permissions(path, std::filesystem::perms{0640});
  save_text(path, "second");
  CHECK(read_file(path) == "second");
  CHECK(std::filesystem::status(path).permissions() == std::filesystem::perms{0640});
  CHECK(files_in(folder) == 2);
}

TEST_CASE("A failed save leaves the old file whole and nothing beside it") {
  const TemporaryFolder folder;
  const auto path = folder.write("model", "old");
  SECTION("the writer throws") {
    const auto write = [](std::ostream& stream) {
      stream << "half" << std::flush;
      throw std::logic_error("stopped");
    };
    CHECK_THROWS_AS(write_atomically(path, write), std::logic_error);
  }
  SECTION("the disk fills, during the writing or at the last flush") {
    const std::string text(GENERATE(2'000, 200'000), 'x');
    const auto save = [&] {
      const FullDisk full;
      save_text(path, text);
    };
    CHECK_THROWS_WITH(save(), ContainsSubstring("model: File too large"));
  }
  CHECK(read_file(path) == "old");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("A process that is killed during a save leaves nothing behind") {
  const TemporaryFolder folder;
  const auto path = folder.write("model", "old");
  skip_unless(detail::OutputFile("probe").create_unnamed(path),
              "this file system has no unnamed files");
  const pid_t child = fork();
  if (child == 0) {
    write_atomically(path, [](std::ostream& stream) {
      stream << "half" << std::flush;
      std::raise(SIGKILL);
    });
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WTERMSIG(status) == SIGKILL);
  CHECK(read_file(path) == "old");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("A signal handler can remove the temporary files that have names") {
  const TemporaryFolder folder;
  const detail::TemporaryName first(folder.write("first", ""));
  detail::TemporaryName finished(folder.write("second", "whole"));
  REQUIRE(!finished.rename(folder / "model"));
  remove_unfinished_files();
  CHECK(read_file(folder / "model") == "whole");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("An output can be checked before the work, and is left as it was") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_writable(folder.write("old", "old"));
  check_writable(folder / "new");
  check_writable(folder / "pipe");
  check_writable("/dev/null");
  CHECK(read_file(folder / "old") == "old");
  CHECK(files_in(folder) == 2);

  std::filesystem::create_symlink("no/model", folder / "link");
  CHECK_THROWS_WITH(check_writable(folder / "link"), ContainsSubstring("link: No such file"));
  CHECK_THROWS_WITH(check_writable(folder / "old/model"), ContainsSubstring("Not a directory"));
  CHECK_THROWS_WITH(check_writable(folder / "new/"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(check_writable(folder / std::string(300, 'm')), ContainsSubstring("too long"));
  CHECK_THROWS_WITH(check_writable(folder.path()), ContainsSubstring("Is a directory"));
  CHECK_THROWS_AS(check_writable(""), Error);
}

TEST_CASE("Two saves in one folder do not share a temporary file") {
  const TemporaryFolder folder;
  write_atomically(folder / "a", [&](std::ostream& stream) {
    stream << "outer";
    save_text(folder / "b", "inner");
  });
  CHECK(read_file(folder / "a") == "outer");
  CHECK(read_file(folder / "b") == "inner");
}

TEST_CASE("Saving follows a symbolic link, even to a file that is not there yet") {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("model", folder / "latest");
  for (const char* text : {"first", "second"}) {
    save_text(folder / "latest", text);
    CHECK(read_file(folder / "model") == text);
    CHECK(std::filesystem::is_symlink(folder / "latest"));
  }
}

TEST_CASE("Pipes and open descriptors are written, not replaced") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  {
    const std::jthread writer([&] { save_text(folder / "pipe", "through"); });
    CHECK(read_file(folder / "pipe") == "through");
  }
  CHECK(std::filesystem::is_fifo(folder / "pipe"));

  // As in `program /dev/stdout >> log`.
  const auto log = folder.write("log", "before ");
  const int descriptor = open(log.c_str(), O_WRONLY | O_APPEND);
  std::filesystem::create_symlink("/dev/fd/" + std::to_string(descriptor), folder / "stdout");
  save_text(folder / "stdout", "after");
  close(descriptor);
  CHECK(read_file(log) == "before after");
}

TEST_CASE("A path that cannot be written says why") {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("loop", folder / "loop");
  CHECK_THROWS_WITH(save_text(folder / "no/model", "x"), ContainsSubstring("model: No such file"));
  CHECK_THROWS_WITH(save_text(folder.path(), "x"), ContainsSubstring("Is a directory"));
  CHECK_THROWS_WITH(save_text(folder / "loop", "x"), ContainsSubstring("symbolic links"));
  CHECK(files_in(folder) == 1);
}

}  // namespace hinge::test
