#pragma once

namespace hinge::cli {

/// How this process relates to mpirun, or to another launcher of MPI programs. One that a launched
/// script started in turn has the launcher's variables too. But it may be one of many, or at other
/// work than its peers, and MPI can be started only once for each rank.
enum class Launch { None, Direct, Inherited };

Launch mpi_launch();

}  // namespace hinge::cli
