#include <string>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/kkt.hpp"

// The objectives are LIBSVM's. These tests are skipped unless HINGE_DATA_DIR is set.
namespace hinge::test {
namespace {

Dataset public_set(const std::string& name) { return read_libsvm(data_path(name)); }

template <class M>
double accuracy(const M& model, const Dataset& data) {
  return (model.predict(data.x).array() == data.y.array()).template cast<double>().mean();
}

TEST_CASE("a9a reaches its known objective and accuracy") {
  const auto [x, y] = public_set("a9a");
  const auto model = train(SoftMargin{1}, BuiltinKernel(Rbf{.gamma = 0.05}), x, y);
  CHECK_THAT(model.report().objective, WithinRel(-10725.85, 1e-5));
  CHECK_THAT(accuracy(model, public_set("a9a.t")), WithinAbs(0.8509, 0.0005));

  const auto linear = train(SoftMargin{1}, BuiltinKernel(Linear{}), x, y);
  CHECK_THAT(linear.report().objective, WithinRel(-11433.39, 1e-5));
  PlainGram gram(Linear{}, x);
  CHECK(broken_promise(linear, x, gram, y) == flawless);
}

TEST_CASE("Scaled svmguide1 gives the practical guide's result") {
  const auto [x, y] = public_set("svmguide1");
  const auto model =
      train(SoftMargin{2}, BuiltinKernel(Rbf{.gamma = 2}), x, y, {.scaling = Scale::Range});
  CHECK_THAT(model.report().objective, WithinRel(-595.596, 1e-5));
  CHECK_THAT(4000 * accuracy(model, public_set("svmguide1.t")), WithinAbs(3875, 1.01));
}

TEST_CASE("Reuters, which is sparse text, reaches its known objective") {
  const auto [x, y] = public_set("reuters");
  const auto model = train(SoftMargin{4}, BuiltinKernel(Rbf{.gamma = 1}), x, y);
  CHECK_THAT(model.report().objective, WithinRel(-366.790, 1e-5));
  PlainGram gram(model.kernel(), x);
  CHECK(broken_promise(model, x, gram, y) == flawless);
}

TEST_CASE("Regression on abalone reaches its known objective") {
  const auto [x, y] = public_set("abalone");
  const auto model = train(EpsilonSvr{32, 0.1}, BuiltinKernel(Rbf{.gamma = 1}), x, y);
  CHECK_THAT(model.report().objective, WithinRel(-174943.1, 1e-5));
}

TEST_CASE("The first half of the alphabet against the second reaches its known objective") {
  const auto [x, letters] = public_set("letter");
  const Eigen::VectorXd y = (letters.array() <= 13).cast<double>();
  const auto model = train(SoftMargin{16}, BuiltinKernel(Rbf{.gamma = 4}), x, y);
  CHECK_THAT(model.report().objective, WithinRel(-2356.46, 1e-5));
}

}  // namespace
}  // namespace hinge::test
