#include <cmath>
#include <locale>
#include <string>
#include <vector>

#include "hinge/io/libsvm_model_reader.hpp"
#include "hinge/io/libsvm_model_writer.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

constexpr std::string_view three_classes =
    "svm_type c_svc\nkernel_type polynomial\ndegree 2\ngamma 0.5\ncoef0 1\nnr_class 3\ntotal_sv 3\n"
    "rho 0.25 -0.5 2\nlabel 7 -2 3\nprobA -1 -2 -3\nprobB 0.1 0.2 0.3\nnr_sv 1 1 1\nSV\n"
    "1 2 1:1 \n"
    "-1 4 2:2 \n"
    "-2 -4 1:-1 2:0.125 \n";

std::string replaced(std::string_view text, const std::string& old, const std::string& with) {
  std::string result(text);
  for (auto at = result.find(old); at != std::string::npos;
       at = result.find(old, at + with.size())) {
    result.replace(at, old.size(), with);
  }
  return result;
}

LibsvmModel model_from(std::string_view text, Index features = 0) {
  return read_libsvm_model(TemporaryFolder().write("model", text), features);
}

std::string text_of_model(const LibsvmModel& file) {
  const TemporaryFolder folder;
  write_libsvm_model(folder / "model", file);
  return read_file(folder / "model");
}

LibsvmRanges ranges_from(std::string_view text) {
  return read_libsvm_ranges(TemporaryFolder().write("range", text));
}

TEST_CASE("A LIBSVM model becomes an ordinary one, positive for the greater label") {
  const auto model = model_from(three_classes).classifier();
  CHECK(model.classes() == std::vector{-2, 3, 7});
  // At (2, 8) the kernel values are 4, 81 and 0.25.
  const Eigen::Vector2d x(2, 8);
  const Eigen::VectorXd g = model.decision_values(x);
  CHECK_THAT(g[0], WithinAbs(-(4 * 81 - 4 * 0.25 - 2), 1e-12));  // 3 against -2
  CHECK_THAT(g[1], WithinAbs(4 - 81 - 0.25, 1e-12));             // 7 against -2
  CHECK_THAT(g[2], WithinAbs(2 * 4 - 2 * 0.25 + 0.5, 1e-12));    // 7 against 3
  CHECK(model.predict(x) == -2);
  CHECK(model_from(three_classes, 3).classifier().predict(Eigen::Vector3d(2, 8, 5)) == -2);
  CHECK(model_from(three_classes).sigmoids ==
        std::vector<PlattSigmoid>{{-3, -0.3}, {-1, 0.1}, {-2, 0.2}});
  CHECK_THROWS_WITH(model_from(three_classes).regressor(), ContainsSubstring("not a regressor"));
}

TEST_CASE("A LIBSVM model is written back as it was, however it was saved") {
  const std::string text =
      GENERATE(std::string(three_classes), "\xEF\xBB\xBF" + replaced(three_classes, "\n", "\r\n"),
               replaced(three_classes, "\n", "\r"), replaced(three_classes, "\n", "\n\n") + ' ',
               replaced(three_classes, " ", "\t "));
  CHECK(text_of_model(model_from(text)) == three_classes);
}

TEST_CASE("A zero-based LIBSVM model is read and written with its own indices") {
  const std::string text = replaced(replaced(three_classes, " 1:", " 0:"), " 2:", " 1:");
  const TemporaryFolder folder;
  const LibsvmModel file = read_libsvm_model(folder.write("model", text), FirstIndex::Zero);
  const Eigen::Vector2d x(2, 8);
  CHECK(file.model.decision_values(x) == model_from(three_classes).model.decision_values(x));
  CHECK(text_of_model(file) == text);
  CHECK_THROWS_WITH(model_from(text), ContainsSubstring("FirstIndex::Zero"));
}

TEST_CASE("Fault: a decimal-comma locale breaks model files") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string text = replaced(three_classes, "2:0.125", "2000:1234.5");
  const TemporaryFolder folder;
  const std::locale old = std::locale::global(std::locale(std::locale(), new German));
  const std::string written = text_of_model(model_from(text));
  write_atomically(folder / "any", [](std::ostream& stream) { stream << 0.5; });
  std::locale::global(old);
  CHECK(written == text);
  CHECK(read_file(folder / "any") == "0.5");
}

TEST_CASE("A linear LIBSVM model collapses to w, whatever its indices") {
  const auto model = model_from(
                         "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 3\nrho "
                         "1\nSV\n2 1:1 2000000000:1\n0 5:1\n-2 1:3\n")
                         .regressor();
  CHECK(model.machine().weight_columns == std::vector{0, 1'999'999'999});
  CHECK(model.machine().weights == std::vector{-4.0, 2.0});
  CHECK(model.bias() == -1);
}

TEST_CASE("LIBSVM's model of a single class predicts it") {
  const auto file = model_from(
      "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 1\ntotal_sv 0\nrho\nlabel 3\nnr_sv "
      "0\nSV\n",
      2);
  CHECK(file.classifier().predict(Eigen::Vector2d(1, 2)) == 3);
}

TEST_CASE("A large RBF model keeps double precision where its terms cancel") {
  const double size = GENERATE(1e-3, 1e6);
  std::string text =
      "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 1200\nrho 0\nlabel 1 "
      "-1\nnr_sv 600 600\nSV\n";
  double expected = 0;
  for (int j = 0; j < 1200; ++j) {
    const double x = (j % 600) / 600.0 + (j < 600 ? 0 : 1e-8);
    const double coefficient = j < 600 ? size : -size;
    text += number_text(coefficient) + " 1:" + number_text(x) + " 2:1\n";
    expected += coefficient * std::exp(-(x - 0.3) * (x - 0.3));
  }
  CHECK_THAT(model_from(text).model.decision_function(Eigen::Vector2d(0.3, 1)),
             WithinAbs(expected, 1e-4));
}

// The format has no end mark, so a last line that is cut looks like a shorter support vector.
TEST_CASE("A LIBSVM model that is cut short before its last line is refused") {
  for (std::size_t size = 0; size <= three_classes.rfind('\n', three_classes.size() - 2) + 1;
       ++size) {
    CHECK_THROWS_AS(model_from(three_classes.substr(0, size)), Error);
  }
}

TEST_CASE("A corrupt LIBSVM model is refused with the cause") {
  const auto [old, with, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"c_svc", "svc", "line 1: \"svc\" is not a known svm_type"},
       {"degree 2", "degree 2 2", "line 3: \"2\": expected the end of the line"},
       {"degree 2", "colour 2", "line 3: \"colour\" is not a keyword"},
       {"degree 2", "gamma 2", "line 4: gamma is given twice"},
       {"gamma 0.5\n", "", "has no gamma line"},
       {"gamma 0.5", "gamma 0,5", "gamma has a comma"},
       {"gamma 0.5", "gamma -1", "gamma must be positive"},
       {"nr_class 3", "nr_class 2000000000", "nr_class must be a whole number from 1 to 4096"},
       {"nr_class 3", "nr_class 4000", "rho has 3 values, not 7998000"},
       {"total_sv 3", "total_sv 2000000000", "nr_sv adds up to 3"},
       {"rho 0.25", "rho -nan", "rho is not a finite number"},
       {"label 7", "label 3", "label 3 is given twice"},
       {"probB 0.1 0.2 0.3\n", "", "has no probB line"},
       {"-1 4 2:2", "-1 2:2", "line 15: \"2:2\": a coefficient is not a number"},
       {"-1 4 2:2", "-1 4 5 2:2", "line 15: \"5\": expected index:value"},
       {"-1 4 2:2", "-1 4 2:2\n1 1", "line 17: there are more support vectors"},
       {"-1 4 2:2", "-1 4 2:1e170", "line 15: 1e+170 is over the limit"},
       {"polynomial", "precomputed", "line 14: expected 0:serial"}}));
  CHECK_THROWS_WITH(model_from(replaced(three_classes, old, with)), ContainsSubstring(message));
}

TEST_CASE("Counts that a LIBSVM model merely claims cost no memory") {
  const std::string head =
      "svm_type one_class\nkernel_type precomputed\nnr_class 2\nrho 1\ntotal_sv ";
  CHECK_THROWS_WITH(model_from(head + "2000000000\nSV\n1 0:1\n"),
                    ContainsSubstring("it has 1 of its 2000000000"));
  CHECK_THROWS_WITH(model_from(head + "1\nSV\n1 0:2000000000\n"),
                    ContainsSubstring("expected 0:serial"));
}

TEST_CASE("Labels that LIBSVM cannot hold are refused") {
  const Model<> model = model_from(three_classes).model;
  const auto named = [&](const std::vector<std::string>& names) {
    return text_of_model(
        to_libsvm(Classifier<std::vector<std::string>>(model.expansion(), model.recipe(), names)));
  };
  CHECK_THAT(named({"1", "10", "2"}), ContainsSubstring("\nlabel 1 10 2\n"));
  CHECK_THROWS_WITH(named({"1", "2", "spam"}), ContainsSubstring("which spam is not"));
  CHECK_THROWS_WITH(named({"1", "2", "3000000000"}), ContainsSubstring("32 bits"));
  CHECK_THROWS_WITH(named({"01", "1", "2"}), ContainsSubstring("two classes"));
  CHECK_THROWS_WITH(text_of_model(to_libsvm(model)), ContainsSubstring("a label for each class"));
}

TEST_CASE("A range file is read, applied and written back") {
  const std::string text = "y\n0 1\n-3 3\nx\n-1 1\n1 2 6\n3 0.5 0.5\n";
  const LibsvmRanges ranges = ranges_from(replaced(text, "\n", "\r\n"));
  CHECK(ranges.target == LibsvmRanges::Target{{0, 1}, {-3, 3}});
  CHECK(ranges.scaling()(0, 5) == 0.5);
  CHECK(ranges.scaling()(1, 5) == 0);
  CHECK(ranges.scaling()(2, 5) == 0);
  CHECK(ranges.scaling(FirstIndex::Zero)(1, 5) == 0.5);
  CHECK_THROWS_WITH(ranges_from("x\n0 1\n0 2 6\n").scaling(),
                    ContainsSubstring("FirstIndex::Zero"));
  const TemporaryFolder folder;
  write_libsvm_ranges(folder / "range", ranges);
  CHECK(read_file(folder / "range") == text);
}

TEST_CASE("A range file needs no last line end") {
  CHECK(ranges_from("x\n-1 1\n1 2 6").features == std::vector<LibsvmRanges::Feature>{{1, {2, 6}}});
}

TEST_CASE("A corrupt range file is refused with the cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"", "cut short"},
       {"y\n0 1\n", "cut short"},
       {"1 1:2\n", "expected x"},
       {"x\n1 1\n", "line 2: the lower end, 1, is not below"},
       {"x\n-1 1\n1 2\n", "line 3: \"\": the upper end is missing"},
       {"x\n-1 1\n2 0 1\n2 0 1\n", "line 4: indices must ascend"}}));
  CHECK_THROWS_WITH(ranges_from(text), ContainsSubstring(message));
}

TEST_CASE("A scaling's range file lists the columns that it keeps, from the right index") {
  const Scaling scaling({{2, 10, 0.5}}, true);
  using Features = std::vector<LibsvmRanges::Feature>;
  CHECK(to_libsvm_ranges(scaling, {3}, FirstIndex::Zero).features ==
        Features{{0, {-1, 1}}, {1, {-1, 1}}, {2, {8, 12}}});
  CHECK(to_libsvm_ranges(scaling, {3}).features ==
        Features{{1, {-1, 1}}, {2, {-1, 1}}, {3, {8, 12}}});
  CHECK_THROWS_WITH(to_libsvm_ranges(Scaling({{0, 10, 1}}, false), {1, true}, FirstIndex::Zero),
                    ContainsSubstring("cannot shift feature 0"));
  CHECK_THROWS_WITH(to_libsvm_ranges(scaling, {2'000'000'000, true}),
                    ContainsSubstring("the limit is"));
}

}  // namespace
}  // namespace hinge::test
