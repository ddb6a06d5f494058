#include "hinge/solver/dual_qp.hpp"

#include <limits>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

struct Instance {
  Eigen::MatrixXd q;
  DualQp qp;
};

/// Q has the given rank, less `shift` on its diagonal. Some variables have no room at all.
Instance random_instance(Index n, Index rank, double shift = 0) {
  Dice dice(n);
  const Eigen::MatrixXd factor = dice.matrix(n, rank) / std::sqrt(rank);
  return {factor.lazyProduct(factor.transpose()) - shift * Eigen::MatrixXd::Identity(n, n),
          {.p = dice.matrix(n, 1),
           .y = dice.matrix(n, 1).cwiseSign(),
           .upper = dice.matrix(n, 1, 0.9).cwiseAbs(),
           .sum = 0.5}};
}

void check_feasible(const Instance& instance, const QpSolution& solution) {
  const auto& [q, qp] = instance;
  const Eigen::VectorXd& alpha = solution.alpha;
  CHECK((alpha.array() >= 0 && alpha.array() <= qp.upper.array()).all());
  CHECK_THAT(alpha.dot(qp.y), WithinAbs(qp.sum, 1e-10));
  if (qp.total) CHECK_THAT(alpha.sum(), WithinAbs(*qp.total, 1e-10));
  CHECK(distance(solution.gradient, q * alpha + qp.p) < 1e-9);
  CHECK_THAT(solution.report.objective, WithinAbs(alpha.dot(q * alpha / 2 + qp.p), 1e-8));
}

void check_optimal(const Instance& instance, const QpSolution& solution, double tolerance) {
  const auto& [q, qp] = instance;
  check_feasible(instance, solution);
  const Eigen::ArrayXd slopes =
      (q * solution.alpha + qp.p - solution.multiplier * qp.y).array() - solution.total_multiplier;
  CHECK(solution.report.status == Status::Converged);
  CHECK(solution.report.violation <= tolerance);
  CHECK((slopes <= tolerance || solution.alpha.array() == 0).all());
  CHECK((slopes >= -tolerance || solution.alpha.array() == qp.upper.array()).all());
}

TEST_CASE("The QP solver meets the KKT conditions, convex or not, under one equality or two",
          "[isa]") {
  const Index n = GENERATE(30, 700);
  const auto [rank, shift] = GENERATE(table<Index, double>({{2, 0}, {40, 0}, {40, 0.5}, {1, 9}}));
  CAPTURE(n, rank, shift);
  Instance instance = random_instance(n, rank, shift);
  check_optimal(instance, solve_qp(instance.q, instance.qp, {.tolerance = 1e-7}), 1e-7);
  instance.qp.total = 6;
  check_optimal(instance, solve_qp(instance.q, instance.qp, {.tolerance = 1e-7}), 1e-7);
}

TEST_CASE("Q may be given entry by entry") {
  const Instance instance = random_instance(50, 10);
  const auto upper_half = [&](Index i, Index j) { return i <= j ? instance.q(i, j) : HUGE_VAL; };
  CHECK(solve_qp(upper_half, instance.qp).alpha == solve_qp(instance.q, instance.qp).alpha);
}

TEST_CASE("The QP solver starts from any point, and from the optimum takes no step") {
  Instance instance = random_instance(200, 20);
  instance.qp.start = solve_qp(instance.q, instance.qp, {.tolerance = 1e-6}).alpha;
  CHECK(solve_qp(instance.q, instance.qp).report.iterations == 0);

  instance.qp.start = 100 * Dice(1).matrix(200, 1);
  check_optimal(instance, solve_qp(instance.q, instance.qp), 1e-3);
}

TEST_CASE("A stop that the caller asked for returns a feasible point and says why") {
  const Instance instance = random_instance(GENERATE(200, 900), 40);
  const auto stopped = [&](const SolverOptions& options) {
    const QpSolution solution = solve_qp(instance.q, instance.qp, options);
    check_feasible(instance, solution);
    CHECK(solution.report.violation > options.tolerance);
    return solution.report;
  };
  const Report limited = stopped({.max_iterations = 10});
  CHECK(limited.status == Status::IterationLimit);
  CHECK(limited.iterations == 10);
  CHECK(stopped({.max_iterations = 0}).iterations == 0);
  CHECK(stopped({.max_seconds = 0}).status == Status::TimeLimit);

  Index seen = 0;
  const Report cancelled = stopped({.progress = [&](const Progress& now) { seen = now.iterations; },
                                    .cancelled = [&] { return seen > 0; }});
  CHECK(cancelled.status == Status::Cancelled);
  CHECK(cancelled.iterations == seen);
}

TEST_CASE("Progress counts up, and a callback's exception reaches the caller") {
  const Instance instance = random_instance(900, 40);
  std::vector<Index> counts;
  const auto record = [&](const Progress& now) { counts.push_back(now.iterations); };
  const Report report = solve_qp(instance.q, instance.qp, {.progress = record}).report;
  REQUIRE(counts.size() > 2);
  CHECK(std::ranges::is_sorted(counts));
  CHECK(counts.back() <= report.iterations);

  const auto object = [](const Progress&) { throw std::logic_error("enough"); };
  CHECK_THROWS_AS(solve_qp(instance.q, instance.qp, {.progress = object}), std::logic_error);
}

TEST_CASE("Fault: training never returns") {
  const DualQp endless{.p = Eigen::Vector2d(-1, -1), .y = Eigen::Vector2d(1, -1)};
  for (const double curvature : {0, -1}) {
    const Eigen::MatrixXd q = curvature * Eigen::MatrixXd::Identity(2, 2);
    CHECK_THROWS_WITH(solve_qp(q, endless), ContainsSubstring("no lower bound"));
  }
  const auto [q, qp] = random_instance(200, 40);
  CHECK_THROWS_WITH(solve_qp(q, qp, {.tolerance = 1e-30}),
                    ContainsSubstring("cannot reach tolerance"));
}

TEST_CASE("A QP that is infeasible or ill formed is refused with the cause") {
  const Eigen::MatrixXd q = Eigen::MatrixXd::Identity(2, 2);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(2);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto refuses = [](const Eigen::MatrixXd& matrix, const DualQp& qp, const char* cause) {
    CHECK_THROWS_WITH(solve_qp(matrix, qp), ContainsSubstring(cause));
  };
  refuses(q, {.p = ones, .upper = ones, .sum = 3}, "no point within the bounds");
  refuses(q, {.p = ones, .sum = -1}, "no point within the bounds");
  refuses(q, {.p = ones, .sum = 1, .total = 2}, "no point within the bounds");
  refuses(q, {.p = Eigen::Vector3d::Ones()}, "Q is 2 by 2 but p has 3");
  refuses(q, {.p = ones, .y = Eigen::Vector3d::Ones()}, "y has 3 entries");
  refuses(q, {.p = ones, .y = 2 * ones}, "y[0] must be +1 or -1");
  refuses(q, {.p = ones, .upper = -ones}, "upper[0]");
  refuses(q, {.p = ones, .upper = nan * ones}, "upper[0]");
  refuses(q, {.p = nan * ones}, "p[0] is nan");
  refuses(Eigen::MatrixXd{{1, 2}, {0, 1}}, {.p = ones}, "symmetric");
  refuses(nan * q, {.p = ones}, "nan");
  refuses({}, {.p = {}}, "p is empty");
}

}  // namespace
}  // namespace hinge::test
