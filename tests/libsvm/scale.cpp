#include <string>

#include "support/synthetic.hpp"
#include "workshop.hpp"

namespace hinge::test {
namespace {

TEST_CASE("svm-scale prints LIBSVM's bytes, from either side's range file") {
  const std::string flags = GENERATE("", "-l 0", "-l 2 -u 10 -y -1 1");
  Dice dice(1);
  Eigen::MatrixXd x = dice.matrix(60, 8, 0.5) * 100;
  x.col(1).setConstant(4);
  x.col(2) = x.col(2).cwiseAbs();
  x.col(3) = x.col(3).cwiseSign();
  x.col(7).head(40).setZero();
  const Eigen::VectorXd y = dice.matrix(60, 1);
  const Workshop shop;
  shop.write_rows("train", x.topRows(40), y.head(40));
  shop.write_rows("test", x.bottomRows(20), y.tail(20));
  CHECK(shop.run(ours, "svm-scale " + flags + " -s @ours @train") ==
        shop.run(theirs, "svm-scale " + flags + " -s @theirs @train"));
  const std::string expected = shop.run(theirs, "svm-scale -r @theirs @test");
  CHECK(shop.run(theirs, "svm-scale -r @ours @test") == expected);
  CHECK(shop.run(ours, "svm-scale -r @theirs @test") == expected);
}

TEST_CASE("svm-scale takes feature 0, huge indices and a pipe") {
  const Workshop shop;
  shop.write("data", "1 0:4 2000000000:1\n2 2000000000:3\n3 0:1 2000000000:2\n");
  const std::string expected = "1 0:1 2000000000:-1 \n2 0:-1 2000000000:1 \n3 0:-0.5 \n";
  CHECK(shop.run(ours, "svm-scale -s @range @data") == expected);
  CHECK(shop.run(ours, "svm-scale -r @range @data") == expected);
  CHECK(run_program({"sh", "-c", R"(cat | "$0" /dev/stdin)", program_path("svm-scale").string()},
                    shop.read("data"))
            .out == expected);
}

TEST_CASE("svm-scale says what it cannot honour") {
  const Workshop shop;
  shop.write("data", "1 1:1 2:5\n2 1:3\n");
  shop.write("range", "x\n0 1\n1 1 3\n");
  const ProgramResult result = shop.attempt(ours, "svm-scale -l -1 -r @range @data");
  CHECK(result.out == "1 \n2 1:1 \n");
  CHECK_THAT(result.err, ContainsSubstring("differ from those on the command line") &&
                             ContainsSubstring("the first at index 2"));
  CHECK_THAT(shop.refusal("svm-scale -y 0 1 -r @range @data"),
             ContainsSubstring("no range for the labels"));
  CHECK_THAT(shop.refusal("svm-scale -l 1 @data"), ContainsSubstring("-l must be below -u"));
  CHECK_THAT(shop.refusal("svm-scale -s @a -r @range @data"), ContainsSubstring("together"));
  CHECK_THAT(shop.refusal("svm-scale -s @data @data"), ContainsSubstring("would destroy"));
  shop.write("data", "1 1:1\n2 1:x\n");
  CHECK_THAT(shop.refusal("svm-scale -s @range @data"), ContainsSubstring("line 2"));
  CHECK(shop.read("range") == "x\n0 1\n1 1 3\n");
}

}  // namespace
}  // namespace hinge::test
