#pragma once

namespace hinge::cli {

/// Whether mpirun, or another launcher of MPI programs, started this very process. A process that a
/// launched script started in turn has the same variables, but it may be one of many, or at other
/// work than its peers, and MPI can be started only once for each rank.
bool is_launched_by_mpi();

}  // namespace hinge::cli
