#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>

#include "hinge/core/error.hpp"
#include "hinge/detail/core/memory.hpp"

namespace hinge {

/// Why solving ended. Anything but Converged is a stop that the caller asked for.
enum class Status { Converged, IterationLimit, TimeLimit, Cancelled };

constexpr std::string_view to_string(Status status) {
  if (status == Status::IterationLimit) return "iteration limit";
  if (status == Status::TimeLimit) return "time limit";
  return status == Status::Cancelled ? "cancelled" : "converged";
}

struct Report {
  Status status = Status::Converged;
  Index iterations = 0;
  double objective = 0;    ///< The dual objective, as minimised.
  double violation = 0;    ///< The largest violation of the optimality conditions.
  double duality_gap = 0;  ///< The primal objective is duality_gap - objective.

  bool operator==(const Report&) const = default;
};

struct Progress {
  Index iterations = 0;  ///< Of the problem being solved.
  double violation = 0;  ///< Of the part of it being worked on; it ends at the tolerance.
  Index solved = 0;      ///< Problems finished, such as pairs of classes.
  Index problems = 1;
  double share = 0;  ///< An estimate of how much of the whole call is done, from 0 to 1.
};

/// Callbacks may come from any of the solver's threads, but never two at once.
struct SolverOptions {
  double tolerance = 1e-3;
  std::optional<double> cache_mb = std::nullopt;  ///< Unset: 1,024, or an eighth of memory if less.
  int threads = 0;                                ///< 0 uses all that OpenMP offers.
  bool shrinking = true;
  std::optional<Index> max_iterations = std::nullopt;  ///< For each problem.
  std::optional<double> max_seconds = std::nullopt;    ///< For the whole call.
  std::function<void(const Progress&)> progress = nullptr;
  std::function<bool()> cancelled = nullptr;

  void check() const {
    require(detail::is_finite(tolerance) && tolerance > 0 && tolerance <= 1,
            {"tolerance must be above 0 and at most 1, not ", tolerance});
    require_non_negative("cache_mb", cache_mb.value_or(0));
    require_non_negative("threads", threads);
    require_non_negative("max_iterations", static_cast<double>(max_iterations.value_or(0)));
    require_non_negative("max_seconds", max_seconds.value_or(0));
  }

  Index cache_bytes() const {
    constexpr double megabyte = 1 << 20;
    if (cache_mb) return static_cast<Index>(std::min(*cache_mb, 1e9) * megabyte);
    return static_cast<Index>(std::min(1024 * megabyte, detail::memory_limit() / 8));
  }
};

}  // namespace hinge
