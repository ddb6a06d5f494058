#include "hinge/selection/metrics.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"

using namespace hinge;

// The expected values are counted by hand.

TEST_CASE("the metrics of two classes") {
  const std::vector<int> truth{-1, -1, -1, -1, -1, -1, 1, 1, 1, 1};
  const std::vector<int> predicted{-1, -1, -1, -1, 1, 1, 1, 1, 1, -1};
  const ConfusionMatrix matrix = confusion_matrix(truth, predicted);
  CHECK(matrix.classes == std::vector<std::string>{"-1", "1"});
  CHECK(matrix.counts == Eigen::Matrix2d{{4, 2}, {1, 3}});
  CHECK(accuracy(truth, predicted) == Approx(0.7));
  CHECK(balanced_accuracy(truth, predicted) == Approx((4.0 / 6 + 3.0 / 4) / 2));
  CHECK(f1(truth, predicted) == Approx(6.0 / 9));
}

TEST_CASE("the metrics of many classes count one that is only predicted") {
  const std::vector<std::string> truth{"cat", "cat", "dog", "dog", "dog", "eel"};
  const std::vector<std::string> predicted{"cat", "ant", "dog", "dog", "cat", "dog"};
  CHECK(confusion_matrix(truth, predicted).classes.size() == 4);
  CHECK(balanced_accuracy(truth, predicted) == Approx((0.5 + 2.0 / 3 + 0) / 3));
  CHECK(f1(truth, predicted) == Approx((0 + 0.5 + 2.0 / 3 + 0) / 4));
}

TEST_CASE("AUC counts ordered pairs, and a tie as half") {
  const std::vector<int> truth{0, 0, 0, 1, 1};
  CHECK(auc(truth, std::vector{0.1, 0.4, 0.8, 0.4, 0.9}) == Approx(4.5 / 6));
  CHECK(auc(truth, std::vector{1.0, 1.0, 1.0, 1.0, 1.0}) == 0.5);
  CHECK_THROWS_WITH(auc(std::vector{0, 1, 2}, std::vector{0.0, 1.0, 2.0}),
                    ContainsSubstring("two classes, not 3"));
}

TEST_CASE("AUC compares rows within folds, unless no fold has both classes") {
  Predictions rows{{0, 1, 0, 1}, {0, 0, 1, 1},   {1, 1, 1, 1},
                   {"a", "b"},   {-9, -8, 5, 6}, {0, 0, 1, 1}};
  CHECK(rows.auc() == 1);
  rows.folds = {0, 1, 2, 3};
  CHECK(rows.auc() == 0.75);
}

TEST_CASE("the metrics of regression") {
  const std::vector<double> truth{1, 2, 3, 6};
  const std::vector<double> predicted{2, 2, 1, 6};
  CHECK(mean_squared_error(truth, predicted) == Approx(1.25));
  CHECK(r_squared(truth, predicted) == Approx(1 - 5.0 / 14));
  CHECK(r_squared(std::vector{2.0, 2.0}, std::vector{2.0, 2.0}) == 1);
  CHECK(r_squared(std::vector{2.0, 2.0}, std::vector{2.0, 3.0}) == 0);
}

TEST_CASE("metrics refuse lists that are empty or differ in length") {
  CHECK_THROWS_WITH(accuracy(std::vector{1, 2}, std::vector{1}), ContainsSubstring("2 rows"));
  CHECK_THROWS_WITH(accuracy(std::vector<int>(), std::vector<int>()), ContainsSubstring("empty"));
}
