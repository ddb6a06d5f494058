#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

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

}  // namespace hinge::detail
