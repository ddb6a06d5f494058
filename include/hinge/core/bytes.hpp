#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/core/index.hpp"

// Values to and from bytes, for model files and messages. docs/formats.md gives the encoding.
namespace hinge::detail {

/// Says how a type is stored. A struct has `static void fields(auto& coder, auto& value)`, which
/// hands the coder its fields. An enum has an array `values`, whose positions are the stored codes.
/// Saved files depend on both lists, so they may only grow at the end.
template <class T>
struct Encoded;

template <class T>
concept Verbatim = std::same_as<T, std::uint8_t> || std::same_as<T, int> ||
    std::same_as<T, Index> || std::same_as<T, std::uint64_t> || std::same_as<T, double>;

/// Numbers are copied as they lie in memory.
inline void require_portable_bytes() {
  require(std::endian::native == std::endian::little && sizeof(Index) == 8,
          {"saving and loading need a 64-bit little-endian machine"});
}

class ByteWriter {
 public:
  ByteWriter() { require_portable_bytes(); }

  void operator()(const auto&... values) { (put(values), ...); }

  const std::string& bytes() const { return bytes_; }

 private:
  void append(const void* data, std::size_t size) {
    bytes_.append(static_cast<const char*>(data), size);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (Verbatim<T>) {
      append(&value, sizeof value);
    } else if constexpr (std::same_as<T, bool>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::same_as<T, std::string>) {
      put(std::ssize(value));
      bytes_ += value;
    } else if constexpr (std::is_enum_v<T>) {
      const auto& values = Encoded<T>::values;
      const auto at = std::find(values.begin(), values.end(), value);
      require(at != values.end(), {"the enumerator ", static_cast<int>(value), " has no code"});
      put(static_cast<std::uint8_t>(at - values.begin()));
    } else {
      const std::size_t start = bytes_.size();
      put(Index{0});
      Encoded<T>::fields(*this, value);
      const std::uint64_t length = bytes_.size() - start - sizeof length;
      std::memcpy(&bytes_[start], &length, sizeof length);
    }
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& values) {
    put(std::ssize(values));
    if constexpr (Verbatim<T>) {
      append(values.data(), values.size() * sizeof(T));
    } else {
      for (const T& value : values) put(value);
    }
  }

  std::string bytes_;
};

/// Reads what ByteWriter wrote. It allocates only for bytes that it has seen to be there.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) { require_portable_bytes(); }

  void operator()(auto&... values) { (get(values), ...); }

 private:
  std::string_view take(std::uint64_t count, std::size_t width = 1) {
    require(count <= rest_.size() / width, {"a field runs past the end of its record"});
    const std::string_view taken = rest_.substr(0, count * width);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  std::size_t next_code(std::size_t known) {
    const auto code = next<std::uint8_t>();
    require(code < known, {"the code ", code, " is unknown to this version of hinge"});
    return code;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Verbatim<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else if constexpr (std::same_as<T, bool>) {
      value = next_code(2) == 1;
    } else if constexpr (std::same_as<T, std::string>) {
      value = take(next<std::uint64_t>());
    } else if constexpr (std::is_enum_v<T>) {
      value = Encoded<T>::values[next_code(Encoded<T>::values.size())];
    } else {
      ByteReader record(take(next<std::uint64_t>()));  // Fields added later are left unread.
      Encoded<T>::fields(record, value);
    }
  }

  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (next<bool>()) value = next<T>();
  }

  template <class T>
  void get(std::vector<T>& values) {
    const auto count = next<std::uint64_t>();
    values.clear();
    if constexpr (Verbatim<T>) {
      const std::string_view bytes = take(count, sizeof(T));
      values.resize(count);
      if (count > 0) std::memcpy(values.data(), bytes.data(), bytes.size());
    } else {
      while (values.size() < count) values.push_back(next<T>());
    }
  }

  std::string_view rest_;
};

}  // namespace hinge::detail
