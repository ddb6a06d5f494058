#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hinge/core/error.hpp"

// Values to and from bytes, for model files and messages. docs/formats.md gives the encoding.
namespace hinge::detail {

/// A struct is stored by a function `fields(coder, value)`, which hands the coder its fields. Saved
/// files depend on those lists, so they may only grow at the end.
template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

/// An enum is stored as its value, so enumerators are only added at the end. A function
/// `count_codes(CodesOf<Enum>)` says how many there are.
struct CodeCount {
  int from_zero;
  int from_128 = 0;
};
template <class T>
struct CodesOf {};

template <class T>
concept Verbatim =
    std::same_as<T, std::uint8_t> || std::same_as<T, int> || std::same_as<T, Index> ||
    std::same_as<T, std::uint64_t> || std::same_as<T, double>;

/// Numbers are copied as they lie in memory.
inline void require_portable_bytes() {
  require(std::endian::native == std::endian::little && sizeof(Index) == 8,
          {"saving and loading need a 64-bit little-endian machine"});
}

/// A list that is held in another form, such as a MachineTable. It is stored as a vector would be.
template <class List>
concept PackedList = !std::ranges::range<List> && requires(List list) { list.push_back(list[0]); };

class ByteWriter {
 public:
  /// Given a `drain`, it hands over its bytes now and then within a long list, and forgets them.
  explicit ByteWriter(std::function<void(std::string_view)> drain = nullptr)
      : drain_(std::move(drain)) {
    require_portable_bytes();
  }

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
    } else if constexpr (std::same_as<T, bool> || std::is_enum_v<T>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::same_as<T, std::string>) {
      put(std::ssize(value));
      bytes_ += value;
    } else if constexpr (PackedList<T>) {
      put(value.size());
      for (Index k = 0; k < value.size(); ++k) {
        put(value[k]);
        if (drain_ && bytes_.size() > 65536) drain_(bytes_), bytes_.clear();
      }
    } else {
      const std::size_t start = bytes_.size();
      put(Index{0});
      fields(*this, value);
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

  std::function<void(std::string_view)> drain_;
  std::string bytes_;
};

/// Reads what ByteWriter wrote. It allocates only for bytes that it has seen to be there.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, int depth = 0) : rest_(bytes), depth_(depth) {
    require_portable_bytes();
    require(depth <= max_kernel_depth + 1, {"its records nest too deeply"});
  }

  /// source(n) gives the next n bytes, or fewer at their end. They last until its next call.
  explicit ByteReader(std::function<std::string_view(std::uint64_t)> source)
      : ByteReader(std::string_view()) {
    source_ = std::move(source);
  }

  void operator()(auto&... values) { (get(values), ...); }

 private:
  std::string_view take(std::uint64_t count, std::size_t width = 1) {
    if (source_) rest_ = source_(std::min(count, std::uint64_t{1} << 56U) * width);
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

  int next_code(CodeCount known) {
    const auto code = next<std::uint8_t>();
    require(code < known.from_zero || (code >= 128 && code < 128 + known.from_128),
            {"the code ", code, " is unknown to this version of hinge"});
    return code;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Verbatim<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else if constexpr (std::same_as<T, bool>) {
      value = next_code({2}) == 1;
    } else if constexpr (std::same_as<T, std::string>) {
      value = take(next<std::uint64_t>());
    } else if constexpr (PackedList<T>) {
      for (auto left = next<std::uint64_t>(); left > 0; --left)
        value.push_back(next<decltype(value[0])>());
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(next_code(count_codes(CodesOf<T>())));
    } else {
      // Fields that a later version has added are left unread.
      ByteReader record(take(next<std::uint64_t>()), depth_ + 1);
      fields(record, value);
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

  std::function<std::string_view(std::uint64_t)> source_;
  std::string_view rest_;
  int depth_;
};

}  // namespace hinge::detail
