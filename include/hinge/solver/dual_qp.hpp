#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <vector>

#include "hinge/compute/entry_gram.hpp"
#include "hinge/core/concepts.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/data/validation.hpp"
#include "hinge/solver/solver.hpp"

namespace hinge {

/// Minimise a'Qa / 2 + p'a subject to 0 <= a <= upper and y'a = sum. Q is given to solve_qp.
struct DualQp {
  Eigen::VectorXd p;
  Eigen::VectorXd y = {};      ///< +1 or -1 each; all +1 if empty.
  Eigen::VectorXd upper = {};  ///< May hold infinities; all infinite if empty.
  double sum = 0;
  std::optional<double> total = std::nullopt;  ///< A second equality, on the sum of a itself.
  Eigen::VectorXd start = {};                  ///< A warm start, which need not be feasible.
};

struct QpSolution {
  Eigen::VectorXd alpha;
  Eigen::VectorXd gradient;  ///< Qa + p. Empty if the call was stopped before it had one.
  double multiplier = 0;     ///< Where a is free, gradient = multiplier * y + total_multiplier.
  double total_multiplier = 0;
  Report report;
};

namespace detail {

inline Problem signed_problem(const DualQp& qp) {
  const Index n = qp.p.size();
  require(n > 0, {"p is empty"});
  const auto check_size = [&](const char* name, const Eigen::VectorXd& vector) {
    require(vector.size() == 0 || vector.size() == n,
            {name, " has ", vector.size(), " entries but p has ", n});
  };
  check_size("y", qp.y);
  check_size("upper", qp.upper);
  check_size("start", qp.start);
  check_values("p", {qp.p.data(), qp.p.data() + n});
  check_values("start", {qp.start.data(), qp.start.data() + qp.start.size()});
  require(is_usable(qp.sum) && is_usable(qp.total.value_or(0)), {"sum and total must be finite"});

  Problem problem{.variables = {}, .sums = {qp.sum, 0}};
  if (qp.total) problem = {{}, 2, {(qp.sum + *qp.total) / 2, (qp.sum - *qp.total) / 2}};
  for (Index i = 0; i < n; ++i) {
    const double y = qp.y.size() == 0 ? 1 : qp.y[i];
    const double given = qp.upper.size() == 0 ? unbounded : qp.upper[i];
    require(is_finite(y) && std::abs(y) == 1, {"y[", i, "] must be +1 or -1, not ", y});
    require(!is_nan(given) && given >= 0, {"upper[", i, "] must be at least 0, not ", given});
    const double upper = is_usable(given) ? given : unbounded;
    problem.variables.push_back(
        signed_variable(i, y, y * qp.p[i], upper, qp.total && y < 0 ? 1 : 0));
  }
  return problem;
}

template <Deferred = void>
QpSolution solve_qp(FunctionRef<double(Index, Index)> q, const DualQp& qp,
                    const SolverOptions& options) {
  Monitor monitor(options);
  const Problem problem = signed_problem(qp);
  const Index n = qp.p.size();
  const auto sign = [&](Index i) { return qp.y.size() == 0 ? 1 : qp.y[i]; };
  const auto block = [&](Indices rows, Indices columns, double* out, Index stride) {
    for (const Index i : rows) {
      for (std::size_t j = 0; j < columns.size(); ++j) {
        out[j] = sign(i) * sign(columns[j]) * q(std::min(i, columns[j]), std::max(i, columns[j]));
      }
      out += stride;
    }
  };
  std::vector<double> start(n);
  for (Index i = 0; i < qp.start.size(); ++i) start[i] = sign(i) * qp.start[i];

  Solution solution;
  const bool begun = completes([&] {
    const CallableGram gram(n, block, monitor.threads());
    KernelMatrix matrix(gram, options.cache_bytes(), monitor.threads());
    solution = Solver(matrix, monitor).solve(problem, start);
  });
  if (!begun) {
    make_feasible(problem, start);
    return {
        Eigen::VectorXd::Map(start.data(), n).cwiseAbs(), {}, 0, 0, {.status = monitor.status()}};
  }
  const auto [positive, negative] = solution.level;
  QpSolution result{Eigen::VectorXd(n), Eigen::VectorXd(n),
                    qp.total ? (positive + negative) / 2 : positive,
                    qp.total ? (positive - negative) / 2 : 0, solution.report};
  for (Index i = 0; i < n; ++i) {
    result.alpha[i] = std::abs(solution.values[i]);
    result.gradient[i] = sign(i) * solution.gradient[i];
  }
  return result;
}

}  // namespace detail

/// Solves with Q given entry by entry, as q(i, j) for i <= j; several threads may call it at once.
/// If Q is not convex along the constraints, the optimum is a local one.
template <std::invocable<Index, Index> Entry>
requires(!DenseMatrix<Entry>) QpSolution
    solve_qp(const Entry& q, const DualQp& qp, const SolverOptions& options = {}) {
  return detail::solve_qp([&](Index i, Index j) { return q(i, j); }, qp, options);
}

/// Solves with Q given as a symmetric matrix.
template <DenseMatrix Matrix>
QpSolution solve_qp(const Matrix& q, const DualQp& qp, const SolverOptions& options = {}) {
  detail::require(q.rows() == qp.p.size() && q.cols() == qp.p.size(),
                  {"Q is ", q.rows(), " by ", q.cols(), " but p has ", qp.p.size(), " entries"});
  const auto& entries = q.eval();
  detail::require(!((entries - entries.transpose()).norm() > 1e-9 * entries.norm()),
                  {"Q must be symmetric"});
  return solve_qp([&](Index i, Index j) { return static_cast<double>(entries(i, j)); }, qp,
                  options);
}

}  // namespace hinge
