#include "cluster.hpp"

#include <array>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <new>

#include "console.hpp"
#include "launcher.hpp"
#include "text.hpp"

#ifdef HINGE_WITH_MPI
#include "hinge/mpi.hpp"
#endif

namespace hinge::cli {
namespace {

int exit_code_of(const std::function<void()>& work) try {
  work();
  return 0;
} catch (const std::bad_alloc&) {
  print_error("there is not enough memory");
  return 1;
} catch (const std::exception& error) {
  print_error(error.what());
  return 1;
}

#ifdef HINGE_WITH_MPI
bool is_same_on_all_ranks(std::int64_t value) {
  // The largest complement is the complement of the least value.
  std::array extremes{value, ~value};
  MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return extremes[0] == ~extremes[1];
}
#endif

}  // namespace

int run_on_cluster(const Settings& settings, const std::function<void(const Options&)>& command) {
  const Options alone{.threads = settings.threads};
  const auto run_alone = [&] { return exit_code_of([&] { command(alone); }); };
  const bool learns = settings.command == Command::Train || settings.command == Command::Tune;
  const Launch launch = learns && !settings.mpi ? mpi_launch() : Launch::None;
  if (launch == Launch::Inherited) {
    print_error(
        "working alone, since MPI's launcher did not start this program itself; --mpi shares the "
        "work among the ranks, and --no-mpi hides this note");
  }
  // Starting MPI takes a third of a second, so it is done only when it is asked for.
  if (!settings.mpi.value_or(launch == Launch::Direct)) return run_alone();
#ifdef HINGE_WITH_MPI
  const mpi::Session session;  // Outlives the error message, which mpirun might otherwise cut off.
  // Ranks that write different models have different jobs.
  std::error_code unknown;
  const auto output =
      static_cast<std::int64_t>(hash_value(std::filesystem::absolute(settings.output, unknown)));
  if (!settings.mpi && !is_same_on_all_ranks(output)) {
    return run_alone();
  }
  if (session.rank() != 0) silence();
  return exit_code_of([&] {
    if (session.size() > 1 && settings.data == "-")
      refuse("under MPI every rank reads the data, so it must be a file");
    const Options spread = mpi::across(MPI_COMM_WORLD, alone);
    mpi::together(spread, [&] { command(spread); });
  });
#else
  if (settings.mpi)
    return exit_code_of([] { refuse("--mpi: this program was built without MPI"); });
  print_error("this program was built without MPI, so each rank does all the work");
  return run_alone();
#endif
}

}  // namespace hinge::cli
