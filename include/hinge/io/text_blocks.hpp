#pragma once

#include <algorithm>
#include <istream>
#include <streambuf>
#include <string>
#include <string_view>

#include "hinge/core/error.hpp"

namespace hinge {

/// The position of the first CR or LF from `from` on, or the size. find_first_of is much slower.
inline std::size_t find_line_end(std::string_view text, std::size_t from = 0) {
  while (from < text.size() && text[from] != '\n' && text[from] != '\r') ++from;
  return std::min(from, text.size());
}

/// Removes and returns the first `size` bytes of `lines` and the rest of the line they end in.
inline std::string_view take_lines(std::string_view& lines, std::size_t size) {
  std::size_t last = find_line_end(lines, size);
  if (last + 1 < lines.size() && lines[last] == '\r' && lines[last + 1] == '\n') ++last;
  const std::string_view taken = lines.substr(0, last + 1);
  lines.remove_prefix(taken.size());
  return taken;
}

/// Cuts a stream into blocks of whole lines, so that it is never held at once and never rewound.
class TextBlocks {
 public:
  static constexpr std::size_t block_bytes = std::size_t{512} << 10U;

  TextBlocks(std::istream& stream, std::string_view name) : source_(stream.rdbuf()), name_(name) {
    require(!stream.fail(), {"cannot read ", name, ": the stream is not open, or has failed"});
  }

  /// The next block, valid until the next call; empty at the end. Its last byte ends a line.
  /// `line` is the number of its first line, for messages.
  std::string_view next(Index line) {
    buffer_.erase(0, used_);
    used_ = 0;
    while (used_ == 0 && !ended_) {
      const std::size_t searched = buffer_.empty() ? 0 : buffer_.size() - 1;
      read_more();
      // A CR at the very end waits, since it may be half of a CRLF.
      std::string_view text = buffer_;
      if (text.ends_with('\r')) text.remove_suffix(1);
      const std::size_t length = find_line_end(text, searched);
      require(length <= max_line_bytes,
              {name_, ", line ", line, ": longer than the limit of ", max_line_bytes, " bytes"});
      if (ended_) {
        if (!buffer_.empty() && !buffer_.ends_with('\n')) buffer_ += '\n';
        used_ = buffer_.size();
      } else if (length < text.size()) {
        used_ = text.find_last_of("\r\n") + 1;
      }
    }
    return {buffer_.data(), used_};
  }

 private:
  void read_more() {
    const std::size_t kept = buffer_.size();
    // The first read is short, so that a small file does not pay for a whole block.
    const std::size_t wanted = started_ ? block_bytes : 4096;
    buffer_.resize(kept + wanted);
    try {
      buffer_.resize(kept + source_->sgetn(&buffer_[kept], static_cast<std::streamsize>(wanted)));
    } catch (const std::ios_base::failure& failure) {
      fail({"cannot read ", name_, ": ", failure.code().message()});
    }
    ended_ = buffer_.size() < kept + wanted;
    require(started_ || !buffer_.contains('\0'),
            {name_, " is not plain text: if it is compressed, unpack it; if it is UTF-16, save it ",
             "as UTF-8"});
    started_ = true;
  }

  std::streambuf* source_;
  std::string_view name_;
  std::string buffer_;
  std::size_t used_ = 0;  // The size of the block last returned.
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace hinge
