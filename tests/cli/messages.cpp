// What the library would refuse in its own terms is refused in the user's.

#include "cli/workspace.hpp"

namespace hinge::test {

TEST_CASE_METHOD(Workspace, "A bad option is called by its name on the command line") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--cache-mb -1", "--cache-mb: needs a number from 0"},
      {"--max-seconds nan", "--max-seconds: needs a number from 0"},
      {"--max-iterations -1", "--max-iterations: needs a number from 0"},
      {"-l perceptron --learning-rate 0", "--learning-rate: needs a number"},
      {"-l perceptron --max-passes 0", "--max-passes: needs a number from 1"},
      {"-l perceptron --weight price", "--weight does not apply to the perceptron"},
      {"-l perceptron --class-weight balanced", "--class-weight does not apply"},
      {"-l perceptron --tolerance 0.001", "--tolerance does not apply"},
      {"-l perceptron --max-iterations 9", "--max-iterations does not apply"},
      {"-l perceptron --cache-mb 9", "--cache-mb does not apply"},
      {"-l hard-margin --weight price", "--weight does not apply to the hard-margin"},
      {"-k precomputed --scale range", "--scale does not apply to the precomputed"},
      {"--class-weight plum=2", R"(names "plum", but the classes are "apple", "pear")"},
      {"--class-weight pear=2 --class-weight pear=3", R"(--class-weight names "pear" twice)"},
      {"--label price --weight price", "name the same column"},
  }));
  CHECK_THAT(refusal("hinge train - -o m " + options, fruit), ContainsSubstring(message));
}

TEST_CASE_METHOD(Workspace, "Bad training data is found by its place in the file") {
  const auto [text, options, message] = GENERATE(table<std::string, std::string, std::string>({
      {"a,w,y\n1,1,p\n\n2,-2,q\n", "--weight w", R"(t, line 4, column "w": a weight must be at)"},
      {"a,w,y\n1,0,p\n2,0,q\n", "--weight w", "--weight column is 0 in every row"},
      {"a,w,y\n1,x,p\n2,x,q\n", "--weight w", "is not a number, as a weight must be"},
      {"a,w,y\n1,1,p\n2,0,q\n", "--weight w", R"(only one class with any weight, "p")"},
      {"1 1:1\n1 1:2\n", "", R"(t has only one class, "1")"},
      {"a,y\n1,p\n1e200,q\n", "", R"(t, line 3, column "a": 1e+200 is too large)"},
      {"a,y\n1,0.5\n2,1e200\n", "", R"(t, line 3, column "y": 1e+200 is too large)"},
      {"1 1:1\n2 1:-1e200\n", "", "t, row 2: -1e+200 is too large"},
  }));
  write("t", text);
  CHECK_THAT(refusal("hinge train t -o m " + options), ContainsSubstring(message));
}

TEST_CASE_METHOD(Workspace, "Too many classes are counted in full") {
  std::string text = "a,y\n";
  for (int i = 0; i < 15000; ++i) text += "1," + std::to_string(i % 5000) + '\n';
  CHECK_THAT(refusal("hinge train - -o m -l svc", text),
             ContainsSubstring("5000 different values in 15000 rows"));
}

TEST_CASE_METHOD(Workspace, "A huge value in prediction is found past the first batch") {
  out("hinge train - -o m", square);
  CHECK_THAT(refusal("(echo x,y; yes 1,1 | head -n 9000; echo 1,1e200) | hinge predict m"),
             ContainsSubstring(R"(line 9002, column "y")"));
  CHECK_THAT(refusal("(yes 1:1 | head -n 9000; echo 1:1e200) | hinge predict m"),
             ContainsSubstring("row 9001"));
}

TEST_CASE_METHOD(Workspace, "The rows that no hard margin separates are named by their lines") {
  write("t.csv", "Title\n\na,b,y\n1,1,p\n2,1,p\n\n5,5,q\n6,5,q\n1,1,q\n3,1,p\n");
  for (const std::string command : {"train", "train --folds 5", "train -p", "tune"}) {
    CHECK_THAT(refusal("hinge " + command + " t.csv -o m -l hard-margin"),
               ContainsSubstring("t.csv, lines 4, 9: not separable") &&
                   ContainsSubstring("--learner svc"));
  }
  CHECK_THAT(refusal("hinge train - -o m -l hard-margin",
                     read_file(input_path("hard/conflicting-twins.svm"))),
             ContainsSubstring("rows 4, 13: not separable"));
}

}  // namespace hinge::test
