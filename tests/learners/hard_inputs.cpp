#include <filesystem>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/kkt.hpp"

// Expected values come from an interior-point solver (CVXOPT).
namespace hinge::test::hard_inputs {

template <Formulation F>
auto trained(const F& formulation, const BuiltinKernel& kernel, const Dataset& data) {
  return train(formulation, kernel, data.x, data.y, {.tolerance = 1e-6});
}

Dataset hard(const std::string& name) { return read_libsvm(input_path("hard/" + name + ".svm")); }

Index right_answers(const Classifier<Eigen::VectorXd>& model, const Dataset& data) {
  return (model.predict(data.x).array() == data.y.array()).count();
}

TEST_CASE("Every spelling of the same eight points trains the same model") {
  const Dataset clean = read_libsvm(input_path("same/clean.svm"));
  for (const auto& file : std::filesystem::directory_iterator(input_path("same"))) {
    CAPTURE(file.path());
    const bool zero_based = file.path().stem() == "zero-based";
    const Dataset data = read_libsvm(file.path(), zero_based ? FirstIndex::Zero : FirstIndex::One);
    const auto model = trained(SoftMargin{10}, Rbf{.gamma = 0.5}, data);
    CHECK_THAT(model.report().objective, WithinAbs(-3.234130, 1e-6));
    CHECK(model.support_rows().size() == 8);
    for (const BuiltinKernel& kernel : std::vector<BuiltinKernel>{Linear{}, Rbf{}}) {
      const auto values = [&](const Dataset& set) {
        return trained(SoftMargin{10}, kernel, set).decision_function(set.x);
      };
      CHECK(values(data).isApprox(values(clean), 1e-5));
    }
  }
}

TEST_CASE("Two distant clusters of timestamps lose nothing to cancellation", "[isa]") {
  const Dataset data = hard("far-clusters");
  const auto model = trained(SoftMargin{100}, Rbf{.gamma = 0.5}, data);
  CHECK_THAT(model.report().objective, WithinRel(-837.72575, 1e-5));
  CHECK(right_answers(model, data) == 198);

  PlainGram gram(model.kernel(), data.x);
  const auto by_default = train(SoftMargin{100}, model.kernel(), data.x, data.y);
  CHECK(broken_promise(by_default, data.x, gram, data.y) == flawless);
}

TEST_CASE("A linear problem whose columns are 20,000 times apart in size is solved") {
  const Dataset data = hard("unscaled-overlap");
  const auto model = trained(SoftMargin{100}, Linear{}, data);
  CHECK_THAT(model.report().objective, WithinRel(-2918.8147, 1e-5));
  CHECK_THAT(model.weights()[0], WithinRel(1.903868, 1e-5));
  CHECK_THAT(model.bias(), WithinRel(0.313650, 1e-5));
  CHECK(right_answers(model, data) == 45);
}

TEST_CASE("Kernel values of 1e111 are refused with their size and the cure") {
  CHECK_THROWS_WITH(trained(SoftMargin{100}, Polynomial{12, 1}, hard("unscaled-overlap")),
                    ContainsSubstring("e+111") && ContainsSubstring("scale the features"));
}

TEST_CASE("A tolerance that is out of reach is met with cures that apply") {
  const Dataset data = hard("far-clusters");
  const auto message = [&](const auto& formulation) -> std::string {
    try {
      train(formulation, BuiltinKernel(Rbf{.gamma = 0.5}), data.x, data.y, {.tolerance = 1e-18});
    } catch (const NoSolution& failure) {
      return failure.what();
    }
    return "no error";
  };
  CHECK_THAT(message(NuSvm{0.5}), ContainsSubstring("precision; raise nu, or raise the tolerance"));
  CHECK_THAT(message(SoftMargin{}),
             ContainsSubstring("precision; lower C, or raise the tolerance"));
}

TEST_CASE("One point in both classes is not separable under any kernel, and is named") {
  const BuiltinKernel kernel =
      GENERATE(as<BuiltinKernel>(), Linear{}, Polynomial{}, Rbf{}, Sigmoid{});
  try {
    trained(HardMargin{}, kernel, hard("conflicting-twins"));
    FAIL("it was separated");
  } catch (const NotSeparable& error) {
    CHECK_THAT(error.what(), ContainsSubstring("4th and 13th rows"));
    CHECK(error.rows == std::vector<Index>{3, 12});
  }
}

TEST_CASE("A class of one limits nu, and the message gives the limit") {
  const Dataset data = hard("class-of-one");
  CHECK_THROWS_WITH(trained(NuSvm{0.5}, Rbf{}, data),
                    ContainsSubstring("classes") && ContainsSubstring("2/21"));
  CHECK(trained(NuSvm{2.0 / 21}, Rbf{.gamma = 5}, data).classes().size() == 3);
}

}  // namespace hinge::test::hard_inputs
