// Models trained through the library, written for LIBSVM's programs.

#include <filesystem>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "hinge/io/libsvm_model_reader.hpp"
#include "hinge/io/libsvm_model_writer.hpp"
#include "support/synthetic.hpp"
#include "workshop.hpp"

namespace hinge::test {
namespace {

/// LIBSVM's programs, and ours, predict from the written files as the model does from dense rows.
void check_export(const auto& model, const Eigen::MatrixXd& x, double tolerance = 0) {
  const Workshop shop;
  const bool scaled = !model.scaling().is_identity();
  write_libsvm_model(shop / "model", to_libsvm(model), scaled ? shop / "range" : "");
  const Eigen::VectorXd expected = model.predict(x).template cast<double>();
  CHECK(expected.minCoeff() < expected.maxCoeff());
  for (const Maker maker : {ours, theirs}) {
    shop.write_rows("test", x, expected);
    if (scaled) shop.write("test", shop.run(maker, "svm-scale -r @range @test"));
    CHECK(distance(shop.predict(maker, "@model"), expected) <= tolerance);
  }
}

/// The rows whose vote is not tied: LIBSVM has another rule for the rest.
Eigen::MatrixXd without_ties(const Classifier<Eigen::VectorXd>& model, const Eigen::MatrixXd& x) {
  if (model.recipe().multiclass == Multiclass::OneVsAll) return x;
  const Eigen::MatrixXd g = model.decision_function(x);
  std::vector<Index> rows;
  for (Index i = 0; i < x.rows(); ++i) {
    Eigen::ArrayXi votes = Eigen::ArrayXi::Zero(std::ssize(model.classes()));
    for (Index m = 0; m < g.cols(); ++m) {
      ++votes[g(i, m) > 0 ? model.machine(m).positive : model.machine(m).negative];
    }
    if ((votes == votes.maxCoeff()).count() == 1) rows.push_back(i);
  }
  Eigen::MatrixXd kept(std::ssize(rows), x.cols());
  for (Index k = 0; k < kept.rows(); ++k) kept.row(k) = x.row(rows[k]);
  return kept;
}

TEST_CASE("Classifiers of every kind are written as c_svc") {
  const int classes = GENERATE(2, 4);
  const Options options{.multiclass = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll)};
  const Synthetic data = clouds(60, 4, classes);
  const Eigen::MatrixXd unseen = clouds(200, 4, classes, 2).x;
  for (const auto& model : {train(HardMargin{}, Rbf{.gamma = 1}, data.x, data.y, options),
                            train(SoftMargin{}, Linear{}, data.x, data.y, options),
                            train(Perceptron{.max_passes = 20}, data.x, data.y, options)}) {
    check_export(model, without_ties(model, unseen));
  }
}

TEST_CASE("A model's scaling is written as a range file") {
  const Options options{.scaling = GENERATE(Scale::Auto, Scale::Standard, Scale::Range,
                                            Scale::UnitRange, Scale::MaxAbs)};
  Synthetic data = wave(120, 5);
  data.x.col(0) = 1000 * data.x.col(0).array() + 5e4;
  data.x.col(1).head(80).setConstant(3);
  data.x.col(2) = (data.x.col(2).array() > 0).cast<double>();
  data.x.col(3).head(80).setZero();
  const Eigen::MatrixXd x = data.x.topRows(80);
  const Eigen::VectorXd y = data.y.head(80);
  const auto model = train(EpsilonSvr{}, Rbf{.gamma = 0.5}, x, y, options);
  check_export(model, data.x, 1e-3);  // svm-scale prints six digits.
  const Workshop shop;
  CHECK_THROWS_WITH(write_libsvm_model(shop / "model", to_libsvm(model)),
                    ContainsSubstring("needs a range file"));
}

TEST_CASE("A linear model of features the size of timestamps survives writing") {
  Synthetic data = clouds(60, 2);
  data.x.array() += 1.7e9;
  check_export(train(SoftMargin{.c = 100}, Linear{}, data.x, data.y), data.x);
}

TEST_CASE("SVDD is written as one_class under RBF, and refused under other kernels") {
  const Eigen::MatrixXd x = clouds(60, 3).x;
  check_export(train(Svdd{.nu = 0.2}, Rbf{.gamma = 0.1}, x), clouds(200, 3, 2, 2).x);
  const Workshop shop;
  CHECK_THROWS_WITH(write_libsvm_model(shop / "model", to_libsvm(train(Svdd{}, Linear{}, x))),
                    ContainsSubstring("only with the RBF kernel"));
  CHECK(std::filesystem::is_empty(shop.path()));
}

TEST_CASE("A calibrated model comes back from its file with the same probabilities") {
  const Synthetic data = clouds(90, 3, 3);
  const auto model =
      train_calibrated(SoftMargin{}, Rbf{.gamma = 0.5}, data.x, data.y, {.tolerance = 1e-8});
  LibsvmModel file = to_libsvm(model);
  file.order = {1, 2, 0};
  const Workshop shop;
  write_libsvm_model(shop / "model", file);
  const auto loaded = read_libsvm_model(shop / "model").calibrated_classifier();
  CHECK(distance(loaded.probabilities(data.x), model.probabilities(data.x)) < 1e-6);
}

}  // namespace
}  // namespace hinge::test
