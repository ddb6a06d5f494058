#include <cmath>
#include <vector>

#include "hinge/detail/compute/formula.hpp"
#include "hinge/kernels/rbf.hpp"
#include "support/catch.hpp"

namespace hinge::test {
namespace {

template <std::copy_constructible Function>
struct WithProfile {
  using Sum = DotProduct;
  Function function;

  auto profile(Numbers auto sum) const { return function(sum); }
};

/// The vector code's values, in precision T.
template <Real T = double>
std::vector<double> in_vector_code(const auto& function, std::vector<double> values) {
  using Kernel = WithProfile<std::remove_cvref_t<decltype(function)>>;
  detail::Formula(Kernel{function}).profile<T>(values);
  return values;
}

/// The largest error against the C library in long double, relative to the larger of the value and
/// `floor`, in units of T's epsilon. The arguments run from `first` to `last` by equal ratios.
template <Real T>
double error_in_ulps(const auto& function, double first, double last, double floor) {
  using std::abs;
  std::vector<double> arguments;
  for (int k = 0; k <= 1000; ++k)
    arguments.push_back(static_cast<T>(first * std::pow(last / first, k / 1000.0)));
  const std::vector<double> values = in_vector_code<T>(function, arguments);
  double worst = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const long double exact = function(static_cast<long double>(arguments[k]));
    const auto error =
        static_cast<double>(abs(values[k] - exact) / std::max<long double>(abs(exact), floor));
    if (!(error <= worst)) worst = error;
  }
  return worst / std::numeric_limits<T>::epsilon();
}

void check_accuracy(const auto& function, double first, double last, double ulps,
                    double floor = 0) {
  CAPTURE(first, last);
  CHECK(error_in_ulps<float>(function, first, last, floor) < ulps);
  CHECK(error_in_ulps<double>(function, first, last, floor) < ulps);
}

TEST_CASE("The functions that a profile may call agree with the C library", "[isa]") {
  using std::abs, std::exp, std::log, std::pow, std::sqrt, std::tanh;
  // An exponent of size n magnifies its own rounding n times.
  check_accuracy([](auto x) { return exp(x); }, 1e-9, 4, 5);
  check_accuracy([](auto x) { return exp(x); }, -1e-9, -60, 60);
  check_accuracy([](auto x) { return log(x); }, 1e-30, 1e30, 3);
  check_accuracy([](auto x) { return log(x); }, 0.5, 2, 3, 1e-30);
  check_accuracy([](auto x) { return sqrt(x); }, 1e-30, 1e30, 2);
  check_accuracy([](auto x) { return tanh(x); }, -1e-9, -1e3, 5);
  check_accuracy([](auto x) { return pow(x, -1.5); }, 1e-3, 1e3, 16);
  check_accuracy([](auto x) { return pow(x, 5.0) + pow(x, -2) + pow(x, 0); }, -2, -1e3, 5);
  check_accuracy([](auto x) { return -abs(x) / 2; }, -1e-3, -1e3, 1);
}

TEST_CASE("Outside its domain a function gives NaN, which the others pass on", "[isa]") {
  const std::vector<double> at{-1, 0};
  const auto root = in_vector_code([](auto x) { return exp(-sqrt(x)); }, at);
  const auto power = in_vector_code([](auto x) { return tanh(pow(x, 0.1)); }, at);
  const auto logarithm = in_vector_code([](auto x) { return log(log(x) + 2); }, at);
  CHECK((std::isnan(root[0]) && std::isnan(power[0]) && std::isnan(logarithm[0])));
  CHECK(root[1] == 1);
  CHECK(std::abs(power[1]) < 1e-100);
}

TEST_CASE("A profile is one formula for vector code and for a double") {
  CHECK(Rbf{.gamma = 2}.profile(1.5) == std::exp(-3));
}

}  // namespace
}  // namespace hinge::test
