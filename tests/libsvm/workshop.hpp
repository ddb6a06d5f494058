#pragma once

#include <Eigen/Core>
#include <sstream>
#include <string>
#include <vector>

#include "hinge/core/numbers.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace hinge::test {

/// Whose program to run. LIBSVM's are those on the PATH, and without them the test is skipped.
enum Maker { ours, theirs };

/// A folder in which to run command lines. A word such as @model is a file in it.
class Workshop : public TemporaryFolder {
 public:
  ProgramResult attempt(Maker maker, const std::string& line, std::string_view input = {}) const {
    std::vector<std::string> command;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      command.push_back(word[0] == '@' ? (*this / word.substr(1)).string() : word);
    }
    command[0] = maker == ours ? program_path(command[0]).string() : need_program(command[0]);
    return run_program(command, input);
  }

  /// The output of a command that must succeed.
  std::string run(Maker maker, const std::string& line) const {
    const ProgramResult result = attempt(maker, line);
    INFO(line << '\n' << result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  /// The message of one of our commands that must fail.
  std::string refusal(const std::string& line) const {
    const ProgramResult result = attempt(ours, line);
    INFO(line);
    CHECK(result.status == 1);
    return result.err;
  }

  std::string read(std::string_view name) const { return read_file(*this / name); }

  /// Brings in a public data set under another name.
  void borrow(std::string_view set, std::string_view name) const {
    write(name, read_file(data_path(set)));
  }

  /// Writes rows with one-based indices; a kernel matrix's start with their serial numbers.
  void write_rows(std::string_view name, const Eigen::MatrixXd& x, const Eigen::VectorXd& y,
                  bool serials = false) const {
    std::string text;
    for (Index i = 0; i < x.rows(); ++i) {
      text += number_text(y[i]) + (serials ? " 0:" + number_text(i + 1) : "");
      for (Index j = 0; j < x.cols(); ++j) {
        if (serials || x(i, j) != 0) text += ' ' + number_text(j + 1) + ':' + number_text(x(i, j));
      }
      text += '\n';
    }
    write(name, text);
  }

  /// What svm-predict writes for @test, a row for each line but the heading.
  Eigen::MatrixXd predict(Maker maker, const std::string& model,
                          const std::string& flags = "") const {
    run(maker, "svm-predict " + flags + " @test " + model + " @predicted");
    std::istringstream lines(read("predicted"));
    std::vector<double> values;
    Index rows = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("label")) continue;
      std::istringstream words(line);
      for (double value = 0; words >> value;) values.push_back(value);
      ++rows;
    }
    REQUIRE(rows > 0);
    return Eigen::Map<Eigen::MatrixXd>(values.data(), std::ssize(values) / rows, rows).transpose();
  }
};

/// The number after each occurrence of `key`.
inline std::vector<double> figures(const std::string& text, const std::string& key) {
  std::vector<double> found;
  for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    found.push_back(std::stod(text.substr(at + key.size(), 40)));
  }
  return found;
}

inline double figure(const std::string& text, const std::string& key) {
  INFO(key << " in " << text);
  REQUIRE(figures(text, key).size() == 1);
  return figures(text, key)[0];
}

/// The line that starts with `key`.
inline std::string line_of(const std::string& text, const std::string& key) {
  const std::size_t at = ('\n' + text).find('\n' + key);
  return at == std::string::npos ? "" : text.substr(at, text.find('\n', at) - at);
}

}  // namespace hinge::test
