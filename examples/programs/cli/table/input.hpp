#pragma once

#include <fstream>
#include <istream>
#include <streambuf>
#include <string>
#include <string_view>

#include "console.hpp"

namespace hinge::cli {

/// A data file, a pipe, or standard input for "-". It is read once, but its head can be looked at
/// beforehand, to learn its form.
class Input : private std::streambuf {
 public:
  explicit Input(const std::string& path);

  /// What messages call it.
  const std::string& name() const { return name_; }

  /// The first few whole lines. This and the next two are for before the stream is read.
  std::string_view head() const;

  bool is_blank() const;

  /// Whether the lines read `label index:value ...`, and not as a table.
  bool is_libsvm() const;

  /// Everything, from the first byte.
  std::istream& stream() { return stream_; }

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize count) override;
  int_type underflow() override { return source_->sgetc(); }
  int_type uflow() override { return source_->sbumpc(); }

  std::string name_;
  std::ifstream file_;
  std::streambuf* source_;
  std::string head_;
  bool ended_ = false;
  double size_ = 0;  // In bytes, if it is a file.
  double taken_ = 0;
  ProgressBar bar_{"reading"};
  std::istream stream_{this};
};

}  // namespace hinge::cli
