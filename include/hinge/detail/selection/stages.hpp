#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "hinge/solver/options.hpp"

namespace hinge::detail {

/// Reports the stages of a search, and then its refit, as the progress of one call.
class Stages {
 public:
  /// `limits` are the search's. The refit will solve `refit_problems`.
  Stages(SolverOptions limits, Index refit_problems)
      : limits_(std::move(limits)), refit_problems_(refit_problems) {}

  /// The options of the next stage, which is expected to take this share of the time that is left.
  SolverOptions next(double share) const {
    SolverOptions options = limits_;
    options.progress = relay(share, refit_problems_);
    return options;
  }

  /// The callback of the refit. It may outlive this object.
  std::function<void(const Progress&)> refit() const { return relay(1, 0); }

 private:
  struct Totals {
    Index problems = 0;
    double share = 0;
  };

  std::function<void(const Progress&)> relay(double share, Index later) const {
    if (!limits_.progress) return nullptr;
    return [=, report = limits_.progress, totals = totals_, before = *totals_](Progress now) {
      *totals = {before.problems + now.problems,
                 before.share + (1 - before.share) * share * now.share};
      report({now.iterations, now.violation, before.problems + now.solved, totals->problems + later,
              totals->share});
    };
  }

  SolverOptions limits_;
  Index refit_problems_;
  std::shared_ptr<Totals> totals_ = std::make_shared<Totals>();  ///< At the latest report.
};

}  // namespace hinge::detail
