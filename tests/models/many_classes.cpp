#include <cmath>
#include <sstream>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {

TEST_CASE("A model of hundreds of classes gives its machines' own values, and survives a file") {
  constexpr int classes = 300;
  const Synthetic data = clouds(3 * classes, 5, classes);
  const auto model = train(SoftMargin{4}, Rbf{0.3}, data.x, data.y);
  REQUIRE(model.machine_count() == classes * (classes - 1) / 2);
  const Eigen::MatrixXd x = Dice(5).matrix(7, 5);
  const Eigen::MatrixXd values = model.decision_function(x);

  Eigen::MatrixXd expected(x.rows(), model.machine_count());
  for (Index m = 0; m < model.machine_count(); ++m) {
    const Machine& machine = model.machine(m);
    expected.col(m).setConstant(machine.bias);
    for (std::size_t j = 0; j < machine.rows.size(); ++j) {
      const Eigen::ArrayXd squares =
          (x.rowwise() - data.x.row(machine.rows[j])).rowwise().squaredNorm();
      expected.col(m).array() += machine.coefficients[j] * (-0.3 * squares).exp();
    }
  }
  CHECK(distance(values, expected) < 1e-4);
  CHECK(distance(model.decision_values(x.row(2)), expected.row(2).transpose()) < 1e-4);

  std::stringstream file;
  save_model(file, model);
  const AnyModel loaded = load_model(file);
  CHECK(loaded.machines() == model.machines());
  CHECK(loaded.decision_function(x) == values);
}

}  // namespace hinge::test
