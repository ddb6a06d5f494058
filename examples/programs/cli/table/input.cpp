#include "table/input.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "hinge/io/files.hpp"
#include "hinge/io/text_blocks.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

bool has_enough_lines(std::string_view text) {
  return std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) >= 40;
}

/// Whether a word starts with digits and a colon.
bool has_indexed_value(std::string_view line) {
  for (auto colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
    const std::size_t start = line.substr(0, colon).find_last_not_of("0123456789") + 1;
    if (start < colon && (start == 0 || line[start - 1] == ' ' || line[start - 1] == '\t')) {
      return true;
    }
  }
  return false;
}

/// Formats whose lines would otherwise be taken for a table's rows.
void refuse_other_formats(const std::string& name, std::string_view head) {
  if (head.starts_with("PK\3\4") || head.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("{} is a workbook or an archive; save the sheet as CSV UTF-8", name);
  }
  if (head.starts_with("\uFEFF")) head.remove_prefix(3);
  while (head.starts_with('%') || head.find_first_of(" \t\r\n") == 0) {
    head.remove_prefix(head[0] == '%' ? std::min(head.find_first_of("\r\n"), head.size()) : 1);
  }
  std::string start(head.substr(0, 80));
  std::erase_if(start, [](unsigned char c) { return c <= ' '; });
  if (folded(start).starts_with("@relation"))
    refuse("{} is in Weka's ARFF format; save it as CSV", name);
  const bool nested_numbers = start.starts_with("[[") && start.find_first_of("-0123456789") == 2;
  for (const char* opening : {"{\"", "[{", "[\"", "[[\""}) {
    if (nested_numbers || start.starts_with(opening))
      refuse("{} is JSON or JSON Lines; convert it to CSV", name);
  }
}

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)), source_(std::cin.rdbuf()) {
  if (path != "-") {
    if (std::filesystem::is_directory(path)) refuse("{} is a folder, not a data file", name_);
    file_ = open_for_reading(path);
    source_ = file_.rdbuf();
    if (std::filesystem::is_regular_file(path)) {
      size_ = static_cast<double>(std::filesystem::file_size(path));
    }
  } else if (::isatty(STDIN_FILENO) != 0) {
    refuse("name a data file, or send one to standard input");
  }
  while (!ended_ && !has_enough_lines(head_) && std::ssize(head_) < max_line_bytes) {
    const Index kept = std::ssize(head_);
    const Index wanted = std::max<Index>(kept, 1 << 16);
    head_.resize(kept + wanted);
    head_.resize(kept + source_->sgetn(&head_[kept], wanted));
    ended_ = std::ssize(head_) < kept + wanted;
  }
  refuse_other_formats(name_, head_);
  setg(head_.data(), head_.data(), head_.data() + head_.size());
}

std::string_view Input::head() const {
  const std::string_view text = head_;
  return ended_ ? text : text.substr(0, text.find_last_of("\r\n") + 1);
}

bool Input::is_blank() const { return ended_ && head_.find_first_not_of(" \t\r\n") == head_.npos; }

bool Input::is_libsvm() const {
  const std::string extension = folded(std::filesystem::path(name_).extension().string());
  if (extension == ".csv" || extension == ".tsv") return false;
  for (std::string_view rest = head(); !rest.empty();) {
    std::string_view line = take_lines(rest, 0);
    line = trimmed(line.substr(0, line.find_first_of("#\r\n")));
    const std::string_view first_word = line.substr(0, line.find_first_of(" \t"));
    if (first_word == line && line.find_first_not_of("0123456789+-.eE") == line.npos) continue;
    const bool separated = std::ranges::count(line, ',') + std::ranges::count(line, ';') >
                           std::ranges::count(line, ':');
    return !separated && first_word.find_first_of("0123456789+-.") == 0 && has_indexed_value(line);
  }
  return false;
}

std::streamsize Input::xsgetn(char* bytes, std::streamsize count) {
  if (size_ > 0 && taken_ > 0) bar_.show(taken_ / size_);
  taken_ += static_cast<double>(count);
  const std::streamsize held = std::min(count, egptr() - gptr());
  std::copy_n(gptr(), held, bytes);
  gbump(static_cast<int>(held));
  // The head of a wide table can take more memory than its model.
  if (!ended_ && held > 0 && gptr() == egptr()) {
    setg(nullptr, nullptr, nullptr);
    std::string().swap(head_);
  }
  return held + (ended_ ? 0 : source_->sgetn(bytes + held, count - held));
}

}  // namespace hinge::cli
