// Whole jobs, as LIBSVM's users run them.

#include <string>

#include "support/synthetic.hpp"
#include "workshop.hpp"

namespace hinge::test {
namespace {

TEST_CASE("The table of Hsu, Chang and Lin's practical guide") {
  const auto [set, tuned, raw_right, scaled_right, tuned_right] = GENERATE(
      table<std::string, std::string, int, int, int>({{"svmguide1", "-c 2 -g 2", 2677, 3846, 3875},
                                                      {"svmguide3", "-c 128 -g 0.125", 1, 5, 36}}));
  const Workshop shop;
  shop.borrow(set, "train");
  shop.borrow(set + ".t", "test");
  const auto right = [&](const std::string& flags) {
    shop.run(ours, "svm-train " + flags + " @train @model");
    return figure(shop.run(ours, "svm-predict @test @model @out"), "% (");
  };
  CHECK_THAT(right(""), WithinAbs(raw_right, 1));
  shop.write("train", shop.run(ours, "svm-scale -l -1 -u 1 -s @range @train"));
  shop.write("test", shop.run(ours, "svm-scale -r @range @test"));
  CHECK_THAT(right(""), WithinAbs(scaled_right, 1));
  CHECK_THAT(right(tuned), WithinAbs(tuned_right, 1));
}

TEST_CASE("a9a reaches its known objective and accuracy") {
  const Workshop shop;
  shop.borrow("a9a", "train");
  shop.borrow("a9a.t", "test");
  CHECK_THAT(figure(shop.run(ours, "svm-train -c 1 -g 0.05 @train @model"), "obj = "),
             WithinRel(-10725.85, 1e-5));
  CHECK_THAT(figure(shop.run(ours, "svm-predict @test @model @out"), "Accuracy = "),
             WithinAbs(85.09, 0.05));
}

/// What LIBSVM's grid script prints. Debian's copy asks for `python`, which Debian does not have.
std::string grid_search(const std::string& trainer, const std::string& flags,
                        const Workshop& shop) {
  const ProgramResult result = run_program(
      {"sh", "-c", R"(timeout 120 "$4" "$0" -svmtrain "$1" -gnuplot null -out null $2 "$3")",
       need_program("svm-grid"), trainer, flags, (shop / "train").string(),
       need_program("python3")});
  REQUIRE(result.status == 0);
  return result.out;
}

TEST_CASE("LIBSVM's grid script runs on our svm-train") {
  const Synthetic data = clouds(30, 2);
  const Workshop shop;
  shop.write_rows("train", data.x, data.y);
  // With one row to a fold, both trainers see the same folds.
  const std::string flags = "-v 30 -log2c 1,5,2 -log2g 3,-3,-3";
  const std::string found = grid_search(program_path("svm-train").string(), flags, shop);
  CHECK(figures(found, "[local] ").size() == 9);
  CHECK(found == grid_search(need_program("svm-train"), flags, shop));
}

TEST_CASE("A point with no solution gets the worst score") {
  const Workshop shop;
  shop.write("train", "1 1:1\n1 1:1.1\n2 1:-1\n2 1:-1.1\n");
  const ProgramResult result = shop.attempt(ours, "svm-train -t 1 -d 9 -g 1e30 -v 2 @train");
  CHECK(result.status == 1);
  CHECK(result.out == "Cross Validation Accuracy = 0%\n");
  CHECK_THAT(result.err, ContainsSubstring("too large"));
  CHECK(shop.attempt(ours, "svm-train -c -1 -v 2 @train").out.empty());
}

TEST_CASE("The grid script goes on past a point with no solution") {
  const Workshop shop;
  shop.write("train", "1 1:1\n1 1:1.1\n2 1:-1\n2 1:-1.1\n");
  // The script starts in the middle, where the kernel overflows.
  const std::string flags = "-t 1 -d 9 -v 2 -log2c null -log2g 0,200,100";
  const std::string trainer = program_path("svm-train").string();
  CHECK_THAT(grid_search(trainer, flags, shop), ContainsSubstring("\n1.0 100.0\n"));
  CHECK(figures(grid_search(trainer, flags + " -s 3", shop), "[local] ").size() == 3);
}

TEST_CASE("svm-train -v -b 1 copes with a class that a fold's training part lacks") {
  const Workshop shop;
  shop.write("train", "1 1:1\n1 1:1.1\n1 1:1.2\n2 1:9\n");
  // The lone row is wrong whatever happens, and the others have only their own class near them.
  const double accuracy = figure(shop.run(ours, "svm-train -v 4 -b 1 @train"), "Accuracy = ");
  CHECK(accuracy == 75);
  shop.write("train", read_file(input_path("hard/class-of-one.svm")));
  CHECK(figure(shop.run(ours, "svm-train -v 3 -b 1 -w3 2 @train"), "Accuracy = ") > 90);
}

TEST_CASE("svm-predict streams a file of many batches, with or without labels") {
  const Workshop shop;
  shop.write("train", "4 1:-1\n9 1:1\n");
  shop.run(ours, "svm-train -t 0 @train @model");
  std::string labelled;
  std::string bare;
  std::string expected;
  for (int i = 0; i < 100'000; ++i) {
    const std::string row =
        std::string(i % 3 == 0 ? "1:-2 " : "1:0.5 ") + std::to_string(i + 2) + ":1\n";
    labelled += "9 " + row;
    bare += row;
    expected += i % 3 == 0 ? "4\n" : "9\n";
  }
  shop.write("test", labelled);
  CHECK(shop.run(ours, "svm-predict @test @model @out") ==
        "Accuracy = 66.666% (66666/100000) (classification)\n");
  CHECK((shop.read("out") == expected));
  CHECK((shop.attempt(ours, "svm-predict /dev/stdin @model /dev/stdout", bare).out == expected));

  shop.write("test", labelled + "9 1:oops\n");
  CHECK_THAT(shop.refusal("svm-predict @test @model @out"), ContainsSubstring("line 100001"));
  CHECK((shop.read("out") == expected));
}

TEST_CASE("svm-predict gives a tie to the class that the model lists first") {
  // 5 beats 1, 1 beats 3, and 3 beats 5 by the most.
  const Workshop shop;
  shop.write("model",
             "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 0\nrho -1 9 -1\nlabel 5 1 "
             "3\nnr_sv 0 0 0\nSV\n");
  shop.write("test", "5 1:1\n");
  CHECK(shop.predict(GENERATE(ours, theirs), "@model")(0) == 5);
}

TEST_CASE("The programs match features by index, whether or not a file uses index 0") {
  const Workshop shop;
  shop.write("train", "1 0:1\n-1 1:1\n");
  shop.write("test", "0 1:2\n");
  shop.run(ours, "svm-train -t 0 @train @model");
  CHECK_THAT(shop.read("model"), ContainsSubstring("SV\n1 0:1 \n-1 1:1 \n"));
  CHECK(shop.predict(ours, "@model")(0) == -1);
}

TEST_CASE("The model's default name is the training file's, in the current folder") {
  const Workshop shop;
  const ProgramResult result =
      run_program({"sh", "-c", R"(cd "$0" && "$1" -q "$2")", shop.path().string(),
                   program_path("svm-train").string(), input_path("same/clean.svm").string()});
  CHECK((result.out + result.err).empty());
  CHECK(line_of(shop.read("clean.svm.model"), "svm_type") == "svm_type c_svc");
}

TEST_CASE("Mistakes on the command line are named, and no file is harmed") {
  const auto [command, message] = GENERATE(table<std::string, std::string>(
      {{"svm-train -c abc @data @model", "-c needs a number"},
       {"svm-train -c 0,5 @data @model", "-c needs a number"},
       {"svm-train -c -1 @data @model", "C must be above 0"},
       {"svm-train -s 5 @data @model", "from 0 to 4"},
       {"svm-train -v 1 @data", "-v needs a whole number from 2"},
       {"svm-train -z 1 @data @model", "unknown option"},
       {"svm-train @data @model -c", "-c needs a value"},
       {"svm-train -w 2 @data @model", "needs a class's label"},
       {"svm-train -s 3 -w1 2 @data @model", "needs -s 0 or -s 1"},
       {"svm-train -t 4 @data @model", "starts with 0:serial"},
       {"svm-train @data @data", "would destroy"},
       {"svm-train @missing @nowhere/model", "nowhere/model: No such file"},
       {"svm-train @missing @.", "Is a directory"},
       {"svm-train @missing /proc/model", "cannot write /proc/model"},
       {"svm-train @missing @model", "cannot open"},
       {"svm-train @fractions @model", "row 2: the label 1.5 is not a whole number"},
       {"svm-train @alike @model", "only one class"},
       {"svm-predict @data @model", "found 2 file names"},
       {"svm-predict @data @model @model", "would destroy"},
       {"svm-predict @data @model @data", "would destroy"},
       {"svm-predict @model @data @out", "not a LIBSVM model"},
       {"svm-predict -b 1 @data @model @out", "train it with -b 1"}}));
  const Workshop shop;
  shop.write("data", "1 1:1\n2 1:2\n");
  shop.write("fractions", "1 1:1\n1.5 1:2\n");
  shop.write("alike", "1 1:1\n1 1:2\n");
  shop.run(ours, "svm-train @data @model");
  const std::string model = shop.read("model");
  CHECK_THAT(shop.refusal(command), ContainsSubstring(message));
  CHECK(shop.read("model") == model);
  CHECK(shop.read("data") == "1 1:1\n2 1:2\n");
}

TEST_CASE("Flags that have no effect are mentioned, and those after the files count") {
  const Workshop shop;
  shop.write("data", "1 1:1\n2 1:2\n");
  const ProgramResult result = shop.attempt(ours, "svm-train -n 0.1 -w7 2 @data @model -t 0");
  CHECK_THAT(result.err, ContainsSubstring("-n has no effect with -s 0") &&
                             ContainsSubstring("-w7 has no effect"));
  CHECK(line_of(shop.read("model"), "kernel_type") == "kernel_type linear");
}

}  // namespace
}  // namespace hinge::test
