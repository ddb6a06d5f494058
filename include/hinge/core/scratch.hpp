#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "hinge/core/buffers.hpp"
#include "hinge/core/noinline.hpp"

namespace hinge::detail {

/// A thread's stock of working memory, handed out from the bottom up. It stands in for the stack,
/// which may be as small as 64 kB.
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
template <Plain T>
class Scratch {
 public:
  explicit Scratch(Index size) {  // NOLINT(*-member-init)
    if (size > std::ssize(small_)) borrow(size);
  }

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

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
