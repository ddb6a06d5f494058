#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/detail/compute/pairwise_matrix.hpp"
#include "hinge/detail/solver/kernel_solver.hpp"

namespace hinge {

/// Minimise a'Qa / 2 + p'a subject to 0 <= a <= upper and y'a = sum. Q is given to solve_qp.
struct DualQp {
  Eigen::VectorXd p;
  Eigen::VectorXd y = {};      ///< +1 or -1 each; all +1 if empty.
  Eigen::VectorXd upper = {};  ///< May hold infinities; all infinite if empty.
  double sum = 0;
  std::optional<double> total = std::nullopt;  ///< A second equality, on the sum of a itself.
  Eigen::VectorXd start = {};                  ///< A warm start, which need not be feasible.

  double sign(Index i) const { return y.size() == 0 ? 1 : y[i]; }

  /// The same problem in the signed variables y * a. It throws if the fields do not fit together.
  DualProblem signed_problem() const {
    const Index n = p.size();
    require(n > 0, {"p is empty"});
    for (const auto& [name, size] :
         {std::pair("y", y.size()), {"upper", upper.size()}, {"start", start.size()}}) {
      require(size == 0 || size == n, {name, " has ", size, " entries but p has ", n});
    }
    detail::check_values("p", {p.data(), p.data() + n});
    detail::check_values("start", {start.data(), start.data() + start.size()});
    require(detail::is_usable(sum) && detail::is_usable(total.value_or(0)),
            {"sum and total must be finite"});

    DualProblem problem{.variables = {}, .sums = {sum, 0}};
    if (total) problem = {{}, 2, {(sum + *total) / 2, (sum - *total) / 2}};
    for (Index i = 0; i < n; ++i) {
      const double bound = upper.size() == 0 ? unbounded : upper[i];
      require(detail::is_finite(sign(i)) && std::abs(sign(i)) == 1,
              {"y[", i, "] must be +1 or -1, not ", sign(i)});
      require(!detail::is_nan(bound) && bound >= 0,
              {"upper[", i, "] must be at least 0, not ", bound});
      problem.variables.push_back(signed_variable(i, sign(i), sign(i) * p[i],
                                                  detail::is_usable(bound) ? bound : unbounded,
                                                  total && sign(i) < 0 ? 1 : 0));
    }
    return problem;
  }
};

struct QpSolution {
  Eigen::VectorXd alpha;
  Eigen::VectorXd gradient;  ///< Qa + p. Empty if the call was stopped before it had one.
  double multiplier = 0;     ///< Where a is free, gradient = multiplier * y + total_multiplier.
  double total_multiplier = 0;
  Report report;
};

/// Solves with Q given entry by entry, as q(i, j) for i <= j; several threads may call it at once.
/// If Q is not convex along the constraints, the optimum is a local one.
template <std::invocable<Index, Index> Entry>
  requires(!DenseMatrix<Entry>)
QpSolution solve_qp(const Entry& q, const DualQp& qp, const SolverOptions& options = {}) {
  detail::Monitor monitor(options);
  const DualProblem problem = qp.signed_problem();
  const Index n = qp.p.size();
  const auto signed_q = [&](Index i, Index j) {
    return qp.sign(i) * qp.sign(j) * static_cast<double>(q(i, j));
  };
  std::vector<double> start(n);
  for (Index i = 0; i < qp.start.size(); ++i) start[i] = qp.sign(i) * qp.start[i];
  DualSolution solution;
  const bool begun = detail::completes([&] {
    const detail::Samples indices = detail::copy_range<Index>(detail::all_indices(n), {});
    detail::CallableMatrix<Index, decltype(signed_q)> matrix(signed_q, indices, monitor.threads());
    matrix.compute_diagonal(monitor.threads());
    detail::KernelCache cache(matrix, options.cache_bytes(), monitor.threads());
    solution = detail::KernelSolver(cache, monitor).solve(problem, start);
  });
  if (!begun) {
    detail::make_feasible(problem, start);
    return {
        Eigen::VectorXd::Map(start.data(), n).cwiseAbs(), {}, 0, 0, {.status = monitor.status()}};
  }
  const auto [positive, negative] = solution.level;
  QpSolution result{Eigen::VectorXd(n), Eigen::VectorXd(n),
                    qp.total ? (positive + negative) / 2 : positive,
                    qp.total ? (positive - negative) / 2 : 0, solution.report};
  for (Index i = 0; i < n; ++i) {
    result.alpha[i] = std::abs(solution.values[i]);
    result.gradient[i] = qp.sign(i) * solution.gradient[i];
  }
  return result;
}

/// Solves with Q given as a symmetric matrix.
template <DenseMatrix Matrix>
QpSolution solve_qp(const Matrix& q, const DualQp& qp, const SolverOptions& options = {}) {
  require(q.rows() == qp.p.size() && q.cols() == qp.p.size(),
          {"Q is ", q.rows(), " by ", q.cols(), " but p has ", qp.p.size(), " entries"});
  const auto& entries = q.eval();
  require(!((entries - entries.transpose()).norm() > 1e-9 * entries.norm()),
          {"Q must be symmetric"});
  return solve_qp([&](Index i, Index j) { return static_cast<double>(entries(i, j)); }, qp,
                  options);
}

}  // namespace hinge
