// Measures how long calls on a million rows go on after their time limit. It fails if any takes
// more than the quarter of a second that the manual promises. An argument sets the features.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>

#include "hinge/hinge.hpp"

namespace {

using namespace hinge;

constexpr Index rows = 1'000'000;
constexpr double promised = 0.25;

/// Prints the longest overrun among limits that fall in different phases of the call.
bool stops_in_time(const char* name, Options options,
                   const std::function<void(const Options&)>& call) {
  double worst = 0;
  double worst_limit = 0;
  for (const double limit : {0.0, 0.05, 0.1, 0.2, 0.35, 0.6, 1.0, 2.0}) {
    options.max_seconds = limit;
    const auto start = std::chrono::steady_clock::now();
    call(options);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (spent.count() - limit > worst) worst = spent.count() - limit, worst_limit = limit;
  }
  std::printf("%-28s %.3f s over a limit of %.2f s\n", name, worst, worst_limit);
  std::fflush(stdout);
  return worst <= promised;
}

}  // namespace

int main(int count, char** arguments) {
  const Index features = count > 1 ? std::stol(arguments[1]) : 18;
  std::mt19937_64 bits(1);
  std::normal_distribution<double> normal;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> x(rows, features);
  for (double& value : x.reshaped<Eigen::RowMajor>()) value = normal(bits);
  Eigen::VectorXd quantity(rows);
  Eigen::VectorXi two(rows);
  Eigen::VectorXi many(rows);
  for (Index i = 0; i < rows; ++i) {
    quantity[i] = x(i, 0) + std::sin(2 * x(i, 1)) + 0.7 * normal(bits);
    two[i] = quantity[i] > 0 ? 1 : 0;
    many[i] = static_cast<int>(50 + 50 * std::tanh(quantity[i] / 2));
  }
  const BuiltinKernel rbf = Rbf{};
  const BuiltinKernel linear = Linear{};
  const auto own = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
    return std::exp(-(a - b).lpNorm<1>());
  };
  // Half of the rows are its support vectors, so the first gradient from it takes minutes.
  const Options warm{.warm_start = train(SoftMargin{1e-3}, linear, x, two)};
  const Options scaled{.scaling = Scale::Standard};

  bool ok = true;
  const auto measure = [&](const char* name, const Options& options, const auto& call) {
    ok = stops_in_time(name, options, call) && ok;
  };
  using O = const Options&;
  measure("one-class", {}, [&](O o) { train(OneClass{0.5}, rbf, x, o); });
  measure("SVDD, scaled", scaled, [&](O o) { train(Svdd{0.5}, rbf, x, o); });
  measure("nu-SVM", {}, [&](O o) { train(NuSvm{0.5}, rbf, x, two, o); });
  measure("warm start", warm, [&](O o) { train(SoftMargin{}, rbf, x, two, o); });
  measure("soft margin", {}, [&](O o) { train(SoftMargin{}, rbf, x, two, o); });
  measure("hard margin", {}, [&](O o) { train(HardMargin{}, rbf, x, two, o); });
  measure("epsilon-SVR", {}, [&](O o) { train(EpsilonSvr{}, rbf, x, quantity, o); });
  measure("nu-SVR", {}, [&](O o) { train(NuSvr{}, rbf, x, quantity, o); });
  measure("linear", {}, [&](O o) { train(SoftMargin{10}, linear, x, two, o); });
  measure("linear SVR", {}, [&](O o) { train(EpsilonSvr{}, linear, x, quantity, o); });
  measure("a user's kernel, one-class", {}, [&](O o) { train(OneClass{0.5}, own, x, o); });
  measure("100 classes", {}, [&](O o) { train(SoftMargin{}, rbf, x, many, o); });
  measure("perceptron", scaled, [&](O o) { train(Perceptron{}, x, many, o); });
  measure("calibration, linear", {},
          [&](O o) { train_calibrated(SoftMargin{0.01}, linear, x, two, o); });
  measure("cross-validation", scaled, [&](O o) { cross_validate(NuSvm{0.5}, rbf, x, two, {}, o); });
  measure("tuning", {}, [&](O o) { tune(SoftMargin{}, rbf, x, two, {}, o); });
  return ok ? 0 : 1;
}
