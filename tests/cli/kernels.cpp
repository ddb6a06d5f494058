#include <string>

#include "cli/workspace.hpp"
#include "hinge/hinge.hpp"

namespace hinge::test {
namespace {

/// Counts of two words. The class says which is commoner.
std::string word_counts() {
  std::string table = "cats,dogs,label\n";
  for (int i = 0; i < 90; ++i) {
    const int cats = i % 10;
    const int dogs = i / 10 < cats ? i / 10 : i / 10 + 1;
    table += join({cats, ",", dogs, cats > dogs ? ",feline\n" : ",canine\n"});
  }
  return table;
}

TEST_CASE("Each kernel that LIBSVM lacks is tuned, saved, applied and exported to C") {
  const Workspace work;
  work.write("counts.csv", word_counts());
  for (int code = int(KernelType::ChiSquared); code < std::ssize(kernel_names); ++code) {
    const std::string name = kernel_names.at(code);
    INFO(name);
    const json report = work.report("hinge tune counts.csv -o model -k " + name);
    CHECK(report["kernel"]["name"] == name);
    CHECK(report["cross_validation"]["accuracy"] > 0.9);
    CHECK_THAT(work.out("hinge predict model -", "cats,dogs\n0,12\n"), ContainsSubstring("canine"));
    work.out("hinge export model -o model.h");
    CHECK_THAT(work.read("model.h"), ContainsSubstring("model_predict"));
    CHECK_THAT(work.refusal("hinge export model -o model.svm"),
               ContainsSubstring("LIBSVM has no " + name + " kernel"));
  }
}

TEST_CASE("A negative value for a histogram kernel is refused by its line and column") {
  const Workspace work;
  work.write("counts.csv", word_counts() + "3,-2,feline\n");
  const std::string train = "hinge train counts.csv -o model -k chi-squared";
  CHECK_THAT(work.refusal(train), ContainsSubstring("line 92") && ContainsSubstring("dogs") &&
                                      ContainsSubstring("--scale unit-range"));
  CHECK(work.report(train + " --scale unit-range")["status"] == "converged");
  CHECK_THAT(work.refusal("hinge train counts.csv -o model -k intersection -g 1"),
             ContainsSubstring("--gamma does not apply"));

  work.write("counts.csv", word_counts());
  work.out(train);
  CHECK_THAT(work.refusal("hinge predict model -", "cats,dogs\n1,2\n-4,1\n"),
             ContainsSubstring("line 3") && ContainsSubstring("cats") &&
                 ContainsSubstring("no negative values"));
}

TEST_CASE("The program shows and applies the library's model of a sum of kernels") {
  const Workspace work;
  const Eigen::MatrixXd x{{0, 1}, {1, 0}};
  save_model(work / "model", train(SoftMargin{}, Rbf{2} + 0.5 * Linear{}, x, std::vector{3, 4}));
  CHECK(work.report("hinge inspect model")["kernel"]["formula"] ==
        "(rbf(gamma = 2) + 0.5 * linear)");
  CHECK_THAT(work.out("hinge predict model -", "4 1:2 2:0.1\n"), ContainsSubstring("4"));
}

}  // namespace
}  // namespace hinge::test
