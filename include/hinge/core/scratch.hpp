#pragma once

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
  std::byte* take(Index bytes) {
    if (bytes > end_ - next_ || next_ == nullptr) return nullptr;
    ++borrowers_;
    return std::exchange(next_, next_ + bytes);
  }

  /// Fibers that share a thread may return memory out of order. It is then free when all is back.
  void give_back(std::byte* memory, Index bytes) {
    if (memory + bytes == next_) next_ = memory;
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

/// Uninitialised working memory for one scope. Unless it is large, it comes from the thread's
/// arena, so that predicting one sample allocates nothing.
template <Plain T>
class Scratch {
 public:
  explicit Scratch(Index size)
      : bytes_(round_up(size * Index{sizeof(T)}, 64)), borrowed_(arena_.take(bytes_)) {
    if (borrowed_ == nullptr) heap_ = Buffer<T>(size);
  }

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  ~Scratch() {
    if (borrowed_ != nullptr) arena_.give_back(borrowed_, bytes_);
  }

  T* data() {
    return borrowed_ != nullptr ? static_cast<T*>(static_cast<void*>(borrowed_)) : heap_.data();
  }
  T& operator[](Index i) { return data()[i]; }

 private:
  Arena& arena_ = Arena::of_this_thread();
  Index bytes_;
  std::byte* borrowed_;
  Buffer<T> heap_;
};

}  // namespace hinge::detail
