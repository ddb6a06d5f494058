#include "launcher.hpp"

#include <unistd.h>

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

Launch mpi_launch() {
  // Open MPI, MPICH's family and PMIx each name the rank.
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    const char* const rank = std::getenv(name);
    if (rank == nullptr) continue;
    return parent_environment().contains(fmt::format("{}={}", name, rank)) ? Launch::Inherited
                                                                           : Launch::Direct;
  }
  return Launch::None;
}

}  // namespace hinge::cli
