#include <sstream>
#include <string>
#include <vector>

#include "io/sample_models.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"
#include "support/user_kernels.hpp"

namespace hinge::test {
namespace {

template <SavableModel M = AnyModel>
auto reloaded(const AnyModel& model, const auto& kernel) {
  std::istringstream file(saved_bytes(model));
  return load_model<M>(file, kernel);
}

TEST_CASE("Every built-in kernel and combination reloads to the bit, with its scaling") {
  const auto [signed_x, y] = clouds(150, 4, 3);
  const Eigen::MatrixXd x = signed_x.cwiseAbs();
  std::vector<BuiltinKernel> kernels{Rbf{} + 0.5 * Linear{}, ChiSquared{} * Polynomial{2}};
  for (int code = 0; code < std::ssize(kernel_names); ++code) kernels.push_back({KernelType(code)});
  const Scale scaling = GENERATE(Scale::Auto, Scale::UnitRange);
  for (const BuiltinKernel& kernel : kernels) {
    if (kernel.type == KernelType::Precomputed) continue;
    CAPTURE(to_string(kernel.type), scaling);
    const auto model = train(SoftMargin{}, kernel, x, y, {.scaling = scaling});
    const AnyModel loaded = from_bytes(saved_bytes(model));
    CHECK(loaded.kernel() == model.kernel());
    // Some of these lie below the training range.
    const Eigen::MatrixXd queries = 0.01 * x;
    CHECK(loaded.decision_function(queries) == model.decision_function(queries));
  }
}

TEST_CASE("A typed combination reloads as its own type, and as no other") {
  const auto [x, y] = clouds(100, 3);
  const auto model = train(SoftMargin{}, Rbf{} + 2 * Linear{}, x, y);
  const auto loaded = from_bytes<decltype(model)>(saved_bytes(model));
  CHECK(loaded.kernel().left.gamma == model.kernel().left.gamma);
  CHECK(loaded.support_vectors() == model.support_vectors());
  CHECK(loaded.decision_function(x) == model.decision_function(x));

  using Other = decltype(train(SoftMargin{}, Rbf{} * Linear{}, x, y));
  CHECK_THROWS_WITH(from_bytes<Other>(saved_bytes(model)),
                    ContainsSubstring("not the combination"));
  CHECK(reloaded(model, Rbf{} + 2 * Linear{}).kernel() == AnyModel(model).kernel());
  CHECK_THROWS_WITH(reloaded(model, Rbf{} + 3 * Linear{}), ContainsSubstring("another kernel"));
}

TEST_CASE("A model of a user's kernel loads with that kernel, and with no other") {
  const auto [x, y] = clouds(300, 3);
  const auto model = train(SoftMargin{}, RationalQuadratic{}, x, y, {.scaling = Scale::Standard});
  const auto loaded = reloaded<decltype(model)>(model, RationalQuadratic{});
  CHECK(loaded.kernel().gamma == model.kernel().gamma);
  CHECK(loaded.decision_function(x) == model.decision_function(x));

  const auto another = ContainsSubstring("another kernel");
  CHECK_THROWS_WITH(from_bytes(saved_bytes(model)), ContainsSubstring("pass that kernel"));
  CHECK_THROWS_WITH(reloaded(model, RationalQuadratic{.alpha = 1.501}), another);
  CHECK_THROWS_WITH(reloaded(model, RationalQuadratic{.gamma = 5}), another);
  CHECK_THROWS_WITH(reloaded(model, Exponential{}), another);
  CHECK_THROWS_WITH(reloaded(model, Rbf{}), another);
  CHECK_THROWS_WITH(reloaded(train(SoftMargin{}, Rbf{}, x, y), RationalQuadratic{}), another);
}

struct Gaussian {
  using Sum = SquaredDistance;
  double width = 1;
  auto profile(Numbers auto sum) const { return exp(-sum / width); }
};

TEST_CASE("Neither a larger part nor the diagonal hides that a kernel has changed") {
  const auto another = ContainsSubstring("another kernel");
  const auto [x, y] = clouds(200, 50);
  const Eigen::MatrixXd far = x.leftCols(3).array() + 1000;
  const auto sum = train(SoftMargin{}, Gaussian{} + Linear{}, far, y);
  CHECK(reloaded(sum, Gaussian{} + Linear{}).machines() == sum.machines());
  CHECK_THROWS_WITH(reloaded(sum, Gaussian{2} + Linear{}), another);
  CHECK_THROWS_WITH(reloaded(sum, Gaussian{} + 2 * Linear{}), another);

  const double width = (x.row(0) - x.row(1)).squaredNorm() / 100;
  CHECK_THROWS_WITH(reloaded(train(SoftMargin{}, Gaussian{width}, x, y), Gaussian{width / 2}),
                    another);
}

TEST_CASE("A lambda's model loads from a dense or a sparse file, alone or in a sum") {
  const auto [x, y] = clouds(120, 3);
  const auto with_width = [](double width) {
    return
        [width](const auto& a, const auto& b) { return std::exp(-(a - b).squaredNorm() / width); };
  };
  const auto model = train(SoftMargin{}, with_width(2), x, y);
  CHECK(reloaded(model, with_width(2)).decision_function(x) == model.decision_function(x));
  CHECK_THROWS_WITH(reloaded(model, with_width(2.01)), ContainsSubstring("another kernel"));

  using Sparse = Eigen::SparseVector<double>;
  const auto product = [](const Sparse& a, const Sparse& b) { return a.dot(b); };
  const SparseRowMatrix rows = x.sparseView();
  const auto sum = train(SoftMargin{}, Rbf{} + product, rows, y);
  CHECK(reloaded<decltype(sum)>(sum, Rbf{} + product).decision_function(rows) ==
        sum.decision_function(rows));
  const auto alone = train(SoftMargin{}, product, rows, y);
  CHECK(reloaded(alone, product).decision_function(rows) == alone.decision_function(rows));
}

TEST_CASE("Kernels may nest to the limit, in a file too, and no deeper") {
  const auto [x, y] = clouds(20, 2);
  BuiltinKernel kernel = Linear{};
  for (int depth = 0; depth < max_kernel_depth; ++depth)
    kernel = {.type = KernelType::Sum, .parts = {kernel, Linear{}}};
  const auto model = train(SoftMargin{}, kernel, x, y);
  CHECK(from_bytes(saved_bytes(model)).kernel() == kernel);
  CHECK_THROWS_WITH(kernel + Linear{}, ContainsSubstring("nest deeper than the limit of 256"));
}

}  // namespace
}  // namespace hinge::test
