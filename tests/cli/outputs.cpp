#include <algorithm>
#include <utility>

#include "cli/workspace.hpp"

namespace hinge::test {
namespace {

int occurrences(const std::string& text, std::string_view part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The least and the greatest x on the page, for each outline of this style.
std::vector<std::pair<double, double>> outline_spans(const std::string& svg,
                                                     std::string_view style) {
  std::vector<std::pair<double, double>> spans;
  for (const std::string& line : lines_of(svg)) {
    if (!line.contains(style) || !line.contains('Z')) continue;
    std::istringstream numbers(line.substr(line.find('M') + 1));
    auto& [least, greatest] = spans.emplace_back(1e9, -1e9);
    for (double x = 0, y = 0; numbers >> x >> y;) {
      least = std::min(least, x);
      greatest = std::max(greatest, x);
    }
  }
  return spans;
}

void check_same_numbers(const std::string& actual, const std::string& expected) {
  const std::vector<std::string> ours = lines_of(expected);
  const std::vector<std::string> theirs = lines_of(actual);
  REQUIRE(theirs.size() == ours.size());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    CHECK_THAT(std::stod(theirs[i]), WithinAbs(std::stod(ours[i]), 0.01));
  }
}

}  // namespace

TEST_CASE_METHOD(Workspace, "The picture of the square has its margins through the points") {
  write("t.csv", replaced(square, "x,y,side", "<script>,a&b,side") + "3,0,1\n");
  out("hinge train t.csv -o m -l hard-margin -k linear && hinge plot m t.csv -o p.svg");
  const std::string svg = read("p.svg");
  CHECK_THAT(svg,
             ContainsSubstring(">&lt;script&gt;</text>") && ContainsSubstring(">a&amp;b</text>"));
  CHECK(occurrences(svg, "<polygon") == 3 + 1);  // The class 1, and its legend.

  // The axis runs from -1 to 3, with 8% to spare at each end, over 620 pixels from 96.
  const auto page_x = [](double x) { return 96 + 620 * (x + 1.32) / 4.64; };
  const auto margins = outline_spans(svg, "stroke-dasharray");
  REQUIRE(margins.size() == 2);
  CHECK_THAT(margins[0].second, WithinAbs(page_x(-1), 0.5));
  CHECK_THAT(margins[1].first, WithinAbs(page_x(1), 0.5));
  CHECK_THAT(outline_spans(svg, R"(stroke-width="2.4")").at(0).second, WithinAbs(page_x(0), 0.5));
  CHECK_THAT(svg, ContainsSubstring(R"(<circle cx="138.8" cy="121.1" r="13.0" fill="none")") ||
                      ContainsSubstring(R"(<circle cx="138.8" cy="534.9" r="13.0" fill="none")"));
}

TEST_CASE_METHOD(Workspace, "Other models and the search are drawn, or refused with the cause") {
  write("t.csv", lattice(60, true));
  out("hinge tune t.csv -o m -c 1,10,100 -g 0.1,1 --no-refine");
  out("hinge plot m --grid -o grid.svg && hinge plot m t.csv -o ranges.svg");
  CHECK(occurrences(read("grid.svg"), R"(stroke="white" stroke-width="1.5")") >= 6);
  CHECK_THAT(out("hinge plot m -o /dev/stdout"), ContainsSubstring("support vector"));
  CHECK_THAT(read("ranges.svg"), ContainsSubstring(" and up</text>"));
  out("hinge train - -o m", fruit);
  CHECK_THAT(refusal("hinge plot m -o p.svg"), ContainsSubstring("two features"));
  CHECK_THAT(refusal("hinge plot m --grid -o p.svg"), ContainsSubstring("hinge tune"));
}

TEST_CASE_METHOD(Workspace, "The heat map of a race marks the points that were dropped early") {
  write("t.csv", lattice(4200, false));
  out("hinge tune t.csv -o raced -k linear && hinge tune t.csv -o full -k linear --no-race");
  CHECK_THAT(out("hinge plot raced --grid -o /dev/stdout"),
             ContainsSubstring("dropped early") && !ContainsSubstring("rows ="));
  CHECK_THAT(out("hinge plot full --grid -o /dev/stdout"), !ContainsSubstring("dropped early"));
}

TEST_CASE_METHOD(Workspace, "A model exported to C predicts as the model does") {
  const bool quantity = GENERATE(false, true);
  write("t.csv", lattice(90, quantity));
  write("new.svm", lattice(300, quantity, true));
  out("hinge train t.csv -o m && hinge export m -o m.h");
  const std::string expected = out("hinge predict m new.svm");

  write("main.c", std::string(R"(#include <stdio.h>
#include "m.h"
int main(void) {
  double y, x[2];
  while (scanf("%lf 1:%lf 2:%lf", &y, &x[0], &x[1]) == 3) )") +
                      (quantity ? R"(printf("%.17g\n", model_predict(x));)"
                                : "puts(model_labels[model_predict(x)]);") +
                      "\n}\n");
  check_same_numbers(
      out("cc -std=c99 -pedantic -Wall -Werror main.c -lm -o main && ./main < new.svm"), expected);
}

TEST_CASE_METHOD(Workspace, "A model exported for LIBSVM predicts as the model does") {
  need_program("svm-predict");
  const bool quantity = GENERATE(false, true);
  write("t.csv", lattice(90, quantity));
  write("new.svm", lattice(300, quantity, true));
  out("hinge train t.csv -o m && hinge export m -o m.libsvm");
  out("svm-scale -r m.libsvm.range new.svm > scaled && svm-predict scaled m.libsvm theirs");
  check_same_numbers(read("theirs"), out("hinge predict m new.svm"));
}

TEST_CASE_METHOD(Workspace, "Export says how text labels and categories are numbered") {
  out("hinge train - -o m", fruit);
  const json exported = report("hinge export m -o m.libsvm");
  CHECK(exported["labels"][1] == json{{"class", "pear"}, {"libsvm_label", 1}});
  CHECK(exported["features"][4] == json{{"feature", "colour=red"}, {"index", 5}});
}

TEST_CASE_METHOD(Workspace, "No output replaces an input") {
  write("t.csv", square);
  out("hinge train t.csv -o m && ln -s t.csv link.svg && cp m x.range");
  const std::string model = read("m");
  for (const char* command :
       {"hinge train t.csv -o ./t.csv", "hinge train - -o t.csv < t.csv",
        "hinge tune - --test t.csv -o t.csv", "hinge predict m t.csv -o t.csv",
        "hinge predict m t.csv >> t.csv", "hinge predict m t.csv -o m",
        "hinge plot m t.csv -o link.svg", "hinge export m -o m", "hinge export x.range -o x"}) {
    CHECK_THAT(refusal(command), ContainsSubstring("would overwrite the input"));
  }
  CHECK(read("t.csv") == square);
  CHECK(read("m") == model);
}

TEST_CASE_METHOD(Workspace, "A failure or an interruption leaves the old file whole") {
  write("old", "old");
  out("hinge train - -o m", square);
  CHECK_THAT(refusal("hinge predict m -o old", "x,y\n1,1\n1,oops\n"), ContainsSubstring("oops"));
  CHECK_THAT(refusal("hinge train - -o no/such/m", square),
             ContainsSubstring("cannot write no/such/m"));
  CHECK_THAT(refusal("hinge predict m > /dev/full", square), ContainsSubstring("standard output"));
  CHECK(
      run(R"((echo x,y; yes 1,1) | timeout --preserve-status -s INT 0.3 "$hinge_path" predict m -o old)")
          .status == 130);
  CHECK(read("old") == "old");
  CHECK(out("ls -A") == "m\nold\n");
}

}  // namespace hinge::test
