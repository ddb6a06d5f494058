#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

#include "hinge/core/index.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hinge::detail {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// Uninitialised memory on a cache-line boundary. Eigen's alignment follows the compiler's flags,
/// so it would not do for vector code chosen at run time.
template <Plain T>
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(Index size) {
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    const std::size_t alignment = bytes >= 16 * huge_page ? huge_page : 64;
    std::size_t space = bytes + alignment;
    memory_.reset(new std::byte[space]);
    void* start = memory_.get();
    data_ = static_cast<T*>(std::align(alignment, bytes, start, space));
#ifdef MADV_HUGEPAGE
    // Faulting in small pages can cost more than the arithmetic that fills them.
    if (alignment == huge_page) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
  }

  Buffer(Index size, T value) : Buffer(size) { std::fill_n(data_, size, value); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  std::unique_ptr<std::byte[]> memory_;  // NOLINT(*-avoid-c-arrays)
  T* data_ = nullptr;
};

}  // namespace hinge::detail
