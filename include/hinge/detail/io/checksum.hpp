#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace hinge::detail {

/// XXH64 with seed 0, on a little-endian machine. Unlike a plain CRC, it keeps up with memory.
class Checksum {
 public:
  using Word = std::uint64_t;

  void add(std::string_view bytes) {
    length_ += bytes.size();
    if (!rest_.empty()) {
      const std::size_t filling = std::min(bytes.size(), stripe - rest_.size());
      rest_ += bytes.substr(0, filling);
      bytes.remove_prefix(filling);
      rest_ = std::string(add_stripes(rest_));
    }
    rest_ += add_stripes(bytes);
  }

  Word length() const { return length_; }

  Word value() const {
    Word hash = p5;
    if (length_ >= stripe) {
      hash = std::rotl(lanes_[0], 1) + std::rotl(lanes_[1], 7) + std::rotl(lanes_[2], 12) +
             std::rotl(lanes_[3], 18);
      for (const Word lane : lanes_) hash = (hash ^ mix(0, lane)) * p1 + p4;
    }
    hash += length_;
    std::string_view bytes = rest_;
    while (bytes.size() >= 8) hash = std::rotl(hash ^ mix(0, take(bytes, 8)), 27) * p1 + p4;
    if (bytes.size() >= 4) hash = std::rotl(hash ^ (take(bytes, 4) * p1), 23) * p2 + p3;
    while (!bytes.empty()) hash = std::rotl(hash ^ (take(bytes, 1) * p5), 11) * p1;
    hash = (hash ^ (hash >> 33U)) * p2;
    hash = (hash ^ (hash >> 29U)) * p3;
    return hash ^ (hash >> 32U);
  }

 private:
  static constexpr std::size_t stripe = 32;
  static constexpr Word p1 = 0x9e3779b185ebca87;
  static constexpr Word p2 = 0xc2b2ae3d27d4eb4f;
  static constexpr Word p3 = 0x165667b19e3779f9;
  static constexpr Word p4 = 0x85ebca77c2b2ae63;
  static constexpr Word p5 = 0x27d4eb2f165667c5;

  static Word mix(Word sum, Word word) { return std::rotl(sum + word * p2, 31) * p1; }

  static Word take(std::string_view& bytes, std::size_t size) {
    Word word = 0;
    std::memcpy(&word, bytes.data(), size);
    bytes.remove_prefix(size);
    return word;
  }

  /// Returns the bytes that are left over.
  std::string_view add_stripes(std::string_view bytes) {
    std::array<Word, 4> lanes = lanes_;
    while (bytes.size() >= stripe) {
      lanes = {mix(lanes[0], take(bytes, 8)), mix(lanes[1], take(bytes, 8)),
               mix(lanes[2], take(bytes, 8)), mix(lanes[3], take(bytes, 8))};
    }
    lanes_ = lanes;
    return bytes;
  }

  std::array<Word, 4> lanes_{p1 + p2, p2, 0, 0 - p1};
  Word length_ = 0;
  std::string rest_;  ///< Less than a stripe.
};

inline std::uint64_t checksum(std::string_view bytes) {
  Checksum sum;
  sum.add(bytes);
  return sum.value();
}

}  // namespace hinge::detail
