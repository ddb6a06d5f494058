#include <functional>
#include <utility>

#include "cli/workspace.hpp"

namespace hinge::test {
namespace {

/// Rewrites each line, given its number from 0.
std::string each_line(const std::string& text,
                      const std::function<std::string(std::string, int)>& rewrite) {
  std::string result;
  int number = 0;
  for (const std::string& line : lines_of(text)) result += rewrite(line, number++) + '\n';
  return result;
}

std::string row_numbered(const std::string& name, const std::string& quote) {
  return each_line(fruit, [&](const std::string& line, int n) {
    return (n == 0 ? name : quote + std::to_string(n) + quote + ',') + line;
  });
}

std::vector<std::pair<std::string, std::string>> forms_of_fruit() {
  const std::string semicolons = replaced(fruit, ",", ";");
  const auto quote_all = [](const std::string& line, int) {
    return '"' + replaced(line, ",", "\",\"") + '"';
  };
  return {
      {"CRLF and a byte-order mark", "\xEF\xBB\xBF" + replaced(fruit, "\n", "\r\n")},
      {"CR", replaced(fruit, "\n", "\r")},
      {"no last line end", fruit.substr(0, fruit.size() - 1)},
      {"tabs", replaced(fruit, ",", "\t")},
      {"pipes", replaced(fruit, ",", "|")},
      {"semicolons", semicolons},
      {"decimal commas", replaced(semicolons, ".", ",")},
      {"decimal commas, no header", replaced(replaced(fruit_rows, ",", ";"), ".", ",")},
      {"quoted decimal commas", replaced(each_line(fruit, quote_all), ".", ",")},
      {"thousands points", replaced(replaced(semicolons, ".", ","), ";2100", ";2.100")},
      {"thousands spaces", replaced(replaced(semicolons, ".", ","), "1200", "1\u00A0200")},
      {"thousands commas and currency", replaced(fruit, "1200.5", "\"$1,200.50\"")},
      {"other minus signs",
       replaced(replaced(replaced(fruit, "-1.5", "−1.5"), "-0.5", "(0.5)"), "-2", "2-")},
      {"percent and exponents", replaced(replaced(fruit, "2.25", "225%"), "950", "9.5E+02")},
      {"quotes", "\xEF\xBB\xBF" + each_line(fruit, quote_all)},
      {"spaces", replaced(fruit, ",", " , ")},
      {"blank rows", "\n" + replaced(fruit, "pear\n", "pear\n\n  \n,,,\n")},
      {"a title", "Fruit, \"as sold\" in 2024\n\n" + fruit},
      {"a padded title", "Fruit,,,\nExported,2024,,\n,,,\n" + fruit},
      {"a title and no header", "Fruit\n" + fruit_rows},
      {"Excel's sep line", "sep=;\n" + semicolons},
      {"comments", "# made by a script\n# " + fruit},
      {"no header", fruit_rows},
      {"a trailing separator", replaced(fruit, "\n", ",\n")},
      {"a trailing separator, no header", replaced(fruit_rows, "\n", ",\n")},
      {"an empty column", replaced(fruit, ",", ",,")},
      {"pandas' row numbers", row_numbered(",", "")},
      {"pandas' row numbers, read and saved", row_numbered("Unnamed: 0,", "")},
      {"R's write.csv", row_numbered("\"\",", "\"")},
      {"R's write.table", replaced(row_numbered("", "\""), ",", "\t")},
      {"row numbers with no name", row_numbered("", "")},
      {"aligned with spaces",
       each_line(
           replaced(replaced(fruit, "dark blue", "\"dark blue\""), ",", "   "),
           [](const std::string& line, int n) { return std::string(n % 3, ' ') + line + " "; })},
      {"the same with a trailing separator", replaced(row_numbered("", ""), "\n", ",\n")},
      {"an ID column", row_numbered("Id,", "")},
      {"a quote in a name", replaced(fruit, "size", "size (\")")},
      {"a line break in a name", replaced(fruit, "size", "\"size\n(cm)\"")},
  };
}

}  // namespace

TEST_CASE_METHOD(Workspace, "Every form of a table gives the clean file's model") {
  const std::string command = "hinge train t.csv -o m >/dev/null && hinge predict m t.csv -d";
  write("t.csv", fruit);
  const std::string expected = out(command);
  REQUIRE(out("hinge predict m t.csv") == fruit_kinds);
  for (const auto& [name, text] : forms_of_fruit()) {
    INFO(name);
    write("t.csv", text);
    CHECK(out(command) == expected);
  }
}

TEST_CASE_METHOD(Workspace, "A table is the LIBSVM file of its numbers and one-hot categories") {
  write("t.csv", "n,colour,y\n0.5,red,1\n2,blue,2\n-1,green,1\n3,red,2\n");
  write("t.svm", "1 1:0.5 4:1\n2 1:2 2:1\n1 1:-1 3:1\n2 1:3 4:1\n");
  out("hinge train t.csv -o table && hinge train t.svm -o sparse");
  CHECK(out("hinge predict table t.csv -d") == out("hinge predict sparse t.svm -d"));
  CHECK(out("hinge predict sparse", "0.5,0,0,1\n2,1,0,0\n") == "1\n2\n");
}

TEST_CASE_METHOD(Workspace, "A doubtful table is refused with the place and the way out") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {replaced(fruit, "950", "about 950"),
       R"(line 4, column "price": "about 950" is not a number)"},
      {replaced(fruit, "-1.5", "#DIV/0!"), R"(line 2, column "size": "#DIV/0!" is not a number)"},
      {replaced(fruit, "950", "inf"), "--ignore price"},
      {replaced(fruit, "950", ""), R"(line 4, column "price": the empty cell is a missing number)"},
      {replaced(fruit, "950", "NA"), "--fill-missing"},
      {replaced(fruit_rows, "-1.5", "NA"), R"(line 1, column 1: "NA" is a missing number)"},
      {replaced(fruit_rows, "-1.5", "oops"), "--header or --no-header"},
      {replaced(fruit, "950,green,apple", "950,green,"),
       R"(line 4, column "kind": the empty cell)"},
      {replaced(fruit, "950,green,apple", "950,green,Apple"),
       R"("Apple" looks like another spelling)"},
      {replaced(fruit, "950,green,apple", "950,green"),
       "line 4: the row that starts with \"-0.5\" has 3 cells"},
      {replaced(fruit, "1200.5", "1,200.5"),
       "line 2: the row that starts with \"-1.5\" has 5 cells"},
      {"1,2\n" + fruit_rows, "line 1: the row that starts with \"1\" has 2 cells"},
      {replaced(fruit, "950,green", "950,\"green"), "line 4: a quote is misplaced or never closed"},
      {fruit + fruit, "line 10: the header is repeated"},
      {fruit_header + "cm,EUR,name,name\n" + fruit_rows, R"(line 2, column "size": "cm")"},
      {replaced(fruit, "price", "size"), "columns 1 and 2 are both called \"size\""},
      {replaced(fruit, "price", ""), "column 2 has values but no name"},
      {replaced(fruit, "dark", "d\xE4rk"), "is not UTF-8"},
      {replaced(replaced(fruit, "950", "$950"), "1100", "€1100"), "one currency"},
      {"a,y\n$1,p\n-€2,q\n", "one currency"},
      {replaced(replaced(fruit, ",", ";"), "2.25", "2,25"), "\"2,25\" has a decimal comma"},
      {"a;y\n1.250;p\n2.500;q\n", "may be 1.25 or 1250; say which with --decimal"},
      {"a,y\n\"1,250\",p\n\"2,500\",q\n", "may be 1250 or 1.25; say which with --decimal"},
      {"mass,y\n1 kg,p\n2 kg,q\n3 kg,p\n1 kg,q\n", "is a number with a unit"},
      {"a b y\n1 2 p\n3 4 q\n", "--separator"},
      {fruit_header, "has a header but no rows"},
      {"", "has no rows"},
      {std::string("\xFF\xFEx\0,\0y\0", 8), "UTF-16"},
      {"PK\3\4", "save the sheet as CSV"},
      {read_file(input_path("tables/table.arff")), "ARFF"},
      {"[\n  {\n    \"a\": 1,\n    \"y\": \"p\"\n  }\n]\n", "is JSON"},
      {"{\"a\": 1, \"y\": \"p\"}\n{\"a\": 2, \"y\": \"q\"}\n", "JSON Lines"},
      {"a,y\n7,1,p\n3,2,q\n9,3,p\n", "the header has 2 names, but the rows have 3 cells"},
      {replaced(fruit, "950,green", "950,7"),
       R"(line 4, column "colour": "7" is a number, but 7 of)"},
  }));
  write("t.csv", text);
  CHECK_THAT(refusal("hinge train t.csv -o m"), ContainsSubstring(message));
  CHECK_FALSE(std::filesystem::exists(*this / "m"));
}

TEST_CASE_METHOD(Workspace, "A column with neither name nor values is nothing to learn from") {
  CHECK_THAT(refusal("hinge train - -o m --ignore a", "a,,y\n1,,p\n2,,q\n"),
             ContainsSubstring("no column to learn from"));
}

TEST_CASE_METHOD(Workspace, "The ways out work") {
  const auto mean_of = [&](const std::string& text, const std::string& options) {
    out("hinge train - -o m " + options, text);
    return report("hinge inspect m")["columns"][0]["mean"];
  };
  CHECK(mean_of("a;y\n1.250;p\n2.500;q\n", "--decimal point") == 1.875);
  CHECK(mean_of("a;y\n1.250;p\n2.500;q\n", "--decimal comma") == 1875);
  CHECK(mean_of("a y\n1 p\n3 q\n", "--separator space") == 2);
  CHECK(mean_of(",0,1\n0,1,0\n1,3,1\n", "") == 2);  // As pandas names columns.
  CHECK(mean_of("2019,y\n1,p\n3,q\n", "--header") == 2);
  CHECK(mean_of("a,b,c,y\nx,1,2,p\n1,y,4,q\n", "--ignore a,b") == 3);
  CHECK(mean_of("doors,y\n2,p\n5more,q\n", "--categorical doors").is_null());
  CHECK(mean_of("a,y\n1,p\n,p\n5,q\nNA,q\n", "--fill-missing") == 3);
  CHECK(out("hinge predict m -d", "a\n?\n") == out("hinge predict m -d", "a\n3\n"));
}

TEST_CASE_METHOD(Workspace, "A column with a value for each row is left out, and that is said") {
  write("t.csv", row_numbered("name,", "n"));
  const json summary = report("hinge train t.csv -o m");
  CHECK(summary["features"] == 5);
  CHECK_THAT(summary["notes"][0], ContainsSubstring("\"name\" is left out"));
  CHECK(report("hinge train t.csv -o m --categorical name")["features"] == 13);
  CHECK_THAT(refusal("hinge train t.csv -o m --label name"), ContainsSubstring("looks like an ID"));

  std::string dated = "day,x,y\n";
  for (int i = 0; i < 90; ++i) {
    dated +=
        std::to_string(1 + i % 15) + "/3/2024," + std::to_string(i) + (i < 45 ? ",p\n" : ",q\n");
  }
  write("t.csv", dated);
  CHECK(report("hinge train t.csv -o m")["features"] == 1);
}

TEST_CASE_METHOD(Workspace, "Lines are counted through blocks, blank rows and quoted line breaks") {
  std::string text = "a,note,y\r\n";
  for (int i = 0; i < 30000; ++i) text += "1,\"two\r\nlines\",p\r\n\r\n";
  CHECK_THAT(refusal("hinge train - -o m", text + "x,z,q\r\n"),
             ContainsSubstring("line 90002, column \"a\""));
}

}  // namespace hinge::test
