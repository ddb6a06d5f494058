#include <array>
#include <string>

#include "optimality/by_recipe.hpp"
#include "support/catch.hpp"
#include "support/kkt.hpp"
#include "support/synthetic.hpp"
#include "support/user_kernels.hpp"

namespace hinge::test {
namespace {

/// Each shape takes another path through the block engine.
enum class Shape { Narrow, Wide, Sparse, Text };

/// Rows of about unit length.
Eigen::MatrixXd features(Shape shape, Index rows) {
  Dice dice(7);
  if (shape == Shape::Narrow) return dice.matrix(rows, 6) / 2.5;
  if (shape == Shape::Wide) return dice.matrix(rows, 130) / 11;
  if (shape == Shape::Sparse) return dice.matrix(rows, 90, 0.15).cwiseSign().cwiseAbs() / 4;
  Eigen::MatrixXd counts = Eigen::MatrixXd::Zero(rows, 3000);
  for (auto row : counts.rowwise()) {
    for (int word = 0; word < 50; ++word) row[Index(dice.log_between(1, 3000))] += 1;
  }
  return counts.rowwise().normalized();
}

/// A noisy plane, or a clean one for a hard margin.
Eigen::VectorXd targets(Method method, const Eigen::MatrixXd& x) {
  Dice dice(8);
  Eigen::VectorXd y = x * dice.matrix(x.cols(), 1);
  y.array() -= y.mean();
  if (method != Method::HardMargin) y += 0.3 * dice.matrix(x.rows(), 1);
  return is_regression(method) ? y : Eigen::VectorXd(y.cwiseSign());
}

Recipe usual_recipe(int method) { return recipe_for(static_cast<Method>(method), 2, 0.6, 0.1); }

/// A one-class SVM with a kernel of products has a solution only if the data lie to one side of the
/// origin.
Eigen::MatrixXd features(Shape shape, Index rows, bool one_class) {
  return one_class ? features(shape, rows).cwiseAbs() : features(shape, rows);
}

/// The one-class SVM, or all the other formulations.
std::vector<int> methods(bool one_class) {
  return one_class ? std::vector{5} : std::vector{0, 1, 2, 3, 4, 6};
}

template <class K, class X>
std::string flaw(const Recipe& recipe, const K& kernel, const X& x, const Eigen::VectorXd& y,
                 PlainGram& gram, const Options& options = {}) {
  const std::vector<double>& given = options.sample_weights.values;
  const Eigen::VectorXd weights = Eigen::VectorXd::Map(given.data(), std::ssize(given));
  return train_by_recipe(recipe, kernel, x, y, options, [&](const auto& model) {
    return broken_promise(model, x, gram, y, weights);
  });
}

const std::array<BuiltinKernel, 4> kernels{Linear{}, Polynomial{3, 0.8, 1}, Rbf{.gamma = 1.5},
                                           Sigmoid{0.3, -0.2}};

TEST_CASE("Every formulation is optimal with every built-in kernel", "[isa]") {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Wide, Shape::Sparse, Shape::Text);
  const BuiltinKernel kernel = GENERATE(from_range(kernels));
  const bool one_class = GENERATE(false, true);
  const Eigen::MatrixXd x = features(shape, 700, one_class);
  const SparseRowMatrix sparse = x.sparseView();
  PlainGram gram(kernel, x);
  for (const int method : methods(one_class)) {
    const Recipe recipe = usual_recipe(method);
    // Under an indefinite kernel, a hard margin need not exist.
    if (kernel.type == KernelType::Sigmoid && recipe.method == Method::HardMargin) continue;
    CAPTURE(shape, kernel_names.at(int(kernel.type)), method_names.at(method));
    const Eigen::VectorXd y = targets(recipe.method, x);
    CHECK((shape < Shape::Sparse ? flaw(recipe, kernel, x, y, gram)
                                 : flaw(recipe, kernel, sparse, y, gram)) == flawless);
  }
}

TEST_CASE("Every formulation is optimal where rows repeat, with other labels and weights too") {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Wide, Shape::Sparse);
  const Eigen::MatrixXd distinct = features(shape, 650);
  Dice dice(9);
  Eigen::MatrixXd x(1500, distinct.cols());
  for (auto row : x.rowwise()) row = distinct.row(Index(dice.log_between(1, 650)));
  const SparseRowMatrix sparse = x.sparseView();
  std::vector<double> weights(x.rows());
  for (double& weight : weights) weight = dice.one_of({0.0, 0.1, 1.0, 1.0, 3.0});
  const Rbf kernel{1.5};
  PlainGram gram(kernel, x);
  for (int method = 0; method < 7; ++method) {
    CAPTURE(shape, method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    const Eigen::VectorXd y = targets(recipe.method, x);
    Options options;
    if (recipe.method != Method::HardMargin) options.sample_weights = weights;
    CHECK((shape < Shape::Sparse ? flaw(recipe, kernel, x, y, gram, options)
                                 : flaw(recipe, kernel, sparse, y, gram, options)) == flawless);
  }
}

TEST_CASE("A time limit that is not reached leaves every formulation optimal") {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Wide);
  const Eigen::MatrixXd x = features(shape, 2300);
  const Rbf kernel{1.5};
  PlainGram gram(kernel, x);
  for (int method = 0; method < 7; ++method) {
    CAPTURE(shape, method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    CHECK(flaw(recipe, kernel, x, targets(recipe.method, x), gram, {.max_seconds = 1e6}) ==
          flawless);
  }
}

/// Checks each formulation on non-negative rows of each shape. `plain` is the same kernel.
void check_on_histograms(const auto& kernel, const BuiltinKernel& plain) {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Wide, Shape::Sparse, Shape::Text);
  const Eigen::MatrixXd x = features(shape, 560).cwiseAbs();
  const SparseRowMatrix sparse = x.sparseView();
  PlainGram gram(plain, x);
  for (int method = 0; method < 7; ++method) {
    CAPTURE(shape, to_string(plain.type), method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    const Eigen::VectorXd y = targets(recipe.method, x);
    const Options options{
        .tolerance = method == int(Method::SoftMargin) && shape == Shape::Wide ? 1e-8 : 1e-3};
    CHECK((shape < Shape::Sparse ? flaw(recipe, kernel, x, y, gram, options)
                                 : flaw(recipe, kernel, sparse, y, gram, options)) == flawless);
  }
}

TEST_CASE("Every formulation is optimal with the kernels of other sums", "[isa]") {
  const BuiltinKernel kernel =
      GENERATE(as<BuiltinKernel>(), ChiSquared{0.4}, Intersection{}, Laplacian{0.3});
  check_on_histograms(kernel, kernel);
}

TEST_CASE("Every formulation is optimal with sums, products and multiples of kernels") {
  const BuiltinKernel kernel =
      GENERATE(as<BuiltinKernel>(), Rbf{1.5} + 0.5 * Linear{}, 3 * (Rbf{2} * Intersection{}));
  check_on_histograms(kernel, kernel);
}

TEST_CASE("Every formulation is optimal with a user's profile", "[isa]") {
  check_on_histograms(RationalQuadratic{.gamma = 2}, plain_rational_quadratic(2, 1.5));
}

TEST_CASE("Every formulation is optimal with a profile that is infinitely steep at 0") {
  check_on_histograms(Exponential{}, plain_exponential());
}

struct BlockRbf {
  double operator()(const Eigen::VectorXd& a, const Eigen::VectorXd& b) const {
    return std::exp(-1.5 * (a - b).squaredNorm());
  }

  void block(SampleList<Eigen::VectorXd> a, SampleList<Eigen::VectorXd> b, KernelBlock out) const {
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index j = 0; j < out.cols(); ++j) out(i, j) = (*this)(*a[i], *b[j]);
    }
  }
};

TEST_CASE("Every formulation is optimal with a lambda, a block hook and a precomputed kernel") {
  const Eigen::MatrixXd x = features(Shape::Narrow, 700);
  PlainGram gram(Rbf{.gamma = 1.5}, x);
  const Eigen::MatrixXd table = gram.matrix();
  const auto lambda = [](const auto& a, const auto& b) { return BlockRbf()(a, b); };
  for (int method = 0; method < 7; ++method) {
    CAPTURE(method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    const Eigen::VectorXd y = targets(recipe.method, x);
    CHECK(flaw(recipe, lambda, x, y, gram) == flawless);
    CHECK(flaw(recipe, BlockRbf(), x, y, gram) == flawless);
    CHECK(flaw(recipe, BuiltinKernel(Precomputed{}), table, y, gram) == flawless);
  }
}

TEST_CASE("The promise holds at any tolerance, with weights, and without shrinking") {
  const BuiltinKernel kernel = kernels.at(GENERATE(0, 2));
  const bool one_class = GENERATE(false, true);
  const Eigen::MatrixXd x = features(Shape::Narrow, 900, one_class);
  const Eigen::VectorXd weights = Dice(3).matrix(900, 1, 0.8).cwiseAbs();
  PlainGram gram(kernel, x);
  for (const int method : methods(one_class)) {
    if (method == int(Method::HardMargin)) continue;
    CAPTURE(kernel.type, method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    const Eigen::VectorXd y = targets(recipe.method, x);
    CHECK(flaw(recipe, kernel, x, y, gram, {.tolerance = 0.1}) == flawless);
    CHECK(flaw(recipe, kernel, x, y, gram, {.tolerance = 1e-5}) == flawless);
    CHECK(flaw(recipe, kernel, x, y, gram, {.tolerance = 1e-9}) == flawless);
    CHECK(flaw(recipe, kernel, x, y, gram, {.shrinking = false}) == flawless);
    CHECK(flaw(recipe, kernel, x, y, gram, {.sample_weights = weights}) == flawless);
  }
}

TEST_CASE("Large linear problems are optimal, with an unregularised bias", "[isa]") {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Sparse);
  const bool one_class = GENERATE(false, true);
  const Eigen::MatrixXd x = features(shape, 5000, one_class);
  const SparseRowMatrix sparse = x.sparseView();
  PlainGram gram(Linear{}, x);
  for (const int method : methods(one_class)) {
    CAPTURE(shape, method_names.at(method));
    const Recipe recipe = usual_recipe(method);
    const Eigen::VectorXd y = targets(recipe.method, x);
    CHECK((shape < Shape::Sparse ? flaw(recipe, kernels[0], x, y, gram)
                                 : flaw(recipe, kernels[0], sparse, y, gram)) == flawless);
  }
}

TEST_CASE("Fault: precision is lost silently at large C or on unscaled data", "[isa]") {
  const double stretch = GENERATE(1.0, 1e6);
  const auto [near, y] = clouds(800, 40);
  Eigen::MatrixXd x = near.array() + 10 * stretch;
  x.topRows(400).array() += stretch - 1;  // two groups, so that centring does not help
  const BuiltinKernel kernel = Rbf{.gamma = 0.002};
  PlainGram gram(kernel, x);
  for (const double c : {1.0, 1e2, 1e4, 1e7}) {
    CAPTURE(stretch, c);
    CHECK(flaw(recipe_of(SoftMargin{c}), kernel, x, y, gram) == flawless);
  }
}

TEST_CASE("Every machine of a model of many classes is optimal", "[isa]") {
  const auto [x, y] = clouds(900, 8, 5);
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{.gamma = 0.1});
  PlainGram gram(kernel, x);
  for (const Multiclass strategy : {Multiclass::OneVsOne, Multiclass::OneVsAll}) {
    CHECK(flaw(recipe_of(SoftMargin{}), kernel, x, y, gram, {.multiclass = strategy}) == flawless);
  }
  CHECK(flaw(recipe_of(NuSvm{0.7}), kernel, x, y, gram) == flawless);
}

TEST_CASE("Threads and the cache's size do not change a bit of the model", "[isa]") {
  const Shape shape = GENERATE(Shape::Narrow, Shape::Wide, Shape::Text);
  const BuiltinKernel kernel = kernels.at(GENERATE(0, 2));
  for (const Method method : {Method::SoftMargin, Method::NuSvr, Method::OneClass}) {
    const Eigen::MatrixXd dense = features(shape, 1100, method == Method::OneClass);
    const SparseRowMatrix x = dense.sparseView();
    CAPTURE(shape, kernel.type, method);
    const Eigen::VectorXd y = targets(method, dense);
    const auto result = [&](const Options& options) {
      return train_by_recipe(usual_recipe(int(method)), kernel, x, y, options, [&](const auto& m) {
        return std::pair(m.machines(), m.decision_function(x, options.threads));
      });
    };
    const auto expected = result({.threads = 1});
    CHECK((result({.threads = 2}) == expected));
    CHECK((result({.threads = 24}) == expected));
    CHECK((result({.cache_mb = 0.5, .threads = 7}) == expected));
    CHECK((result({.cache_mb = 0, .threads = 1}) == expected));
  }
}

TEST_CASE("Threads do not change a bit of a model of many classes") {
  const Synthetic data = clouds(1200, GENERATE(8, 130), 4);
  const Multiclass strategy = GENERATE(Multiclass::OneVsOne, Multiclass::OneVsAll);
  const auto machines = [&](int threads) {
    const Options options{.threads = threads, .multiclass = strategy};
    return train(SoftMargin{}, BuiltinKernel(Rbf{}), data.x, data.y, options).machines();
  };
  for (const int threads : {2, 3, 7, 24}) CHECK((machines(threads) == machines(1)));
}

TEST_CASE("Small pairs of classes that share kernel values give the model of pairs alone",
          "[isa]") {
  auto [x, y] = clouds(360, 700, 24);
  if (GENERATE(false, true))
    x.array() *= (Dice(2).matrix(360, 700, 0.2).array() != 0).cast<double>();
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Rbf{}, Polynomial{.coef0 = 1});
  const auto shared = train(SoftMargin{10}, kernel, x, y);
  PlainGram gram(shared.kernel(), x);
  CHECK(broken_promise(shared, x, gram, y) == flawless);
  const auto alone = train(SoftMargin{10}, kernel, x, y, {.cache_mb = 0, .threads = 1});
  CHECK(shared.machines() == alone.machines());
}

TEST_CASE("The promise holds at the tolerances where single precision gives out", "[isa]") {
  const auto [x, y] = clouds(300, 400);
  const double tolerance = GENERATE(1e-5, 5e-6, 3e-6, 2e-6);
  const auto model = train(SoftMargin{}, Rbf{.gamma = 1.0 / 400}, x, y, {.tolerance = tolerance});
  PlainGram gram(model.kernel(), x);
  CHECK(broken_promise(model, x, gram, y) == flawless);
}

TEST_CASE("The check itself finds a wrong bias, a wrong multiplier and a wrong C") {
  const Eigen::MatrixXd x = features(Shape::Narrow, 100);
  PlainGram gram(kernels[2], x);
  const Recipe recipe = usual_recipe(GENERATE(range(0, 7)));
  const Eigen::VectorXd y = targets(recipe.method, x);
  const Machine right = train_by_recipe(recipe, kernels[2], x, y, {.tolerance = 1e-8},
                                        [](const auto& model) { return model.machine(); });
  Posed posed{recipe, y, Eigen::VectorXd::Ones(100)};
  Machine wrong = right;
  wrong.bias += 0.01;
  CHECK_THAT(judge(posed, wrong, gram).violation, WithinAbs(0.01, 1e-6));
  wrong.coefficients[0] *= 0.9;
  CHECK(judge(posed, wrong, gram).infeasible != flawless);
  if (recipe.c) {
    posed.recipe.c = 3;
    CHECK(judge(posed, right, gram).violation > 0.01);
  }
}

}  // namespace
}  // namespace hinge::test
