#include <array>

#include "worked_examples/lecture.hpp"

namespace lecture {
namespace {

/// How many points are outside the band, on the margin, inside the band and misclassified.
using Places = std::array<Eigen::Index, 4>;

Places places_of(const Eigen::ArrayXd& margins) {
  return {(margins > 1 + 1e-6).count(), ((margins - 1).abs() <= 1e-6).count(),
          (margins > 0 && margins < 1 - 1e-6).count(), (margins <= 0).count()};
}

auto soft_margin(double c) {
  const auto [x, y] = overlapping();
  return hinge::train(hinge::SoftMargin{c}, hinge::Linear{}, x, y, tight);
}

auto nu_svm(double nu) {
  const auto [x, y] = overlapping();
  return hinge::train(hinge::NuSvm{nu}, hinge::Linear{}, x, y, tight);
}

TEST_CASE("Example 2.2: C = 0.2 gives a wide band") {
  const auto model = soft_margin(0.2);

  check_line(model, 0.4583333, 0.6041667, -1.8125);
  CHECK_THAT(model.margin_width(), near(2.6373228));
  CHECK_THAT(model.report().objective, near(-1.6083767));
  CHECK(model.support_rows().size() == 11);
  CHECK(places_of(overlapping().margins(model)) == Places{9, 3, 6, 2});
}

TEST_CASE("Example 2.2: C = 5 and C = 1000 give the same narrow band") {
  for (const double c : {5, 1000}) {
    const auto model = soft_margin(c);

    check_line(model, 1.1846690, 1.0452962, -3.9825784);
    CHECK_THAT(model.margin_width(), near(1.2659027));
    CHECK(model.support_rows().size() == 7);
    CHECK(places_of(overlapping().margins(model)) == Places{13, 3, 2, 2});
  }
  CHECK_THAT(soft_margin(5).report().objective, near(-28.6348019));
  CHECK_THAT(soft_margin(1000).report().objective, WithinAbs(-5478.59996, 1e-4));
}

TEST_CASE("Example 2.2: a point with slack above 1 has its multiplier at C") {
  const double c = GENERATE(0.2, 5.0, 1000.0);
  const auto model = soft_margin(c);
  const Eigen::ArrayXd slacks = 1 - overlapping().margins(model);

  CHECK((slacks > 1 && overlapping().multipliers(model).array() == c).count() == 2);
}

TEST_CASE("Example 2.2: no hard margin separates the classes") {
  const auto [x, y] = overlapping();
  CHECK_THROWS_WITH(hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y),
                    ContainsSubstring("not separable"));
}

TEST_CASE("Nu-SVM on the overlapping classes: nu = 0.45") {
  const auto model = nu_svm(0.45);
  const double rho = model.machine().rho.value();

  CHECK_THAT(rho, near(0.2083019));
  check_line(model, 0.0954717, 0.1258491, -0.3775472, rho);
  CHECK_THAT(model.margin_width(), near(2.6373228));
  CHECK(model.support_rows().size() == 11);
  CHECK((overlapping().margins(model) < 1 - 1e-6).count() == 8);
}

TEST_CASE("Nu-SVM on the overlapping classes: nu = 0.65") {
  const auto model = nu_svm(0.65);
  const double rho = model.machine().rho.value();

  CHECK_THAT(rho, near(1.0258750));
  check_line(model, 0.36, 0.3575, -1.4533750, rho);
  CHECK_THAT(model.margin_width(), near(4.0440349));
  CHECK(model.support_rows().size() == 14);
  CHECK((overlapping().margins(model) < 1 - 1e-6).count() == 12);
}

TEST_CASE("Nu lies between the shares of margin errors and of support vectors") {
  const double nu = GENERATE(0.28, 0.45, 0.65, 0.9, 1.0);
  const auto model = nu_svm(nu);

  CHECK(double((overlapping().margins(model) < 1 - 1e-6).count()) / 20 <= nu);
  CHECK(double(model.support_rows().size()) / 20 >= nu);
}

TEST_CASE("A nu-SVM is the C-SVM at C = 1 / (N rho)") {
  const auto model = nu_svm(GENERATE(0.45, 0.65));
  const auto same = soft_margin(1 / (20 * model.machine().rho.value()));

  check_line(model, same.weights()[0], same.weights()[1], same.bias());
}

TEST_CASE("Below nu = 0.27387 the overlapping classes have no margin") {
  CHECK_THROWS_WITH(nu_svm(GENERATE(0.2, 0.2738)),
                    ContainsSubstring("no margin") && ContainsSubstring("raise nu"));
  CHECK(nu_svm(0.274).machine().rho.value() > 0);
}

}  // namespace
}  // namespace lecture
