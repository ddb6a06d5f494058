#include <cmath>

#include "cli/workspace.hpp"

namespace hinge::test {

TEST_CASE_METHOD(Workspace, "Prediction finds the model's columns by name, else by position") {
  write("t.csv", fruit);
  out("hinge train t.csv -o m");
  const std::string expected =
      out("hinge predict m -d", "size,price,colour\n3,1800,red\n-1,900,green\n");
  for (const char* text : {"colour,extra,Price ,SIZE\nred,x,1800,3\ngreen,y,900,-1\n",
                           "kind;price;size;colour\n;1800;3;red\n;900;-1;green\n",
                           "3,1800,red\n-1,900,green\n", "3,1800,red,pear\n-1,900,green,apple\n"}) {
    CHECK(out("hinge predict m - -d", text) == expected);
  }
  CHECK_THAT(refusal("hinge predict m", "size,colour\n3,red\n"),
             ContainsSubstring("needs: \"price\""));
  CHECK_THAT(refusal("hinge predict m", "3,red\n"),
             ContainsSubstring("has 2 columns, but the model reads 3"));
  CHECK_THAT(refusal("hinge predict m", "1 1:3\n"), ContainsSubstring("text column \"colour\""));
}

TEST_CASE_METHOD(Workspace, "The label may be any column, and one column may have decimal commas") {
  out("hinge train - -o m --label y", "y,x\nlow,1\nlow,2\nhigh,3\nhigh,4\n");
  CHECK(out("hinge predict m", "x\n1,5\n3,5\n2,25\n") == "low\nhigh\nlow\n");
  CHECK(out("hinge predict m", "high,1\nlow,4\n") == "low\nhigh\n");
  CHECK_THAT(refusal("hinge train - -o m --label z", fruit), ContainsSubstring("it has \"size\""));
}

TEST_CASE_METHOD(Workspace, "A category that training never saw is refused, or taken as none") {
  write("t.csv", "colour,y\nblue,1\nblue,1\nred,2\nred,2\n");
  out("hinge train t.csv -o m -k linear -c 10");
  CHECK_THAT(refusal("hinge predict m", "colour\nred\nteal\n"),
             ContainsSubstring(R"(line 3, column "colour": "teal" is not one of the categories)"));
  const ProgramResult result = run("hinge predict m -d --allow-unseen --json", "colour\nteal\n");
  CHECK_THAT(json::parse(result.out)["decision_values"]["2 vs 1"], WithinAbs(0, 1e-6));
  CHECK_THAT(result.err, ContainsSubstring("never saw: 1"));
}

TEST_CASE_METHOD(Workspace, "Scores go to standard error, and count labels that the model lacks") {
  out("hinge train - -o m -l hard-margin -k linear", square);
  const ProgramResult result =
      run("hinge predict m --json", "x,y,side\n2,0,+1\n3,0,1.0\n-2,0,1\n-2,0,-1\n5,0,7\n5,0,\n");
  CHECK(lines_of(result.out).size() == 6);
  const json scores = json::parse(result.err);
  CHECK(scores["accuracy"] == 0.6);
  CHECK(scores["unlabelled_rows"] == 1);
  CHECK(scores["confusion_matrix"]["counts"] == json{{1, 0, 0}, {1, 2, 0}, {0, 1, 0}});
  CHECK(run("hinge predict m", "x,y\n2,0\n").err.empty());
}

TEST_CASE_METHOD(Workspace, "A quantity's scores follow their definitions") {
  out("hinge train - -o m -k linear -c 1000 --epsilon 0 --tolerance 1e-8", "x,y\n1,2\n2,4\n3,6\n");
  const json scores = json::parse(run("hinge predict m --json", "x,y\n1,3\n2,4\n3,8\n").err);
  CHECK_THAT(scores["r_squared"], WithinAbs(1 - 5.0 / 14, 1e-6));
  CHECK_THAT(scores["rms_error"], WithinAbs(std::sqrt(5.0 / 3), 1e-6));
  CHECK_THAT(scores["mean_absolute_error"], WithinAbs(1, 1e-6));
}

TEST_CASE_METHOD(Workspace, "Probabilities sum to one, and the greatest is predicted") {
  write("t.csv", lattice(90, false));
  out("hinge train t.csv -o plain && hinge tune t.csv -o m -p -c 1,10 -g 1");
  CHECK_THAT(refusal("hinge predict plain t.csv -p"), ContainsSubstring("--probabilities"));
  CHECK(lines_of(out("hinge predict m t.csv -p"))[0] ==
        "prediction,probability of 2,probability of 6,probability of 10");
  for (const std::string& line : lines_of(out("hinge predict m t.csv -p -d --json"))) {
    const json row = json::parse(line);
    double sum = 0;
    for (const json& p : row["probabilities"]) {
      sum += p.get<double>();
      CHECK(p <= row["probabilities"][row["prediction"].get<std::string>()]);
    }
    CHECK_THAT(sum, WithinAbs(1, 1e-9));
    CHECK(row["decision_values"].size() == 3);
  }
}

TEST_CASE_METHOD(Workspace, "Labels come back as written, and stay text") {
  const auto printed = [&](const std::string& cell, const std::string& options = "") {
    out("hinge train - -o m", "x,y\n1," + cell + "\n2," + cell + "\n8," +
                                  (cell[0] == '0' || cell == "-3" ? "5" : "other") + '\n');
    return out("hinge predict m " + options, "x\n1\n");
  };
  CHECK(printed("007") == "007\n");
  CHECK(printed("-3") == "-3\n");
  CHECK(printed("-") == "-\n");
  CHECK(printed("cafe\u0301") == "café\n");
  CHECK(printed(R"("a, ""b""")") == "\"a, \"\"b\"\"\"\n");
  CHECK(printed("=1+1") == "'=1+1\n");
  CHECK(printed("@home") == "'@home\n");
  CHECK(printed("\"two\nlines\"") == "two\\nlines\n");
  CHECK(printed("\x1b[31mred") == "\\x1b[31mred\n");
  CHECK(out("hinge inspect m").find('\x1b') == std::string::npos);
  CHECK(json::parse(printed("\"=\x1b\"\"\\\"", "--json"))["prediction"] == "=\x1b\"\\");
}

TEST_CASE_METHOD(Workspace, "Predictions come while the input is still open") {
  out("hinge train - -o m", square);
  CHECK(out("(echo x,y; yes 2,0) | hinge predict m 2>/dev/null | head -n 1") == "1\n");
  CHECK(out("yes '1:-2 2:1' | hinge predict m 2>/dev/null | head -n 1") == "-1\n");
}

}  // namespace hinge::test
