// Files and flags that LIBSVM 3.37 takes, in the shapes that other tools write. The values are
// those of its programs.

#include <filesystem>
#include <string>

#include "workshop.hpp"

namespace hinge::test {
namespace {

struct ForeignShop : Workshop {
  ForeignShop() {
    for (const auto& file : std::filesystem::directory_iterator(input_path("foreign"))) {
      write(file.path().filename().string(), read_file(file.path()));
    }
    write("test", read("two-rows.svm"));
  }
};

TEST_CASE_METHOD(ForeignShop, "Models with needless lines, or no last line end, are read") {
  const Eigen::MatrixXd predicted =
      predict(ours, GENERATE("@svr-with-label-lines.model", "@no-last-newline.model"));
  CHECK_THAT(predicted(0, 0), WithinAbs(1.1146647, 1e-7));
  CHECK_THAT(predicted(1, 0), WithinAbs(-0.6146647, 1e-7));
}

TEST_CASE_METHOD(ForeignShop, "Values may be padded with spaces") {
  CHECK_THAT(figure(run(ours, "svm-train -t 0 @padded-values.svm @model"), "obj = "),
             WithinAbs(-0.4, 1e-6));
  write("gap", "1 1: 2:3\n");
  CHECK_THAT(refusal("svm-train @gap @model"), ContainsSubstring("\"1:\": the value is missing"));
  write("twice", "1 2: 5 1: 6 1: 7\n");
  CHECK_THAT(refusal("svm-train @twice @model"), ContainsSubstring("\"1:\": index 1 is repeated"));
}

TEST_CASE_METHOD(ForeignShop, "An infinite or huge C is the hard margin") {
  const std::string train =
      std::string("svm-train -t 0 -c ") + GENERATE("inf", "Infinity", "1e100", "1e999");
  CHECK_THAT(figure(run(ours, train + " -w1 5 @test @model"), "obj = "), WithinAbs(-0.5, 1e-6));
  CHECK(predict(ours, "@model") == Eigen::Vector2d(1, -1));
  CHECK_THAT(figure(run(ours, train + " -s 3 @test @model"), "obj = "), WithinAbs(-0.405, 1e-6));

  write("six", "1 1:1\n1 1:2\n1 1:3\n-1 1:-1\n-1 1:-2\n-1 1:-3\n");
  CHECK(figure(run(ours, train + " -v 3 @six"), "Accuracy = ") == 100);
  CHECK(figure(run(ours, train + " -v 3 -b 1 @six"), "Accuracy = ") > 50);
  write("mixed", "1 1:1\n-1 1:2\n1 1:3\n");
  CHECK_THAT(refusal(train + " @mixed @model"), ContainsSubstring("not separable"));
}

TEST_CASE_METHOD(ForeignShop, "A weight's label may have a decimal point") {
  run(ours, "svm-train -c 0.1 -w1 5 -w-1 2 @test @plain");
  run(ours, "svm-train -c 0.1 -w1.0 5 -w-1.00 2 @test @decimal");
  CHECK(read("decimal") == read("plain"));
  CHECK_THAT(refusal("svm-train -w1.5 5 @test @model"), ContainsSubstring("a whole number"));
}

TEST_CASE_METHOD(ForeignShop, "An empty test file gives no predictions, and no error") {
  write("empty", "");
  run(ours, "svm-predict @empty @no-last-newline.model @out");
  CHECK(std::filesystem::is_empty(*this / "out"));
  run(ours, "svm-scale -s @range @test");
  CHECK(run(ours, "svm-scale -r @range @empty").empty());
}

}  // namespace
}  // namespace hinge::test
