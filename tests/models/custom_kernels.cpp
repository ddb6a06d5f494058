#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

const auto gaussian = [](const auto& a, const auto& b) { return std::exp(-(a - b).squaredNorm()); };

std::vector<Eigen::VectorXd> rows_of(const Eigen::MatrixXd& x) {
  std::vector<Eigen::VectorXd> rows(x.rows());
  for (Index i = 0; i < x.rows(); ++i) rows[i] = x.row(i);
  return rows;
}

TEST_CASE("A lambda on strings trains and predicts") {
  const auto shared_pairs = [](const std::string& a, const std::string& b) {
    int count = 0;
    for (std::size_t i = 0; i + 1 < a.size(); ++i) {
      for (std::size_t j = 0; j + 1 < b.size(); ++j) count += a.compare(i, 2, b, j, 2) == 0 ? 1 : 0;
    }
    return count;
  };
  using Words = std::vector<std::string>;
  const Words words{"walking", "singing", "reading", "walked", "jumped", "played"};
  const Words tenses{"present", "present", "present", "past", "past", "past"};
  const auto model = train(HardMargin{}, shared_pairs, words, tenses);

  CHECK(model.predict(words) == tenses);
  CHECK(model.predict(Words{"jumping", "looked"}) == Words{"present", "past"});
  CHECK(model.predict("talking") == "present");
  CHECK(model.decision_function(std::string("talked")) < 0);
  CHECK(model.support_vectors().front() == words[model.support_rows().front()]);
}

TEST_CASE("A lambda's model scales a matrix, one vector and a range of vectors alike") {
  auto [x, y] = clouds(80, 3);
  x.col(1) = 500 * x.col(1).array() + 40;
  const Options options{.tolerance = 1e-9, .scaling = Scale::Standard};
  const auto model = train(SoftMargin{}, gaussian, x, y, options);
  const Eigen::MatrixXd expected =
      train(SoftMargin{}, BuiltinKernel(Rbf{.gamma = 1}), x, y, options).decision_function(x);

  CHECK(distance(model.decision_function(x), expected) < 1e-7);
  CHECK(distance(model.decision_function(rows_of(x)), expected) < 1e-7);
  CHECK_THAT(model.decision_function(x.row(4)), WithinAbs(expected(4), 1e-7));
  CHECK_THROWS_WITH(model.predict(rows_of(x.leftCols(2))), ContainsSubstring("x has 2 columns"));
}

TEST_CASE("A lambda on sparse rows sees features that training never saw") {
  const auto [wide, y] = clouds(80, 4);
  const SparseRowMatrix x = wide.leftCols(3).sparseView();
  const SparseRowMatrix fresh = wide.sparseView();
  const Options options{.tolerance = 1e-9};
  const auto builtin = train(SoftMargin{}, BuiltinKernel(Rbf{.gamma = 1}), x, y, options);

  CHECK(distance(train(SoftMargin{}, gaussian, x, y, options).decision_function(fresh),
                 builtin.decision_function(fresh)) < 1e-7);
}

TEST_CASE("A model on vectors of a fixed size refuses wider sparse rows") {
  const std::vector<Eigen::Vector2d> points{{0, 1}, {1, 0}};
  const auto model = train(SoftMargin{}, gaussian, points, Eigen::VectorXd{{0, 1}});
  const SparseRowMatrix wide = Eigen::MatrixXd::Ones(2, 5).sparseView();

  CHECK_THROWS_WITH(model.predict(wide), ContainsSubstring("has 2 features"));
}

TEST_CASE("Series of different lengths, given as Maps, are copied and may be any length later") {
  const auto by_mean = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    return a.mean() * b.mean();
  };
  std::vector<double> values{-1, -1, 1, 1, 1};
  const std::vector<Eigen::Map<Eigen::VectorXd>> series{{values.data(), 2}, {&values[2], 3}};
  const auto model = train(SoftMargin{}, by_mean, series, Eigen::VectorXd{{0, 1}});
  std::ranges::fill(values, 0);

  CHECK_THAT(model.decision_function(Eigen::VectorXd::Constant(7, 3)), WithinAbs(3, 1e-9));
  CHECK_THAT(model.decision_function(rows_of(Eigen::MatrixXd::Ones(1, 9)))(0), WithinAbs(1, 1e-9));
}

TEST_CASE("A kernel's exception or NaN reaches the caller from any thread") {
  const auto [x, y] = clouds(700, 2);
  const auto failing = [](bool throws) {
    return [throws](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
      if (a == b) return 1.0;
      return throws ? throw std::range_error("mine") : std::nan("");
    };
  };
  CHECK_THROWS_AS(train(SoftMargin{}, failing(true), x, y), std::range_error);
  CHECK_THROWS_WITH(train(SoftMargin{}, failing(false), x, y), ContainsSubstring("gives nan"));
}

}  // namespace
}  // namespace hinge::test
