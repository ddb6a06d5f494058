#include "hinge/detail/solver/cholesky.hpp"

#include <Eigen/Cholesky>
#include <vector>

#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

TEST_CASE("A Cholesky factor that gains and loses rows stays Eigen's factor of what is left",
          "[isa]") {
  constexpr Index size = 37;
  const Eigen::MatrixXd root = Dice(1).matrix(size, 2 * size);
  const Eigen::MatrixXd h = root * root.transpose();
  detail::Cholesky factor(size);
  std::vector<Index> rows;
  std::vector<Index> waiting = detail::all_indices(size);
  const auto padded = [&](const Eigen::VectorXd& values) {
    Eigen::VectorXd copy = Eigen::VectorXd::Zero(factor.stride());
    copy.head(values.size()) = values;
    return copy;
  };

  Dice dice(2);
  bool was_full = false;
  for (int step = 0; step < 400; ++step) {
    was_full = was_full || factor.is_full();
    if (rows.size() > 1 && (waiting.empty() || dice.chance(0.35))) {
      const Index k = dice.below(std::ssize(rows));
      factor.remove(k);
      waiting.push_back(rows[k]);
      rows.erase(rows.begin() + k);
    } else {
      const Index row = waiting.back();
      Eigen::VectorXd column = padded(h(rows, row));
      factor.solve_lower(column.data());
      factor.append(column.data(), std::sqrt(h(row, row) - column.squaredNorm()), int(row % 2));
      rows.push_back(row);
      waiting.pop_back();
    }

    const Index count = std::ssize(rows);
    CAPTURE(step, count);
    REQUIRE(factor.size() == count);
    const Eigen::LLT<Eigen::MatrixXd> expected(h(rows, rows));
    const Eigen::VectorXd b = dice.matrix(count, 1);
    Eigen::VectorXd solved = padded(b);
    factor.solve_lower(solved.data());
    REQUIRE(distance(solved.head(count), expected.matrixL().solve(b)) < 1e-12);
    factor.solve_upper(solved.data());
    REQUIRE(distance(solved.head(count), expected.solve(b)) < 1e-12);
    for (int border = 0; border < 2; ++border) {
      Eigen::VectorXd marks(count);
      for (Index k = 0; k < count; ++k) marks[k] = rows[k] % 2 == border ? 1 : 0;
      REQUIRE(distance(Eigen::VectorXd::Map(factor.border(border), count),
                       expected.matrixL().solve(marks)) < 1e-12);
    }
  }
  CHECK(was_full);
}

}  // namespace
}  // namespace hinge::test
