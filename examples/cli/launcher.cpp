#include "launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>

#include "text.hpp"

namespace hinge::cli {
namespace {

/// NAME=value for each variable that the parent started with. Empty if the system does not tell.
std::set<std::string> parent_environment() {
  std::ifstream file(fmt::format("/proc/{}/environ", ::getppid()));
  std::set<std::string> entries;
  for (std::string entry; std::getline(file, entry, '\0');) entries.insert(entry);
  return entries;
}

}  // namespace

bool is_launched_by_mpi() {
  // Open MPI, MPICH's family and PMIx each name the rank.
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}, [](const char* name) {
        const char* const rank = std::getenv(name);
        return rank != nullptr && !parent_environment().contains(fmt::format("{}={}", name, rank));
      });
}

}  // namespace hinge::cli
