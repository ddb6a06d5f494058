#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace hinge::test {

using nlohmann::json;

/// Runs shell commands in an empty folder, where `hinge` is the program under test.
class Workspace : public TemporaryFolder {
 public:
  ProgramResult run(const std::string& command, std::string_view input = {}) const {
    return run_program(
        {"sh", "-c", R"(cd "$1" && hinge_path=$2 && hinge() { "$hinge_path" "$@"; } && )" + command,
         "sh", path().string(), program_path("hinge").string()},
        input);
  }

  /// The standard output of a command that must succeed.
  std::string out(const std::string& command, std::string_view input = {}) const {
    const ProgramResult result = run(command, input);
    INFO(command << '\n' << result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  json report(const std::string& command) const { return json::parse(out(command + " --json")); }

  /// The message of a command that must fail without crashing.
  std::string refusal(const std::string& command, std::string_view input = {}) const {
    const ProgramResult result = run(command, input);
    INFO(command << '\n' << result.out << result.err);
    REQUIRE((result.status == 1 || result.status == 2));
    return result.err;
  }

  std::string read(std::string_view name) const { return read_file(*this / name); }
};

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

inline const std::string fruit_header = "size,price,colour,kind\n";
inline const std::string fruit_rows =
    "-1.5,1200.5,red,apple\n"
    "2.25,2100,green,pear\n"
    "-0.5,950,green,apple\n"
    "3,1800.25,dark blue,pear\n"
    "0,1100,red,apple\n"
    "1.75,2500,green,pear\n"
    "-2,1300,dark blue,apple\n"
    "2.5,1950,red,pear\n";
inline const std::string fruit = fruit_header + fruit_rows;
inline const std::string fruit_kinds = "apple\npear\napple\npear\napple\npear\napple\npear\n";

/// The square of the lectures: w = (1, 0), b = 0.
inline const std::string square = "x,y,side\n1,1,1\n1,-1,1\n-1,1,-1\n-1,-1,-1\n";

/// Three classes in stripes, or a smooth quantity, over a lattice; as a table or for LIBSVM.
inline std::string lattice(int rows, bool quantity, bool libsvm = false) {
  std::ostringstream text;
  if (!libsvm) text << "a,b,y\n";
  for (int i = 0; i < rows; ++i) {
    const int a = 1 + i * 37 % 101;
    const int b = 1000 + 10 * (i * 53 % 97);
    const int stripe = (a - 1) / 34;
    const double y = quantity ? 0.5 * a + 0.0125 * b : 2 + 4 * stripe;
    if (libsvm) {
      text << y << " 1:" << a << " 2:" << b << '\n';
    } else {
      text << a << ',' << b << ',' << y << '\n';
    }
  }
  return text.str();
}

}  // namespace hinge::test
