#include <algorithm>
#include <array>
#include <memory>
#include <sstream>
#include <thread>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/plain_kernel.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

const std::array<BuiltinKernel, 4> kernels{Linear{}, Polynomial{2, 0.1, 1}, Rbf{.gamma = 0.05},
                                           Sigmoid{0.01}};

/// Machine m's values at new rows, from the model's accessors.
Eigen::VectorXd by_hand(const Model<>& model, const FeatureMatrix auto& x, Index m = 0) {
  const PlainRows support = plain_rows(model.sparse_support_vectors());
  const Eigen::VectorXd coefficients = model.coefficients(m);
  Eigen::VectorXd values(x.rows());
  for (Index i = 0; const PlainRow& row : plain_rows(x)) {
    Exact sum = model.bias(m);
    for (Index j = 0; j < coefficients.size(); ++j) {
      sum += coefficients[j] * plain_kernel(model.kernel(), support[j], row);
    }
    values[i++] = static_cast<double>(sum);
  }
  return values;
}

TEST_CASE("New rows, near or far, get the values that the accessors give", "[isa]") {
  const BuiltinKernel kernel = GENERATE(from_range(kernels));
  const auto [x, y] = clouds(200, GENERATE(3, 40, 120), GENERATE(2, 4));
  const auto model = train(SoftMargin{}, kernel, x, y);
  Eigen::MatrixXd fresh = Dice(5).matrix(100, x.cols(), 0.7);
  fresh.topRows(3) *= 1e4;
  const SparseRowMatrix sparse = fresh.sparseView();
  const Eigen::MatrixXd values = model.decision_function(fresh);

  CHECK(model.support_vectors() == x(model.support_rows(), Eigen::seqN(0, x.cols())));
  CHECK(distance(model.decision_function(sparse), values) < 1e-3);
  for (Index m = 0; m < values.cols(); ++m) {
    CHECK(distance(values.col(m), by_hand(model, fresh, m)) < 1e-3);
  }
  for (Index i = 0; i < 100; i += 9) {
    CHECK(distance(model.decision_values(fresh.row(i)).transpose(), values.row(i)) < 1e-3);
    CHECK(model.predict(sparse.row(i)) == model.predict(sparse)[i]);
  }
  CHECK(model.predict(Eigen::MatrixXd(0, x.cols())).size() == 0);
}

TEST_CASE("Accessors refuse what a model does not have") {
  const auto [x, y] = clouds(30, 2, 3);
  const auto model = train(SoftMargin{}, kernels[2], x, y);
  CHECK_THROWS_WITH(model.weights(), ContainsSubstring("only a linear model"));
  CHECK_THROWS_WITH(model.bias(3), ContainsSubstring("no machine 3"));
  CHECK_THROWS_WITH(model.decision_function(x.row(0)), ContainsSubstring("decision_values"));
}

TEST_CASE("Fault: tied votes go to the first class") {
  // The machines are 1 against 0, 2 against 0 and 2 against 1; each class wins once.
  const auto winner = [](std::array<double, 3> biases) {
    std::vector<Machine> machines(3);
    for (int m = 0; m < 3; ++m) machines[m].bias = biases.at(m);
    const auto expansion = std::make_shared<const detail::VectorExpansion>(
        machines, Linear{}, detail::Samples(), Layout{2}, Scaling());
    return Classifier<Eigen::VectorXd>(expansion, {}, {0, 1, 2}).predict(Eigen::Vector2d(0, 0));
  };
  CHECK(winner({0.1, -5, 0.1}) == 0);
  CHECK(winner({5, -0.1, 0.1}) == 1);
  CHECK(winner({0.1, -0.1, 5}) == 2);
}

TEST_CASE("Fault: the test data have features that training never saw") {
  const double density = GENERATE(1.0, 0.1);
  Eigen::MatrixXd wide = Dice(1).matrix(100, 70, density);
  const SparseRowMatrix fresh = wide.sparseView();
  wide.col(5).setZero();
  const SparseRowMatrix x = wide.leftCols(60).sparseView();
  const Eigen::VectorXd y = clouds(100, 1).y;
  for (const BuiltinKernel& kernel : kernels) {
    const auto model = train(SoftMargin{}, kernel, x, y);
    CHECK(distance(model.decision_function(fresh), by_hand(model, fresh)) < 1e-3);
    CHECK_THROWS_WITH(model.predict(wide), ContainsSubstring("x has 70 columns"));
  }
}

TEST_CASE("Fault: zero-based and one-based data shift against each other") {
  const auto [x, y] = clouds(60, 3);
  Eigen::MatrixXd padded(60, 4);
  padded << Eigen::VectorXd::Zero(60), x;
  const SparseRowMatrix one_based = padded.sparseView();
  const auto from_dense = train(SoftMargin{}, kernels[2], x, y);
  const auto from_file = train(SoftMargin{}, kernels[2], one_based, y);
  const Eigen::MatrixXd expected = from_dense.decision_function(x);

  CHECK(distance(from_file.decision_function(one_based), expected) < 1e-2);
  CHECK(distance(from_file.decision_function(x), expected) < 1e-2);
  CHECK(distance(from_file.decision_function(padded), expected) < 1e-2);
  CHECK_THROWS_WITH(from_dense.predict(one_based), ContainsSubstring("one-based"));

  Eigen::MatrixXd without_first = x;
  without_first.col(0).setZero();
  const auto zero_based = train(SoftMargin{}, kernels[2], SparseRowMatrix(x.sparseView()), y);
  CHECK(distance(zero_based.decision_function(SparseRowMatrix(without_first.sparseView())),
                 from_dense.decision_function(without_first)) < 1e-2);
}

TEST_CASE("A one-based file that lacks the last features is not shifted against a dense model") {
  const auto [x, y] = clouds(40, 4);
  const auto model = train(SoftMargin{}, kernels[2], x, y);
  std::istringstream file("1 1:0.5 2:-1\n");
  const Dataset data = read_libsvm(file);
  CHECK_THROWS_WITH(model.predict(data.x), ContainsSubstring("x.rightCols(2)"));
  CHECK_THROWS_WITH(model.predict(SparseRowMatrix(data.x)), ContainsSubstring("give x as many"));
  CHECK(model.decision_function(data.x.rightCols(2))(0) ==
        model.decision_function(Eigen::Vector4d(0.5, -1, 0, 0)));
}

TEST_CASE("Rows of a file are numbered as the whole file is") {
  const auto [x, y] = clouds(40, 3);
  const auto model = train(SoftMargin{}, kernels[2], x, y);
  const auto read = [](const char* text) {
    std::istringstream file(text);
    return read_libsvm(file);
  };
  const auto refused = ContainsSubstring("one-based");
  const auto check_refused = [&](auto& file) {
    CHECK_THROWS_WITH(model.predict(file.row(0)), refused);
    CHECK_THROWS_WITH(model.predict(file.topRows(1)), refused);
    CHECK_THROWS_WITH(model.predict(file.middleRows(1, 1)), refused);
    CHECK_THROWS_WITH(model.predict(file.bottomRows(1)), refused);
  };
  Dataset one_based = read("1 1:0.5 2:-1\n1 1:2\n");  // as wide as the model
  check_refused(one_based.x);
  check_refused(std::as_const(one_based.x));

  Dataset zero_based = read("1 1:0.25\n1 0:2\n");
  zero_based.x.row(0) *= 2;
  const double expected = model.decision_function(Eigen::Vector3d(0, 0.5, 0));
  CHECK(model.decision_function(zero_based.x.row(0)) == expected);
  CHECK(model.decision_function(zero_based.x.topRows(1))(0) == expected);
  CHECK(Eigen::MatrixXd(zero_based.x.topRows<2>())(0, 1) == 0.5);
}

TEST_CASE("Fault: a model points into freed training data") {
  const BuiltinKernel kernel = GENERATE(from_range(kernels));
  const auto [x, y] = clouds(60, 3);
  const auto outlives = [&kernel, &x = x, &y = y](auto data) {
    const auto kept = data;
    const auto model = train(SoftMargin{}, kernel, data, y);
    data *= 0;
    return model.decision_function(x) == train(SoftMargin{}, kernel, kept, y).decision_function(x);
  };
  CHECK(outlives(x));
  CHECK(outlives(SparseRowMatrix(x.sparseView())));
}

TEST_CASE("Threads may train at once, and predict from one model at once") {
  const Synthetic data = clouds(700, 40, 3);
  const auto fit = [&] { return train(SoftMargin{}, kernels[2], data.x, data.y); };
  const auto shared = fit();
  std::array<Eigen::MatrixXd, 4> values;
  std::vector<std::thread> threads;
  for (std::size_t k = 0; k < values.size(); ++k) {
    threads.emplace_back([&, k] {
      values[k] = k % 2 == 0 ? fit().decision_function(data.x) : shared.decision_function(data.x);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Eigen::MatrixXd& each : values) CHECK(each == shared.decision_function(data.x));
}

}  // namespace
}  // namespace hinge::test
