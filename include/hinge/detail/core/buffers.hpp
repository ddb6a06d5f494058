#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "hinge/detail/core/compiler.hpp"
#include "hinge/detail/core/indices.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hinge::detail {

template <class T>
concept TriviallyCopyable = std::is_trivially_copyable_v<T>;

/// Uninitialised memory on a cache-line boundary. Eigen's alignment follows the compiler's flags,
/// so it would not do for vector code chosen at run time.
template <TriviallyCopyable T>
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

/// A thread's working memory, handed out like a stack. The real stack may be as small as 64 kB.
class Arena {
 public:
  static Arena& of_this_thread() {
    thread_local constinit Arena arena;
    if (!arena.opened_) arena.open();
    return arena;
  }

  /// Null if there is no room.
  void* take(Index bytes) {
    if (bytes > end_ - next_) return nullptr;
    ++borrowers_;
    return std::exchange(next_, next_ + bytes);
  }

  /// Fibers that share a thread may return memory out of order. It is then free when all is back.
  void give_back(const void* memory, Index bytes) {
    if (next_ - bytes == memory) next_ -= bytes;
    if (--borrowers_ == 0) next_ = end_ - capacity;
  }

 private:
  static constexpr Index capacity = Index{512} * 1024;

  /// The arena outlives its memory, so that a static object's destructor can still predict.
  HINGE_NOINLINE void open() {
    struct Owner {
      Arena* arena;
      Buffer<std::byte> memory;
      ~Owner() { arena->next_ = arena->end_ = nullptr; }
    };
    thread_local Owner owner{this, Buffer<std::byte>(capacity)};
    next_ = owner.memory.data();
    end_ = next_ + capacity;
    opened_ = true;
  }

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  Index borrowers_ = 0;
  bool opened_ = false;
};

/// Uninitialised working memory for one scope. A little is kept on the stack, and more comes from
/// the thread's arena, so that predicting one sample allocates nothing.
template <TriviallyCopyable T>
class Scratch : NonCopyable {
 public:
  explicit Scratch(Index size) {  // NOLINT(*-member-init)
    if (size > std::ssize(small_)) borrow(size);
  }


  ~Scratch() {
    if (borrowed_ > 0) Arena::of_this_thread().give_back(data_, borrowed_);
  }

  T* data() { return data_; }
  T& operator[](Index i) { return data_[i]; }

 private:
  HINGE_NOINLINE void borrow(Index size) {
    const Index bytes = round_up(size * Index{sizeof(T)}, 64);
    if (void* const memory = Arena::of_this_thread().take(bytes)) {
      borrowed_ = bytes;
      data_ = static_cast<T*>(memory);
    } else {
      heap_ = Buffer<T>(size);
      data_ = heap_.data();
    }
  }

  alignas(64) std::array<T, sizeof(T) <= 8 ? 64 : 1> small_;
  T* data_ = small_.data();
  Index borrowed_ = 0;  ///< In bytes, from the arena.
  Buffer<T> heap_;
};

}  // namespace hinge::detail
