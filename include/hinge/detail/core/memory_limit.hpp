#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <locale>
#include <string>

#include "hinge/core/error.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace hinge::detail {

inline constexpr double no_memory_limit = std::numeric_limits<double>::max();

/// The bytes that a file gives; there is no limit if it is missing or says "max".
inline double limit_in(const std::string& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  std::uint64_t bytes = 0;
  return file >> bytes ? static_cast<double>(bytes) : no_memory_limit;
}

/// The least memory limit of this process's control groups, by which Linux confines a container or
/// a cluster job. Tests give another `root` to the file system.
inline double container_memory(const std::string& root = "") {
  double least = no_memory_limit;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is number:controllers:path. Version 2 has one line, with no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const std::string mount = join({root, "/sys/fs/cgroup/", controllers});
    // Every group above applies too. A container may see its own at the top, whatever the path is.
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
        least = std::min(least, limit_in(join({mount, path, name})));
      }
    }
  }
  return least;
}

/// The bytes that this process may use: the machine's, or its container's if that has fewer.
inline double memory_limit() {
  static const double limit = [] {
    double machine = 0;
#ifdef _SC_PHYS_PAGES
    machine = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
#endif
    return std::min(machine > 0 ? machine : no_memory_limit, container_memory());
  }();
  return limit;
}

}  // namespace hinge::detail
