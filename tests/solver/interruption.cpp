#include <tuple>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// Passes once it has been looked at some number of times.
class Countdown final : public detail::Deadline {
 public:
  Countdown(detail::Monitor& monitor, Index looks) : monitor_(monitor), left_(looks) {}

  bool has_passed() override {
    if (--left_ < 0) monitor_.stop(Status::Cancelled);
    return left_ < 0;
  }

 private:
  detail::Monitor& monitor_;
  Index left_;
};

TEST_CASE(
    "Wherever the solver is interrupted, its values are feasible and no worse than the start") {
  Index rows = 0;
  Index columns = 0;
  bool is_linear = false;
  std::tie(rows, columns, is_linear) = GENERATE(table<Index, Index, bool>(
      {{400, 3, false}, {2500, 3, false}, {2500, 150, false}, {2500, 10, true}}));
  const bool shrinking = GENERATE(false, true);
  const Synthetic data = clouds(rows, columns);
  const BuiltinKernel kernel = is_linear ? BuiltinKernel(Linear{}) : Rbf{};
  const detail::Learner learner(OneClass{}, kernel, data.x, {}, {});
  const detail::TrainingData prepared = learner.prepare({}, learner.targets.weights, 1);
  const Eigen::MatrixXd products = data.x * data.x.transpose();
  const Eigen::MatrixXd distances = -2 * products + products.diagonal().replicate(1, rows) +
                                    products.diagonal().transpose().replicate(rows, 1);
  const Eigen::MatrixXd k =
      is_linear ? products
                : Eigen::MatrixXd((-*prepared.kernel.description.gamma * distances).array().exp());
  const Eigen::VectorXd y = 2 * data.y.array() - 1;
  DualProblem problem;
  for (Index i = 0; i < rows; ++i)
    problem.variables.push_back(signed_variable(i, y[i], -y[i], 10, 0));

  Index interruptions = 0;
  for (Index looks = 0;; looks += 1 + looks / 4) {
    detail::Monitor monitor({.shrinking = shrinking});
    Countdown deadline(monitor, looks);
    detail::KernelCache cache(*prepared.matrix, 1 << 24, {1, &deadline});
    const auto made = prepared.make_solver(cache, monitor);
    DualSolver& solver = *made;
    if (!detail::completes([&] { solver.solve(problem, std::vector<double>(rows)); })) continue;
    const DualSolution& solution = solver.solution();
    const Eigen::VectorXd b = Eigen::VectorXd::Map(solution.values.data(), rows);
    const Eigen::VectorXd gradient = k * b - y;
    CAPTURE(rows, columns, shrinking, looks);
    CHECK_THAT(b.sum(), WithinAbs(0, 1e-8));
    CHECK(b.cwiseProduct(y).minCoeff() >= 0);
    CHECK(b.cwiseProduct(y).maxCoeff() <= 10);
    // A linear problem's head start relaxes the equality, and so may climb when that is restored.
    if (!is_linear) CHECK(b.dot(gradient - y) <= 0);
    if (is_linear || !shrinking)
      CHECK(distance(Eigen::VectorXd::Map(solution.gradient.data(), rows), gradient) < 2e-3);
    if (solution.report.status == Status::Converged) break;
    REQUIRE(solution.report.status == Status::Cancelled);
    ++interruptions;
  }
  CHECK(interruptions > 0);
}

}  // namespace
}  // namespace hinge::test
