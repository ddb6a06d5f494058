// Tables that invite a wrong reading. The scores are scikit-learn's, behind a StandardScaler.

#include <filesystem>
#include <string>

#include "cli/workspace.hpp"

namespace hinge::test {
namespace {

struct Tables : Workspace {
  Tables() { std::filesystem::copy(input_path("tables"), path()); }
};

TEST_CASE_METHOD(Tables, "A novelty detector watches columns that were steady in training") {
  out(std::string("hinge train steady-columns.csv -o m --nu 0.1 -l ") +
      GENERATE("one-class", "svdd", "svdd -k linear"));
  CHECK(out("hinge predict m steady-columns.new.csv") == "1\n-1\n-1\n");
}

TEST_CASE_METHOD(Tables, "A one-class SVM of centred products is refused with the cure") {
  CHECK_THAT(refusal(std::string("hinge train steady-columns.csv -o m --nu 0.1 -l one-class -k ") +
                     GENERATE("linear", "polynomial")),
             ContainsSubstring("use SVDD or the RBF kernel"));
  out("hinge train steady-columns.csv -o m --nu 0.1 -l svdd -k linear");
  CHECK(out("hinge predict m steady-columns.far.csv") == "1\n-1\n-1\n-1\n-1\n");
}

TEST_CASE_METHOD(Tables, "A column that varies in its last bit is not blown up") {
  const json summary =
      report("hinge train rounding-column.csv -o m --test rounding-column.test.csv");
  CHECK_THAT(summary["test"]["accuracy"], WithinAbs(11.0 / 12, 1e-9));
}

TEST_CASE_METHOD(Tables, "A header of years is not taken for a row") {
  CHECK_THAT(refusal("hinge train year-header.csv -o m"),
             ContainsSubstring("the header or the first row"));
  CHECK(report("hinge train year-header.csv -o m --header")["rows"] == 24);
  const std::string rows = "3,9,4\n2,1,5\n8,8,1\n4,6,3\n7,2,9\n";
  CHECK_THAT(refusal("hinge train - -o m", "450,532,630\n" + rows),
             ContainsSubstring("the header or the first row"));
  CHECK_THAT(refusal("hinge train - -o m",
                     "2023,2019\n900,3100\n2500,800\n4000,1200\n700,2900\n1500,3500\n"),
             ContainsSubstring("the header or the first row"));
  write("t.csv", "2,4,6\n" + rows);
  CHECK(report("hinge train t.csv -o m -l svr")["rows"] == 6);
}

TEST_CASE_METHOD(Tables, "Row numbers without a name, and columns aligned with spaces, are read") {
  const std::string file =
      GENERATE("short-header.csv", "aligned-spaces.data", "aligned-spaces.data --separator space");
  const json summary = report("hinge train -o m " + file);
  CHECK(summary["rows"] == 12);
  CHECK(summary["features"] == 2);
  CHECK(summary["classes"] == json{"no", "yes"});
}

TEST_CASE_METHOD(Tables, "Test labels that are not the classes give an error, and no score") {
  const std::string train = "hinge train period-labels.csv -o m --test ";
  const auto both = ContainsSubstring(R"("yes." looks like another spelling of the class "yes")");
  CHECK_THAT(refusal(train + "period-labels.test.csv"), both);
  CHECK_THAT(refusal("hinge predict m period-labels.test.csv"), both);
  CHECK_THAT(refusal(train + "-", "a,b,answer\n1,1,1\n0,0,0\n"),
             ContainsSubstring(R"(one of the model's classes, "no", "yes")"));
}

TEST_CASE_METHOD(Tables, "A column of names with a number among them is left out") {
  const json summary = report("hinge train names-with-a-number.csv -o m");
  CHECK(summary["features"] == 2);
  CHECK_THAT(summary["notes"][0], ContainsSubstring("\"name\" is left out"));
}

TEST_CASE_METHOD(Tables, "No message advises what would give a wrong model") {
  std::string dated = "day,x,y\n";
  for (int i = 0; i < 90; ++i) {
    dated +=
        std::to_string(1 + i % 15) + "/3/2024," + std::to_string(i) + (i < 45 ? ",p\n" : ",q\n");
  }
  const auto categorical = ContainsSubstring("--categorical");
  CHECK_THAT(out("hinge train - -o m", dated), !categorical);
  CHECK_THAT(refusal("hinge train - -o m", replaced(dated, ",7,", ",seven,")), !categorical);
  std::string patchy = "day,income,y\n";
  for (int i = 0; i < 200; ++i) {
    patchy += "2024-03-0" + std::to_string(1 + i % 5) + ',' +
              (i % 6 == 0 ? std::to_string(i) : "unknown") + (i < 99 ? ",p\n" : ",q\n");
  }
  CHECK_THAT(refusal("hinge train - -o m", patchy),
             ContainsSubstring("\"unknown\" is not a number") && !categorical);
  CHECK_THAT(out("hinge train - -o m", replaced(patchy, "unknown", "0")),
             ContainsSubstring("\"day\" is left out"));
  CHECK_THAT(refusal("hinge train - -o m", "doors,y\n2,p\n4,q\n5more,q\n2,p\n4,q\n2,p\n"),
             categorical);

  out("hinge train - -o m", fruit);
  const std::string respelled = refusal("hinge predict m", replaced(fruit, "green", "Green"));
  CHECK_THAT(respelled, ContainsSubstring("\"green\"") && !ContainsSubstring("--allow-unseen"));
}

TEST_CASE_METHOD(Tables, "A file with no rows gets no predictions, and a note") {
  out("hinge train - -o m", fruit);
  const ProgramResult result = run("hinge predict m", GENERATE(std::string(), fruit_header));
  CHECK(result.status == 0);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring("has no rows"));
}

}  // namespace
}  // namespace hinge::test
