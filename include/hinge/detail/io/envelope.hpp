#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <ostream>
#include <streambuf>
#include <string_view>
#include <utility>

#include "hinge/detail/core/function_ref.hpp"
#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/io/bytes.hpp"
#include "hinge/detail/io/checksum.hpp"

// The outer layer of a model file: a header, then two blocks of bytes, each under a checksum.
namespace hinge::detail {

inline constexpr std::string_view model_signature = "\x89HINGE\r\n";
inline constexpr std::uint64_t model_version = 2;
inline constexpr std::size_t model_header_size = 56;

/// Bytes, aligned for any number, and what keeps them alive.
struct SharedBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner = {};
};

/// Writes a model's two blocks. Dense support vectors are nearly all of most large models, so they
/// have a block of their own, which is written from where it lies and used where it is read. With
/// thousands of classes the description is large instead. So it is never held whole:
/// describe(sink) hands it over in pieces, once for its checksum and once for the file.
inline void write_envelope(std::ostream& stream,
                           FunctionRef<void(FunctionRef<void(std::string_view)>)> describe,
                           std::string_view dense_values, std::uint64_t version = model_version) {
  Checksum description;
  describe([&](std::string_view piece) { description.add(piece); });
  ByteWriter header;
  header(version, description.length(), description.value(), std::ssize(dense_values),
         checksum(dense_values));
  header(checksum(header.bytes()));
  const auto write = [&](std::string_view piece) { stream.write(piece.data(), std::ssize(piece)); };
  write(model_signature);
  write(header.bytes());
  describe(write);
  write(dense_values);
}

/// Up to `size` bytes. Memory follows what the source holds, not what a header claims.
inline SharedBytes read_up_to(std::streambuf& source, std::uint64_t size) {
  auto memory = std::make_shared<Buffer<char>>();
  std::uint64_t filled = 0;
  for (std::uint64_t room = 0; filled == room && room < size;) {
    const std::uint64_t waiting = std::max<std::streamsize>(source.in_avail(), 1 << 16);
    room = std::min(size, std::max(4 * filled, filled + waiting));
    Buffer<char> larger(static_cast<Index>(room));
    std::copy_n(memory->data(), filled, larger.data());
    *memory = std::move(larger);
    filled += source.sgetn(memory->data() + filled, static_cast<std::streamsize>(room - filled));
  }
  return {{memory->data(), filled}, memory};
}

inline void check_signature(std::string_view start) {
  require(!start.empty(), {"it is empty"});
  require(!start.contains("svm_type"), {"it is a LIBSVM model, not a hinge model file"});
  require(!start.starts_with("\x1f\x8b") && !start.starts_with("BZh") && !start.starts_with("PK\3"),
          {"it is compressed; unpack it first"});
  if (model_signature.starts_with(start.substr(0, model_signature.size()))) return;
  require(!start.substr(0, 12).contains("HINGE"),
          {"it was damaged by being copied or saved as text; treat it as a binary file"});
  fail({"it is not a hinge model file"});
}

/// The next block of a file, which is checked against its size and checksum once it has been read.
class BlockReader {
 public:
  BlockReader(std::streambuf& source, std::uint64_t size, std::uint64_t expected)
      : source_(source), left_(size), expected_(expected) {}

  /// The next bytes: fewer than `count` only at the end. They last until the next call.
  std::string_view take(std::uint64_t count) {
    if (count > unread_.size() && left_ > 0) {
      joined_ = std::string(unread_);
      joined_ += read(std::max<std::uint64_t>(count - joined_.size(), piece_size)).bytes;
      unread_ = joined_;
    }
    const std::string_view taken = unread_.substr(0, count);
    unread_.remove_prefix(taken.size());
    return taken;
  }

  /// Skips what is left, and throws unless the block was whole.
  void finish() {
    while (left_ > 0) read(piece_size);
    require(sum_.value() == expected_, {"it is corrupt: a checksum does not match"});
  }

  SharedBytes whole() {
    SharedBytes block = read(left_);
    finish();
    return block;
  }

 private:
  static constexpr std::uint64_t piece_size = 65536;

  SharedBytes read(std::uint64_t count) {
    count = std::min(count, left_);
    SharedBytes bytes = read_up_to(source_, count);
    require(bytes.bytes.size() == count, {"it is truncated"});
    left_ -= count;
    sum_.add(bytes.bytes);
    return bytes;
  }

  std::streambuf& source_;
  std::uint64_t left_;
  std::uint64_t expected_;
  Checksum sum_;
  std::string joined_;
  std::string_view unread_;  ///< Of joined_.
};

/// The blocks are to be read in their order.
struct Envelope {
  std::uint64_t version;
  BlockReader description;
  BlockReader dense_values;
};

/// Reads the header. The blocks end at the model's last byte. Errors call the file "it".
inline Envelope read_envelope(std::streambuf& source) {
  const SharedBytes start = read_up_to(source, model_header_size);
  check_signature(start.bytes);
  require(start.bytes.size() == model_header_size, {"it is truncated"});

  const std::string_view header = start.bytes.substr(model_signature.size());
  std::array<std::uint64_t, 6> words{};
  auto& [version, description_size, description_sum, values_size, values_sum, header_sum] = words;
  ByteReader reader(header);
  reader(version, description_size, description_sum, values_size, values_sum, header_sum);
  require(
      checksum(header.substr(0, header.size() - sizeof header_sum)) == header_sum && version > 0,
      {"it is corrupt: its header's checksum does not match"});
  require(version <= model_version,
          {"it has format version ", version, ", and this hinge reads up to version ",
           model_version, "; use a newer hinge"});
  return {version, {source, description_size, description_sum}, {source, values_size, values_sum}};
}

}  // namespace hinge::detail
