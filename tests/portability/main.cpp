// The whole library in one unit that needs no test framework, for builds that are cross-compiled or
// have unusual flags. `./run matrix` builds it.

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "hinge/hinge.hpp"
#include "optimality/by_recipe.hpp"
#include "support/kkt.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

int failures = 0;

void check(bool holds, MessageParts what) {
  if (holds) return;
  std::cerr << "FAILED: " << join(what) << '\n';
  ++failures;
}

/// What the call returns, or else the error that it throws.
std::string message_of(const std::function<std::string()>& call) try {
  return call();
} catch (const Error& error) {
  return error.what();
}

void check_refusal(const std::string& cause, const std::function<void()>& call) {
  const std::string message = message_of([&] {
    call();
    return "no error";
  });
  check(message.contains(cause), {"expected '", cause, "', but got: ", message});
}

const BuiltinKernel rbf = Rbf{.gamma = 1.5};
const std::array<BuiltinKernel, 4> kernels{Linear{}, Polynomial{3, 0.8, 1}, rbf,
                                           Sigmoid{0.3, -0.2}};

template <FeatureMatrix X>
void are_optimal(const X& x, const Eigen::MatrixXd& dense, std::initializer_list<int> methods,
                 std::span<const BuiltinKernel> chosen = kernels) {
  const Eigen::VectorXd plane = dense * Dice(2).matrix(x.cols(), 1);
  const Eigen::VectorXd noisy = plane + 0.3 * Dice(3).matrix(x.rows(), 1);
  for (const BuiltinKernel& kernel : chosen) {
    PlainGram gram(kernel, dense);
    for (const int m : methods) {
      const auto method = static_cast<Method>(m);
      if (kernel.type == KernelType::Sigmoid && method == Method::HardMargin) continue;
      Eigen::VectorXd y = method == Method::HardMargin ? plane : noisy;
      if (!is_regression(method)) y = y.cwiseSign();
      // The two tolerances take single and double precision.
      for (const double tolerance : {1e-3, 1e-8}) {
        const std::string flaw = message_of([&] {
          return train_by_recipe(
              recipe_for(method, 2, 0.6, 0.1), kernel, x, y, {.tolerance = tolerance},
              [&](const auto& model) { return broken_promise(model, x, gram, y); });
        });
        check(flaw == flawless, {method_names.at(m), ", ", to_string(kernel.type), ", ", x.cols(),
                                 " columns, tolerance ", tolerance, ": ", flaw});
      }
    }
  }
}

/// The one-class SVM needs the data to one side of the origin, as do the kernels for histograms.
template <FeatureMatrix X>
void every_formulation_is_optimal(const X& x, const Eigen::MatrixXd& dense) {
  are_optimal(x, dense, {0, 1, 2, 3, 4, 6});
  are_optimal(X(x.cwiseAbs()), dense.cwiseAbs(), {5});
  const std::array<BuiltinKernel, 4> others{Laplacian{0.3}, ChiSquared{0.4}, Intersection{},
                                            rbf + 0.5 * Linear{}};
  are_optimal(X(x.cwiseAbs()), dense.cwiseAbs(), {1, 3}, others);
}

void the_exponential_is_accurate() {
  const Eigen::MatrixXd origin = Eigen::MatrixXd::Zero(1, 1);
  const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(200, 0, 6);
  const auto model = train(OneClass{1}, rbf, origin, {.tolerance = 1e-12});
  const Eigen::ArrayXd values = model.decision_function(x).array() - model.machine(0).bias;
  for (Index i = 0; i < x.rows(); ++i) {
    check(std::abs(values[i] - std::exp(-1.5 * x(i) * x(i))) < 1e-14, {"RBF at ", x(i)});
  }
}

void bad_numbers_are_refused() {
  const Synthetic data = clouds(10, 3);
  const auto model = train(SoftMargin{}, rbf, data.x, data.y);
  // NaN and the infinities, hidden from the compiler as they are in real data.
  static const std::array<volatile std::uint64_t, 3> tops{0x7ff8, 0x7ff0, 0xfff0};
  for (const volatile std::uint64_t& top : tops) {
    const auto bad = std::bit_cast<double>(top << 48U);
    Eigen::MatrixXd x = data.x;
    SparseRowMatrix sparse = x.sparseView();
    Eigen::VectorXd y = data.y;
    x(7, 2) = sparse.coeffRef(7, 2) = y[7] = bad;
    const auto fit = [&](double c, const BuiltinKernel& kernel, const Options& options = {}) {
      train(SoftMargin{c}, kernel, data.x, data.y, options);
    };
    check_refusal("x(7, 2) is", [&] { train(SoftMargin{}, rbf, x, data.y); });
    check_refusal("x(7, 2) is", [&] { train(SoftMargin{}, rbf, sparse, data.y); });
    check_refusal("x(7, 2) is", [&] { model.predict(x); });
    check_refusal("finite", [&] { model.predict(x.row(7)); });
    check_refusal("y[7] is", [&] { train(SoftMargin{}, rbf, data.x, y); });
    check_refusal("y[7] is", [&] { train(EpsilonSvr{}, rbf, data.x, y); });
    check_refusal("nu must", [&] { train(NuSvm{bad}, rbf, data.x, data.y); });
    check_refusal("C must", [&] { fit(bad, rbf); });
    check_refusal("gamma must", [&] { fit(1, Rbf{bad}); });
    check_refusal("tolerance must", [&] { fit(1, rbf, {.tolerance = bad}); });
    check_refusal("[7]", [&] { fit(1, rbf, {.sample_weights = y}); });
  }
  for (const std::string value : {"nan", "inf", "1e999"}) {
    std::istringstream text("1 1:2\n-1 1:" + value + "\n");
    check_refusal("line 2", [&] { read_libsvm(text, "text"); });
  }
}

void a_model_reloads() {
  std::istringstream text("1 1:1 2:1\n1 1:1 2:-1\n-1 1:-1 2:1\n-1 1:-1 2:-1\n");
  const Dataset data = read_libsvm(text, "square");
  const auto model = train(SoftMargin{.c = 10}, rbf, data.x, data.y);
  std::stringstream file;
  save_model(file, model);
  check(model.predict(data.x) == data.y, {"the square's labels"});
  check(load_model(file).decision_function(data.x) == model.decision_function(data.x),
        {"a reloaded model's decision values"});
}

void threads_train_and_predict_at_once() {
  const Synthetic data = clouds(300, 120, 3);
  const auto fit = [&] { return train(SoftMargin{}, BuiltinKernel(Rbf{}), data.x, data.y); };
  const auto shared = fit();
  std::array<Eigen::MatrixXd, 6> values;
  std::vector<std::thread> threads;
  threads.reserve(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    threads.emplace_back([&, k] {
      values[k] = k % 2 == 0 ? fit().decision_function(data.x) : shared.decision_function(data.x);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Eigen::MatrixXd& each : values) {
    check(each == shared.decision_function(data.x), {"a thread's decision values"});
  }
}

int check_all() {
  const Eigen::MatrixXd narrow = Dice(1).matrix(120, 6) / 2.5;
  const Eigen::MatrixXd wide = Dice(1).matrix(70, 130) / 11;
  const Eigen::MatrixXd sparse = Dice(1).matrix(70, 200, 0.08) / 4;
  every_formulation_is_optimal(narrow, narrow);
  every_formulation_is_optimal(wide, wide);
  every_formulation_is_optimal(SparseRowMatrix(sparse.sparseView()), sparse);
  the_exponential_is_accurate();
  bad_numbers_are_refused();
  a_model_reloads();
  threads_train_and_predict_at_once();
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace hinge::test

int main() { return hinge::test::check_all(); }
