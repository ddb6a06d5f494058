#include <sstream>
#include <string>
#include <vector>

#include "hinge/io/c_header.hpp"
#include "io/sample_models.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace hinge::test {
namespace {

/// Reads sparse rows, and prints what the sparse and, if narrow, the dense functions make of each.
constexpr std::string_view c_driver = R"(
int main(void) {
  static long indices[5000];
  static double values[5000];
  long count;
  while (scanf("%ld", &count) == 1) {
    double g[SVM_MACHINES];
    for (long k = 0; k < count; ++k) if (scanf("%ld %lf", &indices[k], &values[k]) != 2) return 1;
    for (long k = 0; k < count; ++k) indices[k] += SVM_FIRST_INDEX;
    const double prediction = svm_predict_sparse(indices, values, count);
#if SVM_FEATURES < 5000
    double x[SVM_FEATURES] = {0};
    for (long k = 0; k < count; ++k) {
      if (indices[k] - SVM_FIRST_INDEX < SVM_FEATURES) x[indices[k] - SVM_FIRST_INDEX] = values[k];
    }
    if (!UNSEEN && svm_predict(x) != prediction) return 2;
#endif
    if (svm_decision_values_sparse(indices, values, count, g) != 0) return 3;
    printf("%.17g", prediction);
    for (long m = 0; m < SVM_MACHINES; ++m) printf(" %.17g", g[m]);
#if CALIBRATED
    double p[SVM_CLASSES];
    if (svm_probabilities(x, p) != 0) return 4;
    for (int k = 0; k < SVM_CLASSES; ++k) printf(" %.17g", p[k]);
#endif
    printf("\n");
  }
  return 0;
})";

std::string c_header_of(const AnyModel& model, std::string_view prefix = "svm") {
  std::ostringstream stream;
  write_c_header(stream, model, prefix);
  return stream.str();
}

/// Compiles `source` after the model's header, and returns what the program prints.
std::string run_in_c(const AnyModel& model, const std::string& source,
                     const std::string& input = {}) {
  const TemporaryFolder folder;
  write_c_header(folder / "svm.h", model, "svm");
  const auto main =
      folder.write("main.c", "#include \"svm.h\"\n#include <stdio.h>\n" + source + "\n");
  const ProgramResult built =
      run_program({"cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow",
                   "-Werror", main, "-o", folder / "main", "-lm"});
  INFO(built.err);
  REQUIRE(built.status == 0);
  const ProgramResult ran = run_program({folder / "main"}, input);
  REQUIRE(ran.status == 0);
  return ran.out;
}

void check_c_agrees(const AnyModel& model, const SparseRowMatrix& x) {
  std::string input;
  for (Index i = 0; i < x.rows(); ++i) {
    input += "\n" + std::to_string(x.row(i).nonZeros());
    for (SparseRowMatrix::InnerIterator it(x, i); it; ++it) {
      input += " " + std::to_string(it.col()) + " " + number_text(it.value());
    }
  }
  const std::string source =
      join({"#define CALIBRATED ", model.is_calibrated(), "\n#define UNSEEN ",
            x.cols() > model.layout().columns, c_driver});
  std::istringstream output(run_in_c(model, source, input));
  const Index machines = std::ssize(model.machines());
  const Index classes = model.is_calibrated() ? std::ssize(model.classes()) : 0;
  Eigen::MatrixXd printed(x.rows(), 1 + machines + classes);
  for (double& value : printed.reshaped<Eigen::RowMajor>()) REQUIRE(output >> value);

  // The library may work in single precision; C always works in double.
  const double tolerance = model.kernel().type == KernelType::Rbf ? 1e-4 : 1e-9;
  const auto gap = [](const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
    return (a - b).cwiseAbs().maxCoeff();
  };
  CHECK(gap(printed.middleCols(1, machines), model.decision_function(x)) < tolerance);
  if (classes > 0) {
    CHECK(gap(printed.rightCols(classes), model.calibrated().probabilities(x)) < tolerance);
  }
  const std::vector<std::string> expected = model.predict(x);
  for (Index i = 0; i < x.rows(); ++i) {
    if (model.kind() == ModelKind::Classifier) {
      CHECK(model.classes().at(static_cast<Index>(printed(i, 0))) == expected[i]);
    } else {
      CHECK_THAT(printed(i, 0), WithinAbs(std::stod(expected[i]), tolerance));
    }
  }
}

/// Rows like documents: `terms` of `width` columns each, after `offset` + a little in column 0.
SparseRowMatrix documents(Index rows, Index width, Index terms, double offset) {
  detail::Random random(rows);
  detail::SparseRows x;
  for (Index i = 0; i < rows; ++i) {
    if (i % 3 == 0) x.add(0, offset + random.uniform());
    for (Index k = 0; k < terms; ++k) {
      x.add(1 + k * (width / terms) + random.below(width / terms), random.uniform());
    }
    x.end_row();
  }
  return detail::to_sparse({std::move(x), width + 1});
}

Eigen::VectorXd cycling_labels(Index rows, Index classes) {
  return Eigen::VectorXd::NullaryExpr(rows, [=](Index i) { return double(i % classes); });
}

TEST_CASE("The C header predicts as the model does") {
  for (const auto& [name, sample] : sample_models()) {
    INFO(name);
    if (name != "precomputed") check_c_agrees(sample.model, sample.queries);
  }
}

TEST_CASE("The C header has the formula of every built-in kernel and combination") {
  const SparseRowMatrix x = documents(60, 40, 8, 1);
  const SparseRowMatrix queries = 0.5 * documents(30, 48, 12, 1);
  std::vector<BuiltinKernel> kernels{2 * Rbf{} * Linear{} + ChiSquared{} + Intersection{}};
  for (int code = int(KernelType::ChiSquared); code < std::ssize(kernel_names); ++code)
    kernels.push_back({KernelType(code)});
  for (const BuiltinKernel& kernel : kernels) {
    INFO(to_string(kernel.type));
    check_c_agrees(train(Svdd{0.3}, kernel, x, {.tolerance = 1e-10}), queries);
    check_c_agrees(train(SoftMargin{}, kernel, sample_rows(60, 4), cycling_labels(60, 3),
                         {.tolerance = 1e-10, .scaling = Scale::UnitRange}),
                   (3 * sample_rows(20, 5)).sparseView());
  }
}

TEST_CASE("In C too, a kernel for histograms refuses a negative value") {
  const auto model =
      train(SoftMargin{}, Intersection{}, Eigen::MatrixXd{{1}, {3}}, std::vector{0, 1});
  CHECK(run_in_c(model, R"(int main(void) { const double x[] = {3, -1};
    printf("%d %d", svm_predict(x), svm_predict(x + 1)); return 0; })") == "1 -1");
}

TEST_CASE("In C too, columns unseen in training count in distances, unless scaling drops them") {
  Eigen::MatrixXd wider(20, 6);
  wider << sample_rows(20, 4), sample_rows(20, 5).leftCols(2);
  for (const char* name : {"one-class", "epsilon-regressor", "svdd"})
    check_c_agrees(sample_model(name), spread_out(wider));
}

TEST_CASE("In C, sparse indices start where the training file's did") {
  const std::string source = R"(int main(void) {
    const long zero[] = {0};
    const double value[] = {1};
    printf("%d %d %d", SVM_FEATURES, SVM_FIRST_INDEX, svm_predict_sparse(zero, value, 1) >= 0);
  })";
  CHECK(run_in_c(sample_model("linear-pairs"), source) == "4 1 0");
  CHECK(run_in_c(sample_model("zero-based"), source) == "4 0 1");
  CHECK(run_in_c(sample_model("text-labels"), source) == "4 0 1");
}

TEST_CASE("A wide sparse model's C header grows with its non-zeros, and keeps its accuracy") {
  const SparseRowMatrix x = documents(200, 100'000, 10, 1e9);
  const AnyModel model = train(SoftMargin{}, Rbf{0.2}, x, cycling_labels(200, 2));
  CHECK(std::ssize(c_header_of(model)) < 60 * x.nonZeros());
  check_c_agrees(model, x);
}

TEST_CASE("The C header agrees where huge products cancel") {
  // x.z is 0 or 1, beside terms of 1e18 that a plain sum would round to the nearest 128.
  const double big = 1e9 + 1;
  const Eigen::MatrixXd x{{big, 1, big}, {big, 0, -big}};
  const Eigen::MatrixXd fresh{{big, 1, -big}, {-big, 0.5, big}, {big, 2, big}};
  check_c_agrees(train(SoftMargin{}, Sigmoid{1}, x, cycling_labels(2, 2)), fresh.sparseView());

  const Eigen::MatrixXd far = sample_rows(20, 1).array() + 3e4;
  check_c_agrees(train(OneClass{0.5}, Linear{}, far), far.sparseView());
}

TEST_CASE("The C header reads features past those that it keeps on the stack") {
  const SparseRowMatrix x = documents(12, 300, 300, 0);
  check_c_agrees(train(SoftMargin{}, Rbf{}, x, cycling_labels(12, 3)), x);
}

TEST_CASE("In C, a tie in votes goes to the highest sum, and a bad sample is refused") {
  // Classes 1, 0 and 2 each win one pair; the sums are 4, -1 and -3 for classes 0, 1 and 2.
  const std::string source = R"(int main(void) {
    const double tie[] = {1, -5, 2}, other_tie[] = {1, -2, 9}, bad[] = {0, NAN, 0, 0};
    const long unsorted[] = {2, 1};
    printf("%d %d %d %d", svm_predict_from(tie), svm_predict_from(other_tie), svm_predict(bad),
           svm_predict_sparse(unsorted, tie, 2));
  })";
  CHECK(run_in_c(sample_model("text-labels"), source) == "0 2 -1 -1");
}

TEST_CASE("Labels and names stay text in C") {
  const std::vector<std::string> labels{"\"; x \\", "*/ /* // ?\?/ ?\?= @ $", "\xc3\xa9\r\n7\t'"};
  const std::vector<std::string> names{"", "%s\\0", std::string(5000, '\xe9'), "\\u0041\x7f"};
  const AnyModel& base = sample_model("text-labels");
  const Classifier<std::vector<std::string>> model(base.expansion(), base.recipe(), labels);
  const std::string source = R"(int main(void) {
    for (int k = 0; k < SVM_CLASSES; ++k) printf("%s|", svm_labels[k]);
    for (int k = 0; k < SVM_FEATURES; ++k) printf("%s|", svm_feature_names[k]);
    printf("%s", svm_label_name);
  })";
  std::string expected;
  for (const auto& list : {labels, names}) {
    for (const std::string& text : list) expected += text + "|";
  }
  CHECK(run_in_c({model, {names, "a\\"}}, source) == expected + "a\\");
}

TEST_CASE("Linear and polynomial models include nothing, and two models share a C file") {
  const std::string second = c_header_of(sample_model("float-vectors"), "Other_2");
  CHECK_THAT(second + c_header_of(sample_model("linear-pairs")), !ContainsSubstring("#include"));
  CHECK(run_in_c(sample_model("linear-pairs"), second + R"(int main(void) {
    printf("%g %g %d", svm_label_values[3], Other_2_label_values[1], OTHER_2_CLASSES);
  })") == "11 0.1 2");
}

TEST_CASE("What C cannot hold is refused") {
  CHECK_THROWS_WITH(c_header_of(sample_model("precomputed")), ContainsSubstring("precomputed"));
  for (const char* prefix : {"", "2x", "_x", "a-b", "a b", "\xc3\xa9"})
    CHECK_THROWS_WITH(c_header_of(sample_model("svdd"), prefix), ContainsSubstring("prefix"));
  CHECK_THROWS_WITH(c_header_of({sample_model("svdd"), {.label_name = std::string(1, '\0')}}),
                    ContainsSubstring("zero byte"));
}

}  // namespace
}  // namespace hinge::test
