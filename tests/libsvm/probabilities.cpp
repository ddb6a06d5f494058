#include <cmath>
#include <string>

#include "support/skip.hpp"
#include "support/synthetic.hpp"
#include "workshop.hpp"

namespace hinge::test {
namespace {

TEST_CASE("Class probabilities are exchanged with LIBSVM, and are as good as its own") {
  const int classes = GENERATE(2, 4);
  const std::string flags = GENERATE("-s 0", "-s 1 -n 0.6");
  // The file lists the classes from the greatest down, or from the least up.
  const double direction = GENERATE(-1, 1);
  const Synthetic data = clouds(2400, 4, classes);
  const Workshop shop;
  shop.write_rows("train", data.x.topRows(600), direction * data.y.head(600).array() + 5);
  shop.write_rows("test", data.x.bottomRows(1800), direction * data.y.tail(1800).array() + 5);

  const auto log_loss = [&](Maker trainer) {
    shop.run(trainer, "svm-train -b 1 " + flags + " @train @model");
    const Eigen::MatrixXd expected = shop.predict(theirs, "@model", "-b 1");
    const std::string heading = line_of(shop.read("predicted"), "labels");
    const Eigen::MatrixXd found = shop.predict(ours, "@model", "-b 1");
    CHECK(line_of(shop.read("predicted"), "labels") == heading);
    // LIBSVM stops coupling the pairs early, at about this error.
    CHECK(distance(found.rightCols(classes), expected.rightCols(classes)) < 0.005);
    double loss = 0;
    Index not_most_probable = 0;
    for (Index i = 0; i < found.rows(); ++i) {
      loss -= std::log(found(i, 1 + i % classes));
      const auto named = static_cast<Index>(std::abs(found(i, 0) - 5));
      not_most_probable += found(i, 1 + named) < found.row(i).tail(classes).maxCoeff() ? 1 : 0;
    }
    CHECK(not_most_probable == 0);
    return loss;
  };
  CHECK(log_loss(ours) < 1.02 * log_loss(theirs));
}

TEST_CASE("A regressor's error distribution is exchanged with LIBSVM") {
  const std::string flags = GENERATE("-s 3", "-s 4");
  Synthetic data = wave(500, 2);
  data.y[0] = 30;  // An outlier, which would add a third to the scale.
  const Workshop shop;
  shop.write_rows("train", data.x, data.y);
  const auto scale = [&](Maker trainer, Maker predictor) {
    const double fitted =
        figure(shop.run(trainer, "svm-train -b 1 " + flags + " @train @model"), "sigma= ");
    CHECK(figure(shop.run(predictor, "svm-predict -b 1 @train @model @out"), "sigma=") == fitted);
    return fitted;
  };
  CHECK_THAT(scale(ours, theirs), WithinRel(scale(theirs, ours), 0.05));  // The folds differ.
}

TEST_CASE("One-class probabilities rise by tenths with the decision value") {
  // With one feature and a linear kernel, the boundary lies at 11 among the rows x = 1, ..., 60.
  // The first fifth outside runs from 1 to 3, and the last inside
  // from 50 to 60.
  const Workshop shop;
  shop.write_rows("train", Eigen::VectorXd::LinSpaced(60, 1, 60), Eigen::VectorXd::Ones(60));
  shop.run(ours, "svm-train -s 2 -t 0 -n 0.175 -b 1 @train @model");
  shop.write("test", "1 1:1.9\n1 1:2.1\n1 1:10.9\n1 1:54.9\n1 1:55.1\n");
  shop.run(ours, "svm-predict -b 1 @test @model @out");
  CHECK(shop.read("out") ==
        "label normal outlier\n-1 0.001 0.999\n-1 0.1 0.9\n-1 0.5 0.5\n1 0.9 0.1\n1 0.999 0.001\n");
}

TEST_CASE("One-class probabilities are exchanged with LIBSVM") {
  const Workshop shop;
  shop.write_rows("train", Eigen::VectorXd::LinSpaced(60, 1, 60), Eigen::VectorXd::Ones(60));
  skip_unless(shop.attempt(theirs, "svm-train -s 2 -b 1 @train @theirs").status == 0,
              "this version of LIBSVM has no one-class probabilities");
  shop.run(ours, "svm-train -s 2 -t 0 -n 0.175 -b 1 @train @model");
  shop.write("test", "1 1:1.9\n1 1:2.1\n1 1:10.9\n1 1:54.9\n1 1:55.1\n");
  shop.run(ours, "svm-predict -b 1 @test @model @out");
  const std::string expected = shop.read("out");
  shop.run(theirs, "svm-predict -b 1 @test @model @out");
  CHECK(shop.read("out") == expected);
  shop.write_rows("test", Eigen::VectorXd::LinSpaced(60, 0.75, 59.75), Eigen::VectorXd::Ones(60));
  CHECK(distance(shop.predict(ours, "@theirs", "-b 1").col(1),
                 shop.predict(theirs, "@theirs", "-b 1").col(1)) == 0);
}

TEST_CASE("Cross-validation scores as LIBSVM's does when both leave one out") {
  const std::string flags =
      GENERATE("-s 0", "-s 0 -t 4", "-s 0 -w1 4", "-s 1", "-s 2 -n 0.3", "-s 3", "-s 4 -n 0.43");
  Synthetic data = flags[3] >= '3' ? wave(40, 3) : clouds(40, 3);
  if (flags.ends_with("-t 4")) data.x = data.x * data.x.transpose();
  const Workshop shop;
  shop.write_rows("train", data.x, data.y, flags.ends_with("-t 4"));
  const std::string command = "svm-train -q -e 1e-6 -v 50 " + flags + " @train";
  const std::string found = shop.run(ours, command);
  const std::string expected = shop.run(theirs, command);
  INFO(flags);
  if (flags[3] < '3') CHECK(found == expected);
  for (const char* key :
       {"Validation Mean squared error = ", "Validation Squared correlation coefficient = "}) {
    if (flags[3] >= '3') CHECK_THAT(figure(found, key), WithinRel(figure(expected, key), 1e-3));
  }
}

TEST_CASE("Cross-validation and probabilities work with a class of one row") {
  const Workshop shop;
  shop.write("test", read_file(input_path("hard/class-of-one.svm")));
  for (const std::string flags : {"-v 5", "-v 5 -b 1"}) {
    const double score = figure(shop.run(ours, "svm-train " + flags + " @test"), "Accuracy = ");
    CHECK(score > 70);
    CHECK(score < 100 * 40.01 / 41);  // The lone row cannot be right when it is held out.
  }
  shop.run(ours, "svm-train -b 1 @test @model");
  CHECK(shop.predict(ours, "@model", "-b 1").cols() == 4);
}

}  // namespace
}  // namespace hinge::test
