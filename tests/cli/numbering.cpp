// A feature's index in a LIBSVM file, against its column in a model.

#include <filesystem>

#include "cli/workspace.hpp"
#include "hinge/hinge.hpp"

namespace hinge::test {
namespace {

/// The decision value of the one row given, under the model m.
double value_of(const Workspace& here, const std::string& row, const std::string& options = "") {
  return json::parse(here.out("hinge predict m -d --json " + options, row))["decision_values"]
      .front();
}

const std::string exact_line = " -o m -k linear -l hard-margin --scale none";

}  // namespace

// In each of these models, g(x) is the first feature less the second.
TEST_CASE_METHOD(Workspace, "A model remembers how its training file was numbered") {
  out("hinge train -" + exact_line, "1 0:1\n-1 1:1\n");
  CHECK_THAT(value_of(*this, "1:3\n"), WithinAbs(-3, 1e-6));
  CHECK_THAT(value_of(*this, "1:3\n", "--first-index 1"), WithinAbs(3, 1e-6));
  CHECK(report("hinge inspect m")["weights"][0]["feature"] == "0");
  CHECK_THAT(out("hinge export m -o l >/dev/null && cat l"), ContainsSubstring(" 0:1 "));

  out("hinge train -" + exact_line, "1 1:1\n-1 2:1\n");
  CHECK_THAT(value_of(*this, "1:3\n"), WithinAbs(3, 1e-6));
  CHECK_THAT(value_of(*this, "0:3\n", "--first-index 0"), WithinAbs(3, 1e-6));
  CHECK(report("hinge inspect m")["weights"][0]["feature"] == "1");
  CHECK_THAT(out("hinge export m -o l >/dev/null && cat l"), ContainsSubstring(" 2:1 "));
  CHECK_THAT(refusal("hinge predict m", "1:3\n0:3\n"),
             ContainsSubstring("row 2: it has index 0") && ContainsSubstring("--first-index 0"));
}

TEST_CASE_METHOD(Workspace, "A zero-based training file need not use index 0") {
  out("hinge train - --first-index 0" + exact_line, "1 1:1\n-1 2:1\n");
  CHECK_THAT(value_of(*this, "0:9 1:3\n"), WithinAbs(3, 1e-6));
  CHECK_THAT(refusal("hinge train - -o m --first-index 1", "1 1:1\n-1 0:1\n"),
             ContainsSubstring("row 2: it has index 0"));
}

TEST_CASE_METHOD(Workspace, "A file is not shifted against a model of dense rows") {
  const Eigen::MatrixXd x{{0, 1, 0}, {0, 0, 1}};
  save_model(*this / "m", train(HardMargin{}, Linear{}, x, Eigen::VectorXd{{1, -1}}));
  CHECK_THAT(value_of(*this, "2:3 3:1\n"), WithinAbs(2, 1e-6));
  CHECK_THAT(value_of(*this, "0:5 1:3\n"), WithinAbs(3, 1e-6));
  CHECK_THAT(refusal("hinge predict m", "2:3\n"), ContainsSubstring("from 0 or from 1"));
  CHECK_THAT(value_of(*this, "2:3\n", "--first-index 0"), WithinAbs(-3, 1e-6));
  CHECK_THAT(value_of(*this, "2:3\n", "--first-index 1"), WithinAbs(3, 1e-6));
}

TEST_CASE_METHOD(Workspace, "A zero-based file is not shifted against a table's model") {
  out("hinge train - -o m", square);
  CHECK(out("hinge predict m", "1:-1 2:1\n") == "-1\n");
  CHECK_THAT(refusal("hinge predict m", "0:-1 1:1\n"),
             ContainsSubstring("index 0") && ContainsSubstring("features are 1 to 2"));
  CHECK_THAT(refusal("hinge predict m", "2:-1 3:1\n"), ContainsSubstring("index 3"));
}

TEST_CASE_METHOD(Workspace, "A table's model has a weight for each of its feature names") {
  out("hinge train -" + exact_line, "a,b,y\n1,0,1\n0,1,-1\n");
  const AnyModel model = load_model(*this / "m");
  CHECK(model.metadata().feature_names == std::vector<std::string>{"a", "b"});
  CHECK(model.weights().isApprox(Eigen::Vector2d(1, -1), 1e-9));
}

// Each model stands beside the file that it was trained on, and what 0.1.0 printed for that file.
TEST_CASE_METHOD(Workspace, "Models that version 0.1.0 of the program saved predict as they did") {
  const std::string name =
      GENERATE("table.csv", "flat.csv", "one-based.svm", "zero-based.svm", "precomputed.svm");
  INFO(name);
  std::filesystem::create_directory_symlink(input_path("programs-0.1.0"), *this / "old");
  const auto found = lines_of(out("hinge predict -d old/" + name + ".hinge old/" + name));
  const auto expected = lines_of(read("old/" + name + ".txt"));
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 1; i < found.size(); ++i) {
    const std::size_t comma = expected[i].find(',') + 1;
    CHECK(found[i].starts_with(expected[i].substr(0, comma)));
    CHECK_THAT(std::stod(found[i].substr(comma)),
               WithinAbs(std::stod(expected[i].substr(comma)), 1e-9));
  }
}

TEST_CASE_METHOD(Workspace,
                 "A file that seems to start at 1 gets a note from a model that starts at 0") {
  out("hinge train - -o m", "1 0:1 1:2\n-1 0:-1 1:-2\n");
  const auto cure = ContainsSubstring("--first-index 1");
  CHECK_THAT(run("hinge predict m", "1 1:1 2:2\n").err, cure);
  CHECK_THAT(run("hinge predict m", "1 1:2\n").err, !cure);
  CHECK_THAT(run("hinge predict m", "1 0:1 2:2\n").err, !cure);
}

}  // namespace hinge::test
