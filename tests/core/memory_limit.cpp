#include "hinge/detail/core/memory.hpp"

#include <filesystem>
#include <initializer_list>
#include <string>
#include <utility>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

/// The limit on a system with this list of groups, and these files under /sys/fs/cgroup.
double limit_with(const std::string& groups,
                  std::initializer_list<std::pair<std::string, std::string>> files) {
  const TemporaryFolder root;
  const auto put = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text);
  };
  put("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) put("sys/fs/cgroup/" + name, text + "\n");
  return detail::container_memory(root.path().string());
}

// The layouts are those of the kernel's guides to control groups, versions 2 and 1.
TEST_CASE("A container's memory limit is the least of its control groups'") {
  CHECK(limit_with("0::/\n", {{"memory.max", "268435456"}, {"memory.high", "max"}}) == 268435456);
  CHECK(limit_with("0::/\n", {{"memory.max", "500"}, {"memory.high", "400"}}) == 400);
  CHECK(limit_with("0::/jobs/7:a/step\n", {{"jobs/memory.max", "9000"},
                                           {"jobs/7:a/memory.max", "700"},
                                           {"jobs/7:a/step/memory.max", "max"},
                                           {"jobs/8/memory.max", "1"}}) == 700);

  const std::string version_1 = "5:cpu,cpuacct:/other\n4:memory:/docker/f00\n1:name=systemd:/\n";
  CHECK(limit_with(version_1, {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                               {"memory/docker/f00/memory.limit_in_bytes", "8589934592"},
                               {"memory/other/memory.limit_in_bytes", "1"}}) == 8589934592);
  CHECK(limit_with(version_1, {{"memory/memory.limit_in_bytes", "600"}}) == 600);
}

TEST_CASE("Without a container there is no limit but the machine's") {
  CHECK(limit_with("0::/user.slice\n", {{"user.slice/memory.max", "max"}}) ==
        detail::no_memory_limit);
  CHECK(limit_with("", {}) == detail::no_memory_limit);
  CHECK(detail::memory_limit() <= detail::container_memory());
}

}  // namespace
}  // namespace hinge::test
