#include "hinge/detail/solver/interior_point.hpp"

#include <Eigen/Cholesky>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// An RBF kernel on some data, as the solver has it and as a plain matrix.
struct RbfMatrix {
  RbfMatrix(const Eigen::MatrixXd& x, double gamma)
      : prepared(detail::Learner(OneClass{}, Rbf{gamma}, x, {}, {})
                     .prepare({}, std::vector<double>(x.rows(), 1), 1)),
        plain(x.rows(), x.rows()) {
    for (Index i = 0; i < x.rows(); ++i)
      plain.row(i) = (-gamma * (x.rowwise() - x.row(i)).rowwise().squaredNorm()).array().exp();
  }

  detail::TrainingData prepared;
  Eigen::MatrixXd plain;
};

TEST_CASE("The blocked Cholesky factor solves as Eigen's does", "[isa]") {
  const Index size = GENERATE(1, 63, 64, 65, 301);
  const Eigen::MatrixXd x = Dice(1).matrix(size, 3);
  const RbfMatrix kernel(x, 0.5);
  const std::vector<Index> points = detail::all_indices(size);
  detail::BlockedCholesky factor(*kernel.prepared.matrix, points);
  detail::Team team(2);
  REQUIRE(factor.factor(std::vector<double>(size, 0.01), team));
  const Eigen::VectorXd right = Dice(2).matrix(size, 1);
  Eigen::VectorXd solved = right;
  factor.solve({solved.data(), solved.data() + size});
  const Eigen::MatrixXd sum = kernel.plain + 0.01 * Eigen::MatrixXd::Identity(size, size);
  CHECK(distance(solved, sum.llt().solve(right)) < 1e-8);
  CHECK_FALSE(factor.factor(std::vector<double>(size, -1.5), team));
}

TEST_CASE("The interior-point method meets the optimality conditions of a stiff regression") {
  const Index rows = 300;
  const int groups = GENERATE(1, 2);
  const Synthetic data = wave(rows, 2);
  const RbfMatrix kernel(data.x, 2);
  TrainingTask task;
  task.rows = detail::all_indices(rows);
  task.y.assign(data.y.begin(), data.y.end());
  task.weights.assign(rows, 1);
  task.weights[7] = 0;  // Its variables cannot move.
  DualProblem problem = EpsilonSvr::tube_problem(task, 1e5, groups == 1 ? 0.1 : 0, groups);
  if (groups == 2) problem.sums = {4e6, -4e6};

  std::vector<double> values(2 * rows);
  detail::make_feasible(problem, values);
  const auto gradient = [&] {
    const Eigen::VectorXd products =
        kernel.plain * Eigen::MatrixXd::Map(values.data(), 2, rows).colwise().sum().transpose();
    std::vector<double> sums = detail::linear_terms(problem);
    for (Index v = 0; v < 2 * rows; ++v) sums[v] += products[v / 2];
    return sums;
  };
  const detail::Subproblem start(problem, values, gradient());
  detail::Monitor monitor({});
  detail::Budget budget(monitor, 1000);
  const std::vector<double> changes =
      detail::InteriorPoint(*kernel.prepared.matrix, start, 1).run(1e-3, budget);
  REQUIRE(changes.size() == values.size());
  for (std::size_t v = 0; v < values.size(); ++v) values[v] += changes[v];

  const std::vector<double> slopes = gradient();
  for (int group = 0; group < groups; ++group) {
    double sum = 0;
    double low = unbounded;
    double high = -unbounded;
    for (std::size_t v = 0; v < values.size(); ++v) {
      const DualVariable& variable = problem.variables[v];
      if (variable.group != group) continue;
      REQUIRE(values[v] >= variable.lower - 1e-9);
      REQUIRE(values[v] <= variable.upper + 1e-9);
      sum += values[v];
      if (values[v] < variable.upper - 1e-9) low = std::min(low, slopes[v]);
      if (values[v] > variable.lower + 1e-9) high = std::max(high, slopes[v]);
    }
    CHECK_THAT(sum, WithinAbs(problem.sums[group], 1e-6));
    CHECK(high - low <= 1e-3);
  }
}

}  // namespace
}  // namespace hinge::test
