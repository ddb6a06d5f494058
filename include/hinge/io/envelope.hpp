#pragma once

#include <algorithm>
#include <cstdint>
#include <istream>
#include <memory>
#include <ostream>
#include <string_view>

#include "hinge/core/buffers.hpp"
#include "hinge/core/bytes.hpp"
#include "hinge/io/checksum.hpp"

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

/// Dense support vectors are nearly all of a large model, so they have a block of their own, which
/// is written from where it lies and used where it is read.
struct Envelope {
  std::uint64_t version = model_version;
  SharedBytes description;
  SharedBytes dense_values;
};

inline void write_envelope(std::ostream& stream, std::string_view description,
                           std::string_view dense_values, std::uint64_t version = model_version) {
  ByteWriter header;
  header(version, std::ssize(description), checksum(description), std::ssize(dense_values),
         checksum(dense_values));
  header(checksum(header.bytes()));
  for (const std::string_view part :
       {model_signature, {header.bytes()}, description, dense_values}) {
    stream.write(part.data(), std::ssize(part));
  }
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
  require(start.find("svm_type") == std::string_view::npos,
          {"it is a LIBSVM model, not a hinge model file"});
  require(!start.starts_with("\x1f\x8b") && !start.starts_with("BZh") && !start.starts_with("PK\3"),
          {"it is compressed; unpack it first"});
  if (model_signature.starts_with(start.substr(0, model_signature.size()))) return;
  require(start.substr(0, 12).find("HINGE") == std::string_view::npos,
          {"it was damaged by being copied or saved as text; treat it as a binary file"});
  fail({"it is not a hinge model file"});
}

inline SharedBytes read_block(std::streambuf& source, std::uint64_t size, std::uint64_t expected) {
  SharedBytes block = read_up_to(source, size);
  require(block.bytes.size() == size, {"it is truncated"});
  require(checksum(block.bytes) == expected, {"it is corrupt: a checksum does not match"});
  return block;
}

/// Reads no further than the model's last byte. Errors call the file "it".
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
  return {version, read_block(source, description_size, description_sum),
          read_block(source, values_size, values_sum)};
}

}  // namespace hinge::detail
