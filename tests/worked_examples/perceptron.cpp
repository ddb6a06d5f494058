#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"

using namespace hinge;

TEST_CASE("the perceptron through the origin needs two updates") {
  const Eigen::MatrixXd x{{2, 2}, {2, -1}};
  std::vector<Eigen::VectorXd> steps;
  const auto watch = [&](const PerceptronUpdate& update) { steps.push_back(update.weights()); };
  const auto model =
      train(Perceptron{.offset = false, .on_update = watch}, x, Eigen::VectorXd{{1, -1}});
  REQUIRE(steps.size() == 2);
  CHECK(steps[0] == Eigen::Vector2d(2, 2));
  CHECK(steps[1] == Eigen::Vector2d(0, 3));
  CHECK(model.weights() == Eigen::Vector2d(0, 3));
  CHECK(model.report().iterations == 2);
  CHECK(model.machine().passes == 2);
}

TEST_CASE("two points on one ray need a perceptron with an offset") {
  const Eigen::MatrixXd x{{1, 1}, {2, 2}};
  const Eigen::VectorXd y{{-1, 1}};
  const auto without = train(Perceptron{.offset = false, .max_passes = 500}, x, y);
  CHECK(without.report().status == Status::IterationLimit);
  CHECK(without.machine().passes == 500);
  CHECK(without.machine().training_error >= 0.5);

  const auto with = train(Perceptron{}, x, y);
  CHECK(with.weights() == Eigen::Vector2d(1, 1));
  CHECK(with.bias() == -3);
  CHECK(with.report().status == Status::Converged);
  CHECK(with.report().iterations == 11);
  CHECK(with.machine().passes == 8);
  CHECK(with.machine().training_error == 0.0);
}
