#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <ostream>
#include <streambuf>
#include <string_view>
#include <utility>

#include "hinge/detail/core/memory.hpp"
#include "hinge/detail/io/bytes.hpp"

// The outer layer of a model file: a header, then two blocks of bytes, each under a checksum.
namespace hinge::detail {

/// XXH64 with seed 0, on a little-endian machine. Unlike a plain CRC, it keeps up with memory.
inline std::uint64_t checksum(std::string_view bytes) {
  using Word = std::uint64_t;
  constexpr Word p1 = 0x9e3779b185ebca87;
  constexpr Word p2 = 0xc2b2ae3d27d4eb4f;
  constexpr Word p3 = 0x165667b19e3779f9;
  constexpr Word p4 = 0x85ebca77c2b2ae63;
  constexpr Word p5 = 0x27d4eb2f165667c5;
  const auto mix = [](Word sum, Word word) { return std::rotl(sum + word * p2, 31) * p1; };
  const auto take = [&](std::size_t size) {
    Word word = 0;
    std::memcpy(&word, bytes.data(), size);
    bytes.remove_prefix(size);
    return word;
  };

  const Word length = bytes.size();
  Word hash = p5;
  if (length >= 32) {
    std::array<Word, 4> lanes{p1 + p2, p2, 0, 0 - p1};
    while (bytes.size() >= 32) {
      lanes = {mix(lanes[0], take(8)), mix(lanes[1], take(8)), mix(lanes[2], take(8)),
               mix(lanes[3], take(8))};
    }
    hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) +
           std::rotl(lanes[3], 18);
    for (const Word lane : lanes) hash = (hash ^ mix(0, lane)) * p1 + p4;
  }
  hash += length;
  while (bytes.size() >= 8) hash = std::rotl(hash ^ mix(0, take(8)), 27) * p1 + p4;
  if (bytes.size() >= 4) hash = std::rotl(hash ^ (take(4) * p1), 23) * p2 + p3;
  while (!bytes.empty()) hash = std::rotl(hash ^ (take(1) * p5), 11) * p1;
  hash = (hash ^ (hash >> 33U)) * p2;
  hash = (hash ^ (hash >> 29U)) * p3;
  return hash ^ (hash >> 32U);
}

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
  require(!start.contains("svm_type"), {"it is a LIBSVM model, not a hinge model file"});
  require(!start.starts_with("\x1f\x8b") && !start.starts_with("BZh") && !start.starts_with("PK\3"),
          {"it is compressed; unpack it first"});
  if (model_signature.starts_with(start.substr(0, model_signature.size()))) return;
  require(!start.substr(0, 12).contains("HINGE"),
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
