#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "hinge/io/libsvm_data.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

Dataset read_text(const std::string& text, int threads = 0) {
  std::istringstream stream(text);
  return read_libsvm(stream, "text", threads);
}

/// The rows as clean text, with column j written as (j + 1) / step.
std::string as_text(const Dataset& data, Index step = 1) {
  std::ostringstream text;
  text.precision(12);
  for (Index i = 0; i < data.x.rows(); ++i) {
    if (data.y.size() > 0) text << data.y[i];
    for (decltype(data.x)::InnerIterator entry(data.x, i); entry; ++entry) {
      text << ' ' << (entry.index() + Index{1}) / step << ':' << entry.value();
    }
    text << '\n';
  }
  return text.str();
}

std::string batches_as_text(const std::string& text, LabelColumn labels) {
  std::istringstream stream(text);
  std::string rows;
  read_libsvm_batches(
      stream, "text", [&](const Dataset& batch) { rows += as_text(batch); }, labels);
  return rows;
}

/// Over a megabyte of rows of uneven length, so that lines straddle blocks and pieces.
std::string many_rows(const std::string& line_end) {
  std::string text;
  for (int i = 0; i < 50'000; ++i) {
    text += std::to_string(i);
    for (int j = 1; j <= i % 7; ++j) text += join({" ", i + j, ":", j, ".5"});
    text += line_end;
  }
  return text;
}

constexpr const char* eight_points =
    "1 1:2 2:2.5 4:0.5\n1 1:3 2:3.5\n1 1:3.5 3:-1.25 4:1\n1 2:4.2 3:0.125\n"
    "-1\n-1 1:1 2:0.2\n-1 1:-0.6 2:1.8 3:0.75\n-1 2:-0.9 4:-2\n";

}  // namespace

TEST_CASE("Every spelling of a data file gives the same rows") {
  const std::string name =
      GENERATE("clean", "comments", "explicit-zeros", "exponents-and-plus", "no-final-newline",
               "query-ids", "signed-decimal-labels", "tabs-and-blank-lines", "unsorted-indices",
               "windows-line-ends-and-bom");
  CAPTURE(name);
  const Dataset data = read_libsvm(input_path("same/" + name + ".svm"));
  CHECK(as_text(data) == eight_points);
  CHECK(data.x.cols() == 4);
  CHECK(data.x.isCompressed());
}

TEST_CASE("The first feature is column 0, whatever index the file gives it") {
  CHECK(as_text(read_libsvm(input_path("same/zero-based.svm"), FirstIndex::Zero)) == eight_points);
  const Dataset hashed = read_libsvm(input_path("same/hashed-indices.svm"));
  CHECK(as_text(hashed, 500'000'000) == eight_points);
  CHECK(hashed.x.data().allocatedSize() < 100);
  CHECK(read_text("1 2147483646:1").x.cols() == 2'147'483'646);

  std::istringstream stream("1 0:4\n");
  const auto check = [](const Dataset& batch) { CHECK(as_text(batch) == "1 1:4\n"); };
  read_libsvm_batches(stream, "text", check, LabelColumn::Required, FirstIndex::Zero);
}

TEST_CASE("Index 0 is refused with the cure, unless the reader is told of it") {
  const auto cure = Matches(".*line 2: \"0:3\".*FirstIndex::Zero");
  CHECK_THROWS_WITH(read_text("1 1:2\n1 0:3\n"), cure);
  CHECK_THROWS_WITH(batches_as_text("1:2\n0:3\n", LabelColumn::Optional), cure);
}

TEST_CASE("Explicit zeros count for the width but are not stored") {
  const Dataset data = read_text("1 9:-0 2:1 5:0e7\n");
  CHECK(as_text(data) == "1 2:1\n");
  CHECK(data.x.cols() == 9);
  CHECK(read_text("1\n2\n").x.cols() == 0);
}

TEST_CASE("Files joined end to end read as one") {
  const std::string file = read_file(input_path("same/windows-line-ends-and-bom.svm"));
  CHECK(as_text(read_text(file + file)) == std::string(eight_points) + eight_points);
}

TEST_CASE("A refused file's message gives its name, line, text and cause") {
  const auto [name, message] = GENERATE(table<std::string, std::string>({
      {"missing-label", R"("1:3.5": the label is missing)"},
      {"missing-value", R"("3:": the value is missing)"},
      {"negative-index", R"("-1:3.5": the index is negative)"},
      {"not-a-number", R"("3:nan": the value is not a finite number)"},
      {"overflow", R"("1:1e999": the value is outside the range)"},
      {"repeated-index", R"("1:2": index 1 is repeated)"},
      {"two-labels", R"("1,2": the label must be one number)"},
  }));
  CHECK_THROWS_WITH(read_libsvm(input_path("refused/" + name + ".svm")),
                    ContainsSubstring(name + ".svm, line 3: " + message));
}

TEST_CASE("Other mistakes in a data file are named") {
  using std::string_literals::operator""s;
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "text has no rows"},
      {"# nothing\n\n", "text has no rows"},
      {"cat 1:2", R"("cat": the label is not a number)"},
      {"inf 1:2", "the label is not a finite number"},
      {"5.1,3.5,1.4,setosa", "CSV"},
      {"1 5.1 3.5", R"("5.1": expected index:value)"},
      {"1 1:2,5", "the value has a comma"},
      {"1 1:2:3", "the value is not a number"},
      {"1 1.5:2", "the index is not a whole number"},
      {"1 :2", "the index is not a whole number"},
      {"1 2147483647:1", "the index is over the limit of 2147483646"},
      {"1 18446744073709551617:1", "the index is over the limit"},
      {"1 3:0 1:1 3:7", R"("3:7": index 3 is repeated)"},
      {"1 qid:x 1:1", "the query id"},
      {"1 1:\x1b[2J", R"("1:\x1b[2J")"},
      {"1 1:" + std::string(1000, 'x'), R"(xxx...": the value)"},
      {"\xFF\xFE\x31\0 \0"s, "UTF-16"},
      {"\x1f\x8b\x08\0\0\0\0\0"s, "compressed"},
  }));
  CHECK_THROWS_WITH(read_text(text), ContainsSubstring(message));
}

TEST_CASE("A path that cannot be read says why") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(read_libsvm(folder / "absent"), ContainsSubstring("absent: No such file"));
  CHECK_THROWS_WITH(read_libsvm(folder.path()), ContainsSubstring("Is a directory"));
  std::ifstream unopened(folder / "absent");
  CHECK_THROWS_WITH(read_libsvm(unopened, "absent"), ContainsSubstring("not open"));
}

TEST_CASE("A large file reads alike with any line ends and threads, whole or in batches") {
  const std::string text = many_rows(GENERATE("\n", "\r\n", "\r"));
  const std::string expected = many_rows("\n");
  for (const int threads : {1, 2, 7}) CHECK((as_text(read_text(text, threads)) == expected));
  CHECK((batches_as_text(text, LabelColumn::Required) == expected));
  CHECK_THROWS_WITH(read_text(text + "1 x\n" + text + "1 y\n"),
                    ContainsSubstring(R"(line 50001: "x")"));
  CHECK_THROWS_WITH(batches_as_text(text + "1 x", LabelColumn::Required),
                    ContainsSubstring("line 50001"));
}

TEST_CASE("A CRLF that straddles two reads is one line end") {
  for (std::size_t length = 4090; length < 4100; ++length) {
    CHECK_THROWS_WITH(read_text(std::string(length, '#') + "\r\n1\r\nx"),
                      ContainsSubstring("line 3"));
  }
}

TEST_CASE("A row may be longer than a block, but not endless") {
  std::string row = "1";
  for (int j = 1; j <= 200'000; ++j) row += join({" ", j, ":2"});
  CHECK((as_text(read_text(row + "\r" + row)) == row + "\n" + row + "\n"));

  struct Endless : std::streambuf {
    std::streamsize xsgetn(char* bytes, std::streamsize count) override {
      std::fill_n(bytes, count, ' ');
      return count;
    }
  } spaces;
  std::istream stream(&spaces);
  CHECK_THROWS_WITH(read_libsvm(stream), ContainsSubstring("line 1: longer than the limit"));
}

TEST_CASE("A named pipe reads like a file") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const std::string text = many_rows("\n");
  const std::jthread writer([&] { write_file(folder / "pipe", text); });
  CHECK((as_text(read_libsvm(folder / "pipe")) == text));
}

TEST_CASE("Batches stay small however long the stream is") {
  const std::string text = many_rows("\n");
  std::istringstream stream(text + text + text);
  std::vector<Index> sizes;
  read_libsvm_batches(stream, "text",
                      [&](const Dataset& batch) { sizes.push_back(batch.x.rows()); });
  CHECK(std::ranges::min(sizes) > 0);
  CHECK(std::ranges::max(sizes) < 30'000);
}

TEST_CASE("Where labels are optional, all rows have one or none has") {
  const auto read = [](const char* text) { return batches_as_text(text, LabelColumn::Optional); };
  CHECK(read(eight_points) == eight_points);
  CHECK(read("# new\n2:1 1:3\n1:0\nqid:4 3:1\n\n") == " 1:3 2:1\n\n 3:1\n");
  CHECK(read("").empty());
  CHECK_THROWS_WITH(read("1 1:1\n1:1"), ContainsSubstring("the label is missing"));
  CHECK_THROWS_WITH(read("1:1\n1 1:1"), ContainsSubstring("the first row has no label"));
  CHECK_THROWS_WITH(read("1:1\n\n1:1"), ContainsSubstring("line 2: without labels, a blank line"));
}

TEST_CASE("The public data sets read as the standard library's streams read them") {
  const auto [name, rows, features] = GENERATE(table<std::string, Index, Index>({
      {"a9a.t", 16'281, 123},
      {"cpusmall", 8'192, 12},
      {"reuters", 2'000, 9'947},
      {"sector", 6'412, 55'197},
      {"svmguide1", 3'089, 4},
      {"svmguide2", 391, 20},
      {"svmguide3", 1'243, 22},
      {"w8a", 49'749, 300},
  }));
  const auto path = data_path(name);
  CAPTURE(name);
  const Dataset data = read_libsvm(path);
  REQUIRE(data.x.rows() == rows);
  CHECK(data.x.cols() == features);

  std::ifstream file(path);
  Index entries = 0;
  Index differences = 0;
  std::string line;
  for (Index i = 0; i < rows && std::getline(file, line); ++i) {
    std::istringstream words(line);
    double value = 0;
    words >> value;
    differences += data.y[i] == value ? 0 : 1;
    char colon = 0;
    for (Index j = 0; words >> j >> colon >> value;) {
      entries += value == 0 ? 0 : 1;
      differences += data.x.coeff(i, j - 1) == value ? 0 : 1;
    }
  }
  CHECK(differences == 0);
  CHECK(data.x.nonZeros() == entries);
}

}  // namespace hinge::test
