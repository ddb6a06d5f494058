// Our svm-train and svm-predict against LIBSVM's, at a tolerance where the optimum is well defined.

#include <string>

#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/libsvm_model_reader.hpp"
#include "support/plain_kernel.hpp"
#include "support/synthetic.hpp"
#include "workshop.hpp"

namespace hinge::test {
namespace {

/// Each side's svm-predict gives the same for @test from this model, which it returns.
Eigen::VectorXd exchanged(const Workshop& shop, const std::string& model) {
  Eigen::VectorXd expected = shop.predict(theirs, model);
  CHECK(distance(shop.predict(ours, model), expected) < 1e-9);
  return expected;
}

void check_summaries(const std::string& found, const std::string& expected) {
  for (const std::string key : {"obj = ", "\nnu = ", "\nC = ", "\nepsilon = ", "rho = "}) {
    const std::vector<double> values = figures(found, key);
    const std::vector<double> wanted = figures(expected, key);
    INFO(key);
    REQUIRE(values.size() == wanted.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      // Only the objective is flat at the optimum. Six decimals are printed.
      CHECK_THAT(values[k],
                 WithinRel(wanted[k], 1e-4) || WithinAbs(wanted[k], key == "obj = " ? 1e-6 : 0.01));
    }
  }
}

/// Trains both on @train, and compares them on @test.
void check_agreement(const Workshop& shop, const std::string& flags, bool convex = true) {
  INFO(flags);
  const std::string found = shop.run(ours, "svm-train -e 1e-6 " + flags + " @train @ours");
  const std::string expected = shop.run(theirs, "svm-train -e 1e-6 " + flags + " @train @theirs");
  const Eigen::VectorXd predicted = exchanged(shop, "@ours");
  const Eigen::VectorXd wanted = exchanged(shop, "@theirs");
  for (const char* key : {"svm_type", "kernel_type", "degree", "nr_class", "label"}) {
    CHECK(line_of(shop.read("ours"), key) == line_of(shop.read("theirs"), key));
  }
  if (!convex) return;
  check_summaries(found, expected);

  const Dataset test = read_libsvm(shop / "test", FirstIndex::Zero);
  const LibsvmModel file = read_libsvm_model(shop / "theirs", FirstIndex::Zero);
  if (file.regresses()) {
    CHECK(distance(predicted, wanted) < 0.01);
    return;
  }
  const bool precomputed = file.model.kernel().type == KernelType::Precomputed;
  const SparseRowMatrix x = precomputed ? test.x.middleCols(1, file.model.layout().columns)
                                        : test.x.leftCols(test.x.cols());
  const Eigen::ArrayXd margins = file.model.decision_function(x).cwiseAbs().rowwise().minCoeff();
  CHECK(2 * (margins > 0.01).count() > margins.size());
  CHECK((margins > 0.01 && predicted.array() != wanted.array()).count() == 0);
}

TEST_CASE("Each formulation agrees with LIBSVM's under each kernel") {
  const std::string formulation =
      GENERATE("-s 0 -c 2", "-s 0 -c 0.5 -w7 3 -w-2 0.5", "-s 1 -n 0.53", "-s 2 -n 0.23",
               "-s 3 -c 2 -p 0.2", "-s 4 -c 2 -n 0.43");
  const std::string kernel =
      GENERATE("-t 0", "-t 1 -d 2 -r 1", "-t 2", "-t 3 -g 0.05 -r -0.5", "-t 4");
  const bool regression = formulation[3] >= '3';
  Synthetic data = regression ? wave(240, 5) : clouds(240, 5, 3);
  if (!regression) {
    data.y = data.y.unaryExpr([](double k) { return k == 0 ? 7.0 : k == 1 ? -2.0 : 3.0; });
  }
  data.x.array() += 1;  // A linear one-class machine needs the origin outside the data.
  if (kernel == "-t 4") data.x = (data.x * data.x.topRows(150).transpose() / 5).array().square();
  const Workshop shop;
  shop.write_rows("train", data.x.topRows(150), data.y.head(150), kernel == "-t 4");
  shop.write_rows("test", data.x.bottomRows(90), data.y.tail(90), kernel == "-t 4");
  check_agreement(shop, formulation + ' ' + kernel, kernel[3] != '3');
}

TEST_CASE("Two classes come in LIBSVM's order, whichever is first in the file") {
  const auto [first, second] = GENERATE(std::pair(-1.0, 1.0), std::pair(1.0, -1.0),
                                        std::pair(0.0, 1.0), std::pair(4.0, 2.0));
  Synthetic data = clouds(80, 3);
  data.y = first + (second - first) * data.y.array();
  const Workshop shop;
  shop.write_rows("train", data.x.topLeftCorner(50, 2), data.y.head(50));
  shop.write_rows("test", data.x.bottomRows(30), data.y.tail(30));  // with a feature never seen
  check_agreement(shop, "-h 0 -m 1");
}

TEST_CASE("A precomputed kernel's rows may be any selection from the matrix") {
  const Synthetic data = clouds(40, 3);
  const Workshop shop;
  shop.write_rows("test", data.x * data.x.transpose(), data.y, true);
  std::istringstream lines(shop.read("test"));
  std::string reversed;
  for (std::string line; reversed.size() < 20'000 && std::getline(lines, line);) {
    reversed.insert(0, line + '\n');
  }
  shop.write("train", reversed + line_of(reversed, "1 ") + '\n');
  check_agreement(shop, "-t 4");
}

TEST_CASE("Public data sets give LIBSVM's results") {
  const auto [set, test, flags] = GENERATE(table<std::string, std::string, std::string>(
      {{"svmguide1", "svmguide1.t", "-c 2 -g 2"},
       {"svmguide1", "svmguide1.t", "-t 0"},
       {"svmguide1", "svmguide1.t", "-s 2 -n 0.1 -g 2"},
       {"svmguide2", "svmguide2", "-s 1 -n 0.3 -t 1 -r 1"},
       {"svmguide3", "svmguide3.t", "-c 128 -g 0.125"},
       {"svmguide4", "svmguide4.t", "-c 32"},
       {"reuters", "reuters.t", "-c 4 -g 1"},
       {"abalone", "abalone", "-s 3 -c 4 -g 1"},
       {"abalone", "abalone", "-s 4 -n 0.3"}}));
  const Workshop shop;
  shop.borrow(set, "train");
  shop.borrow(test, "test");
  if (set.starts_with("svmguide")) {
    shop.write("train", shop.run(theirs, "svm-scale -s @range @train"));
    shop.write("test", shop.run(theirs, "svm-scale -r @range @test"));
  }
  INFO(set);
  check_agreement(shop, flags);
}

// LIBSVM rounds kernel values to single precision. Here that leaves its objective 2e-4 away and its
// free support vectors 0.006 off the margin at any tolerance, so the optimality conditions decide.
TEST_CASE("At a very narrow margin, free support vectors still lie on it") {
  const Workshop shop;
  shop.borrow("svmguide3", "raw");
  shop.write("train", shop.run(ours, "svm-scale @raw"));
  shop.run(ours, "svm-train -s 1 -n 0.2 -e 1e-6 @train @model");
  const Model<> model = read_libsvm_model(shop / "model").model;
  const Eigen::VectorXd coefficients = model.coefficients();
  const Eigen::MatrixXd gram = PlainGram(model.kernel(), model.support_vectors()).matrix();
  const Eigen::ArrayXd margins =
      coefficients.array().sign() * ((gram * coefficients).array() + model.bias());
  const Eigen::ArrayXd sizes = coefficients.array().abs();
  CHECK(margins.maxCoeff() < 1 + 2e-6);
  CHECK((sizes < 0.999 * sizes.maxCoeff() && margins < 1 - 2e-6).count() == 0);
}

}  // namespace
}  // namespace hinge::test
