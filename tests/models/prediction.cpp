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
    const auto expansion = std::make_shared<const detail::Expansion>(
        machines, detail::erase_builtin(Linear{}), detail::Samples(), Layout{2}, Scaling());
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

Dataset read(const std::string& text, FirstIndex first = FirstIndex::One) {
  std::istringstream file(text);
  return read_libsvm(file, "text", first);
}

TEST_CASE("Fault: zero-based and one-based data shift against each other") {
  // The widest band between (1, 0) and (0, 1) has g(x) = x0 - x1.
  const Dataset file = GENERATE(read("1 1:1\n-1 2:1\n"), read("1 0:1\n-1 1:1\n", FirstIndex::Zero));
  const Eigen::MatrixXd dense = file.x;
  const Eigen::RowVector2d row(3, 1);
  for (const auto& model : {train(HardMargin{}, kernels[0], file.x, file.y),
                            train(HardMargin{}, kernels[0], dense, file.y)}) {
    CHECK(distance(model.weights(), Eigen::Vector2d(1, -1)) < 1e-9);
    CHECK_THAT(model.decision_function(row), WithinAbs(2, 1e-9));
    CHECK_THAT(model.decision_function(row.sparseView()), WithinAbs(2, 1e-9));
    CHECK_THAT(model.decision_function(read("0 1:3 2:1").x)(0), WithinAbs(2, 1e-9));
    CHECK_THAT(model.decision_function(read("0 1:1", FirstIndex::Zero).x)(0), WithinAbs(-1, 1e-9));
  }
}

TEST_CASE("A first column of zeros is a feature like any other") {
  const Eigen::MatrixXd x{{0, 1, 0}, {0, 0, 1}};
  const Eigen::VectorXd y{{1, -1}};
  for (const auto& model : {train(HardMargin{}, kernels[0], x, y),
                            train(HardMargin{}, kernels[0], SparseRowMatrix(x.sparseView()), y)}) {
    CHECK(model.layout().features() == 3);
    CHECK_THAT(model.decision_function(read("0 2:3 3:1").x)(0), WithinAbs(2, 1e-9));
    CHECK_THAT(model.decision_function(Eigen::Vector3d(0, 3, 1)), WithinAbs(2, 1e-9));
    CHECK_THROWS_WITH(model.predict(Eigen::Vector2d(3, 1)), ContainsSubstring("has 3 features"));
  }
}

TEST_CASE("A model of dense rows takes exactly its width") {
  const auto [x, y] = clouds(40, 4);
  const auto model = train(SoftMargin{}, kernels[2], x, y);
  Dataset data = read("1 1:0.5 2:-1\n");
  CHECK_THROWS_WITH(model.predict(data.x), ContainsSubstring("conservativeResize"));
  CHECK_THROWS_WITH(model.predict(data.x.row(0)), ContainsSubstring("x has 2 columns"));
  CHECK_THROWS_WITH(model.predict(read("1 5:1").x), ContainsSubstring("x has 5 columns"));
  data.x.conservativeResize(1, 4);
  CHECK(model.decision_function(data.x)(0) ==
        model.decision_function(Eigen::Vector4d(0.5, -1, 0, 0)));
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
  threads.reserve(values.size());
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
