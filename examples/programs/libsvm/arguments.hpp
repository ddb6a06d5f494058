#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/io/files.hpp"

namespace svm {

using hinge::excerpt;
using hinge::fail;
using hinge::Index;
using hinge::MessageParts;
using hinge::require;

/// A command line in LIBSVM's style, which no option library parses: `-w-1 5` has a label in the
/// flag, and `-y -1 1` has two values.
class Arguments {
 public:
  Arguments(const char* program, std::vector<std::string> words)
      : program_(program), words_(std::move(words)) {}

  bool asks_for_help() const {
    return std::ranges::contains(words_, "--help") || (words_.size() == 1 && words_[0] == "-h");
  }

  /// The next flag, or nothing at the end. File names on the way are set aside.
  std::optional<std::string> next_flag() {
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (word.size() > 1 && word[0] == '-') return flags_.emplace_back(word);
      files_.push_back(word);
    }
    return std::nullopt;
  }

  bool has(std::string_view flag) const { return std::ranges::contains(flags_, flag); }

  const std::string& text() {
    require(next_ < words_.size(), {flags_.back(), " needs a value"});
    return words_[next_++];
  }

  double number() {
    const std::string& word = text();
    const std::optional<double> value = hinge::read_number(word);
    require(value.has_value(), {flags_.back(), " needs a number, not ", excerpt(word)});
    return *value;
  }

  double number_or_infinity() {
    const char* const word = text().c_str();
    char* end = nullptr;
    if (std::strtod(word, &end) == HUGE_VAL && *end == '\0') return HUGE_VAL;
    --next_;
    return number();
  }

  int integer(int least, int most) {
    const double value = number();
    require(value >= least && value <= most && value == static_cast<int>(value),
            {flags_.back(), " needs a whole number from ", least, " to ", most, ", not ", value});
    return static_cast<int>(value);
  }

  [[noreturn]] void refuse_flag() const {
    fail({"unknown option ", excerpt(flags_.back()), "; --help lists the options"});
  }

  /// The file names, once all flags are read. `wanted` describes them.
  const std::vector<std::string>& files(Index least, Index most, std::string_view wanted) const {
    require(std::ssize(files_) >= least && std::ssize(files_) <= most,
            {"expected ", wanted, ", but found ", files_.size(), " file names; see --help"});
    return files_;
  }

  void warn(MessageParts text) const {
    std::fprintf(stderr, "%s: warning: %s\n", program_, hinge::join(text).c_str());
  }

 private:
  const char* program_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
  std::vector<std::string> flags_;
  std::vector<std::string> files_;
};

/// Refuses, before any work is done, an output that would destroy an input or cannot be written.
inline void check_output(const std::filesystem::path& output, const std::filesystem::path& input) {
  namespace fs = std::filesystem;
  std::error_code absent;
  require(!fs::is_regular_file(output, absent) || !fs::equivalent(output, input, absent),
          {"writing ", output.string(), " would destroy the input ", input.string()});
  hinge::check_writable(output);
}

}  // namespace svm
