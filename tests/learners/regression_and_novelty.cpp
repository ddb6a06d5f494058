#include <cmath>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test::regression_and_novelty {

const Options tight{.tolerance = 1e-9};
const BuiltinKernel linear = Linear{};
const BuiltinKernel rbf = Rbf{.gamma = 0.5};

TEST_CASE("Epsilon-SVR finds the flattest line whose tube holds the points") {
  const Eigen::MatrixXd x{{0}, {1}, {2}, {3}, {4}};
  const Eigen::VectorXd y = 2 * x.array() + 1;
  const auto model = train(EpsilonSvr{.c = 100, .epsilon = 0.5}, linear, x, y, tight);
  CHECK_THAT(model.weights()[0], WithinAbs(1.75, 1e-8));  // from (0, 1.5) to (4, 8.5)
  CHECK_THAT(model.bias(), WithinAbs(1.5, 1e-8));

  const auto flat = train(EpsilonSvr{.c = 100, .epsilon = 10}, rbf, x, y);
  CHECK(flat.support_rows().empty());
  CHECK_THAT(flat.predict(x.row(0)), WithinAbs(5, 1e-8));
}

TEST_CASE("Nu-SVR bounds the share outside its tube, and is epsilon-SVR at that tube") {
  const double nu = GENERATE(0.1, 0.5, 0.9);
  const auto [x, y] = wave(200, 2);
  const auto model = train(NuSvr{.c = 1, .nu = nu}, rbf, x, y, tight);
  const Eigen::ArrayXd errors = (model.predict(x) - y).cwiseAbs();
  CHECK(double((errors > model.epsilon() + 1e-8).count()) <= nu * 200);
  CHECK(double(model.support_rows().size()) >= nu * 200);

  const auto same = train(EpsilonSvr{.c = 1, .epsilon = model.epsilon()}, rbf, x, y, tight);
  CHECK(distance(same.predict(x), model.predict(x)) < 1e-6);
}

TEST_CASE("SVDD finds the smallest enclosing ball of known shapes") {
  const auto check = [](const Eigen::MatrixXd& x, const Eigen::VectorXd& centre, double radius) {
    const auto model = train(Svdd{.nu = 0.01}, linear, x, tight);
    CHECK_THAT(model.machine().radius.value(), WithinAbs(radius, 1e-7));
    CHECK(distance(model.weights() / 2, centre) < 1e-7);
    CHECK_THAT(model.decision_function(centre), WithinAbs(radius * radius, 1e-7));
    CHECK(model.predict(x).minCoeff() == 1);
    CHECK(model.predict(Eigen::VectorXd(centre.array() + radius + 0.01)) == -1);
  };
  check(Eigen::MatrixXd{{3, 4}}, Eigen::Vector2d(3, 4), 0);
  check(Eigen::MatrixXd{{0, 0}, {6, 0}, {0, 8}, {1, 1}}, Eigen::Vector2d(3, 4), 5);
  check(Eigen::MatrixXd{{10, 0}, {20, 0}, {14, 1}}, Eigen::Vector2d(15, 0), 5);  // obtuse
  check(Eigen::MatrixXd::Identity(4, 4), Eigen::Vector4d::Constant(0.25), std::sqrt(0.75));
}

TEST_CASE("Under RBF, SVDD is the one-class machine on another scale") {
  const Eigen::MatrixXd x = Dice(1).matrix(200, 2);
  const Eigen::MatrixXd fresh = 2 * Dice(2).matrix(200, 2);
  const auto ball = train(Svdd{.nu = 0.2}, rbf, x, tight);
  const auto plane = train(OneClass{.nu = 0.2}, rbf, x, tight);
  CHECK(distance(ball.decision_function(fresh) * (0.2 * 200 / 2), plane.decision_function(fresh)) <
        1e-6);
  CHECK(ball.predict(fresh) == plane.predict(fresh));
}

TEST_CASE("With scaling, a novelty detector notices a change in a column that was constant") {
  const Options options{.scaling = GENERATE(Scale::Auto, Scale::Standard, Scale::Range,
                                            Scale::UnitRange, Scale::MaxAbs)};
  Eigen::MatrixXd x(100, 4);
  x << Dice(1).matrix(100, 2), Eigen::VectorXd::Zero(100), Eigen::VectorXd::Constant(100, 12);
  x(7, 3) = std::nextafter(12.0, 13.0);
  const Eigen::MatrixXd fresh{
      {0, 0, 0, 12}, {0, 0, 0, 12.000001}, {0, 0, 5000, 12}, {0, 0, 0, 240}};
  const SparseRowMatrix sparse = x.sparseView();
  for (const auto& model :
       {train(OneClass{0.2}, BuiltinKernel(Rbf{.gamma = 0.1}), x, options),
        train(Svdd{0.2}, linear, x, options), train(Svdd{0.2}, linear, sparse, options)}) {
    CHECK(model.predict(fresh) == Eigen::Vector4i(1, 1, -1, -1));
  }
}

TEST_CASE("A one-class SVM of products x.z refuses a scaling that centres the data") {
  const BuiltinKernel kernel =
      GENERATE(as<BuiltinKernel>(), Linear{}, Polynomial{2}, Polynomial{3, 1, 1}, Sigmoid{0.1});
  const Eigen::MatrixXd x = Dice(1).matrix(100, 2).array() + 10;
  for (const Scale scaling : {Scale::Auto, Scale::Standard, Scale::Range}) {
    CHECK_THROWS_WITH(train(OneClass{0.1}, kernel, x, {.scaling = scaling}),
                      ContainsSubstring("origin") && ContainsSubstring("use SVDD"));
  }
  const auto model = train(OneClass{0.1}, kernel, x, {.scaling = Scale::MaxAbs});
  CHECK(model.predict(Eigen::MatrixXd{{10, 10}, {1, 1}}) == Eigen::Vector2i(1, -1));

  // Automatic scaling leaves 0/1 columns where they are.
  const Eigen::MatrixXd flags = (Dice(2).matrix(100, 20).array() > 0).cast<double>();
  CHECK(train(OneClass{0.1}, kernel, flags, {.scaling = Scale::Auto})
            .predict(Eigen::VectorXd::Zero(20)) == -1);
}

TEST_CASE("A one-class SVM refuses data that surround the origin, where w would be zero") {
  const Eigen::MatrixXd x = Dice(1).matrix(400, GENERATE(1, 2, 10)) * GENERATE(1e-3, 1.0, 1e3);
  const Options options{.tolerance = GENERATE(1e-2, 1e-3, 1e-6)};
  const auto cure = Matches(".*surround.*use SVDD.*");
  CAPTURE(x.cols(), x(0, 0), options.tolerance);
  CHECK_THROWS_WITH(train(OneClass{0.1}, linear, x, options), cure);
  CHECK_THROWS_WITH(train(OneClass{0.1}, BuiltinKernel(Polynomial{1}), x, options), cure);
}

TEST_CASE("Fault: a tiny nu makes a one-class machine reject its own training set") {
  const double nu = GENERATE(1e-9, 1e-4, 0.01, 0.3, 1.0);
  const Eigen::MatrixXd x = Dice(1).matrix(800, 3);
  for (const auto& model : {train(OneClass{nu}, rbf, x), train(Svdd{nu}, rbf, x)}) {
    CAPTURE(nu, model.recipe().method);
    CHECK(double((model.predict(x).array() < 0).count()) <= nu * 800);
    CHECK(double(model.support_rows().size()) >= nu * 800);
    CHECK(model.predict(Eigen::Vector3d(9, 9, 9)) == -1);
  }
}

}  // namespace hinge::test::regression_and_novelty
