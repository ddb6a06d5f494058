#include "hinge/detail/data/labels.hpp"

#include <algorithm>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

using namespace hinge;

TEST_CASE("folds share out each class evenly, however small") {
  std::vector<int> classes(23, 0);
  classes.insert(classes.end(), {1, 3, 3, 3, 3, 3, 3, 4, 4});
  const int folds = GENERATE(2, 5, 50);
  const auto fold_of = detail::assign_folds(std::vector<double>(32, 1), classes, folds, 7);
  Eigen::MatrixXi counts = Eigen::MatrixXi::Zero(folds, 5);
  for (std::size_t i = 0; i < classes.size(); ++i) ++counts(fold_of[i], classes[i]);
  CHECK((counts.colwise().maxCoeff() - counts.colwise().minCoeff()).maxCoeff() <= 1);
  CHECK(counts.rowwise().sum().maxCoeff() - counts.rowwise().sum().minCoeff() <= 1);
}

TEST_CASE("a seed fixes the folds, and rows of weight zero are as if absent") {
  const std::vector<double> ones(10, 1);
  // SplitMix64 and the Fisher-Yates shuffle, worked separately in Python.
  CHECK(detail::assign_folds(ones, {}, 3, 1) == std::vector<int>{1, 2, 2, 0, 0, 0, 2, 1, 1, 0});
  CHECK(detail::assign_folds(ones, {}, 3, 2) != detail::assign_folds(ones, {}, 3, 1));

  std::vector<double> padded(11, 1);
  padded[4] = 0;
  std::vector<int> expected = detail::assign_folds(ones, {}, 3, 1);
  expected.insert(expected.begin() + 4, -1);
  CHECK(detail::assign_folds(padded, {}, 3, 1) == expected);
  CHECK_THROWS_WITH(detail::assign_folds(ones, {}, 1, 0), "folds must be at least 2, not 1");
}

TEST_CASE("decision values at rows of the Gram matrix are the model's") {
  const BuiltinKernel kernel = GENERATE(BuiltinKernel(Linear{}), BuiltinKernel(Rbf{.gamma = 2}));
  const int classes = GENERATE(2, 4);
  test::Synthetic data = test::clouds(900, 3, classes);
  data.x.col(1).array() += 1000;  // a linear Gram matrix centres this column
  const Options options{.tolerance = 1e-7};
  const auto model = train(SoftMargin{}, kernel, data.x, data.y, options);
  const detail::Learner learner(SoftMargin{}, kernel, data.x, data.y, options);
  const detail::TrainingData prepared = learner.prepare({}, learner.targets.weights, 1);

  std::vector<Index> rows = detail::all_indices(data.x.rows());
  std::ranges::reverse(rows);
  Eigen::MatrixXd values(data.x.rows(), std::ssize(model.machines()));
  const detail::Evaluator evaluator(model.expansion()->table(), *prepared.matrix,
                                    model.support_rows(), model.support_rows(), false, 1);
  for (const Index& i : rows) {
    const detail::Row row = prepared.x.row(i);
    evaluator.evaluate({{&i, 1}, {&row, 1}}, i, [&](Index r, DecisionValues g) {
      for (Index m = 0; m < values.cols(); ++m) values(r, m) = g[m];
    });
  }
  CHECK(test::distance(values, model.decision_function(data.x)) < 1e-7);
}
