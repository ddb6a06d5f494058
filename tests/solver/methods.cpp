// The active-set method and coordinate descent, each without the rest of the solver.

#include <algorithm>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// A linear classifier's dual, with one group as in the C-SVM or two as in the nu-SVM.
struct LinearDual {
  LinearDual(Index rows, Index columns, double c, int groups)
      : data(clouds(rows, columns)), matrix(detail::as_samples(data.x), false, 1) {
    matrix.compute_diagonal(1);
    const double share = groups == 2 ? 0.4 * c * double(rows) : 0;
    problem = {{}, groups, {share, -share}};
    for (Index i = 0; i < rows; ++i) {
      const double y = 2 * data.y[i] - 1;
      problem.variables.push_back(
          signed_variable(i, y, groups == 1 ? -y : 0, c, y < 0 ? groups - 1 : 0));
    }
    values.resize(rows);
    detail::make_feasible(problem, values);
  }

  /// K b + linear, by Eigen.
  std::vector<double> gradient() const {
    const Eigen::VectorXd product =
        data.x * (data.x.transpose() * Eigen::VectorXd::Map(values.data(), std::ssize(values)));
    std::vector<double> sum;
    sum.reserve(problem.variables.size());
    for (const DualVariable& variable : problem.variables)
      sum.push_back(product[variable.point] + variable.linear);
    return sum;
  }

  /// The violation of the optimality conditions, once the values are known to be feasible.
  double violation() const {
    const std::vector<double> g = gradient();
    double worst = 0;
    for (int group = 0; group < problem.groups; ++group) {
      double low = 1e300;
      double high = -1e300;
      double sum = 0;
      for (const auto& [v, linear, lower, upper, own] : problem.variables) {
        if (own != group) continue;
        REQUIRE((values[v] >= lower && values[v] <= upper));
        sum += values[v];
        if (values[v] < upper) low = std::min(low, g[v]);
        if (values[v] > lower) high = std::max(high, g[v]);
      }
      CHECK_THAT(sum, WithinAbs(problem.sums[group], 1e-7));
      worst = std::max(worst, high - low);
    }
    return worst;
  }

  double objective() const {
    const std::vector<double> g = gradient();
    double sum = 0;
    for (const DualVariable& v : problem.variables)
      sum += values[v.point] * (g[v.point] + v.linear) / 2;
    return sum;
  }

  /// Runs the active-set method from the present values, and returns its steps and its final rank.
  std::pair<Index, Index> run_active_set(Index max_rank, Index limit) {
    detail::KernelCache cache(matrix, 0, 1);
    detail::Subproblem all(problem, values, gradient());
    detail::ActiveSet method(all, cache.block(all.points(), 0), max_rank);
    const Index steps = method.run(1e-7, limit, 1e18);
    for (const auto& [v, linear, lower, upper, group] : problem.variables)
      values[v] = all.result(v, values[v], lower, upper);
    return {steps, method.rank()};
  }

  Synthetic data;
  detail::LinearMatrix matrix;
  DualProblem problem;
  std::vector<double> values;
};

TEST_CASE("The active-set method alone reaches the optimum, with a basis within the rank",
          "[isa]") {
  const Index columns = GENERATE(2, 12);
  const int groups = GENERATE(1, 2);
  const double c = GENERATE(0.1, 1e4);
  CAPTURE(columns, groups, c);
  LinearDual dual(200, columns, c, groups);
  const auto [steps, rank] = dual.run_active_set(200, 100'000);
  CHECK(dual.violation() < 1e-6);
  CHECK(rank <= columns + groups);
  // Unlike SMO's, its steps do not grow with C.
  CHECK(steps < 5 * 200);
}

TEST_CASE("The active-set method stops at its limits, feasible and lower than it began") {
  LinearDual dual(200, 12, 100, 1);
  CHECK(dual.run_active_set(200, 7).first == 7);
  const double after_seven = dual.objective();
  CHECK(after_seven < 0);
  CHECK(dual.violation() > 0.1);

  CHECK(dual.run_active_set(4, 100'000).second == 4);
  CHECK(dual.objective() <= after_seven);
  CHECK(dual.violation() > 1e-3);
}

TEST_CASE("Coordinate descent ends feasible and most of the way to the optimum, in a few passes") {
  const int groups = GENERATE(1, 2);
  LinearDual dual(3000, 10, 0.05, groups);
  const double at_start = dual.objective();
  detail::Monitor monitor({});
  detail::Budget budget(monitor, 1'000'000'000);
  detail::CoordinateDescent(dual.matrix, dual.problem, dual.values).run(1e-3, budget, 1);
  const double reached = dual.objective();
  CHECK(dual.violation() >= 0);
  CHECK(budget.used() < 100 * 3000);

  dual.run_active_set(100, 100'000);
  REQUIRE(dual.violation() < 1e-6);
  // It hands over once few variables are active. With two groups, the relaxed equalities are not
  // yet
  // met by then, and restoring them gives back some of the gain.
  const double share_left = groups == 1 ? 0.01 : 0.25;
  CHECK(reached - dual.objective() < share_left * (at_start - dual.objective()));
}

TEST_CASE("Coordinate descent keeps within its budget, and still ends feasible") {
  LinearDual dual(3000, 10, 0.05, 1);
  detail::Monitor monitor({.max_iterations = 4000});
  detail::Budget budget(monitor, 0);
  detail::CoordinateDescent(dual.matrix, dual.problem, dual.values).run(1e-3, budget, 1);
  CHECK(budget.used() == 3000);
  CHECK(dual.objective() < 0);
  CHECK(dual.violation() > 1e-3);
}

}  // namespace
}  // namespace hinge::test
