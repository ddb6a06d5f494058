#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "io/sample_models.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

// These files must open for ever, so never write them again. Beside each are samples with their
// predictions, as label and decision values, worked out from docs/formats.md without the library.
// Those of a later version are the same models, and share the samples of version 1.
TEST_CASE("Files of every format version open, and predict what they always did") {
  const auto [folder, count] =
      GENERATE(table<std::string, Index>({{"models", 16}, {"version-2", 6}}));
  Index files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(input_path(folder))) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".hinge") continue;
    INFO(path);
    ++files;
    const AnyModel model = load_model(path);
    path = input_path("models/" + path.filename().string());
    const FirstIndex first = model.metadata().first_index.value_or(FirstIndex::Zero);
    const SparseRowMatrix x = read_libsvm(path.replace_extension(".svm"), first).x;
    const std::vector<std::string> predictions = model.predict(x);
    const Eigen::MatrixXd values = model.decision_function(x);
    std::ifstream expected(path.replace_extension(".txt"));
    for (Index i = 0; i < x.rows(); ++i) {
      std::string label;
      REQUIRE(expected >> label);
      if (model.kind() == ModelKind::Regressor) {
        CHECK_THAT(std::stod(predictions[i]), WithinAbs(std::stod(label), 1e-4));
      } else {
        CHECK(predictions[i] == label);
      }
      for (const double value : values.row(i)) {
        double wanted = 0;
        REQUIRE(expected >> wanted);
        CHECK_THAT(value, WithinAbs(wanted, 1e-4));
      }
    }
  }
  CHECK(files == count);
}

TEST_CASE(
    "A version 1 model of a one-based file loses its empty column, and says how it was numbered") {
  for (const std::string name : {"linear-pairs", "epsilon-regressor", "one-class", "svdd"}) {
    INFO(name);
    const AnyModel model = load_model(input_path("models/" + name + ".hinge"));
    const SparseRowMatrix x = read_libsvm(input_path("models/" + name + ".svm")).x;
    CHECK(model.metadata().first_index == FirstIndex::One);
    CHECK(model.layout() == Layout{4, true});
    CHECK(model.support_vectors().cols() == 4);
    CHECK(model.decision_function(Eigen::MatrixXd(x)).isApprox(model.decision_function(x), 1e-6));
    CHECK(from_bytes(saved_bytes(model)).decision_function(x) == model.decision_function(x));
  }
}

TEST_CASE("Version 1 files keep what predictions do not show") {
  const auto load = [](const std::string& name) {
    return load_model(input_path("models/" + name + ".hinge"));
  };
  const AnyModel text = load("text-labels");
  CHECK(text.metadata() == sample_model("text-labels").metadata());
  CHECK(text.recipe() == Recipe{.c = 10, .scaling = Scale::Standard, .tolerance = 1e-3});
  CHECK(text.label_type() == LabelType::Text);
  CHECK(load("integer-labels").label_type() == LabelType::Integer);
  CHECK(load("float-vectors").recipe().nu == 0.3);
  CHECK(load("epsilon-regressor").recipe().method == Method::EpsilonSvr);
  CHECK(load("svdd").machine().radius.has_value());
  CHECK(load("perceptron").recipe().method == Method::Perceptron);
  CHECK(load("perceptron").machine().passes.has_value());
}

}  // namespace
}  // namespace hinge::test
