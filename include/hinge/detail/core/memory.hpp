#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <limits>
#include <locale>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "hinge/core/error.hpp"
#include "hinge/detail/core/compiler.hpp"
#include "hinge/detail/core/indices.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

// Working memory, and how much of it there is.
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
    const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : 64;
    std::size_t space = bytes + alignment;
    memory_.reset(new std::byte[space]);
    void* start = memory_.get();
    data_ = static_cast<T*>(std::align(alignment, bytes, start, space));
#ifdef MADV_HUGEPAGE
    // Faulting in small pages can cost more than the arithmetic that fills them.
    if (alignment == huge_page) madvise(start, bytes, MADV_HUGEPAGE);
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
    if (borrowed_ > 0)
      Arena::of_this_thread().give_back(static_cast<const void*>(data_), borrowed_);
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

inline constexpr double no_memory_limit = std::numeric_limits<double>::max();

/// The bytes that a file gives; there is no limit if it is missing or says "max".
inline double limit_in(const std::string& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  std::uint64_t bytes = 0;
  return file >> bytes ? static_cast<double>(bytes) : no_memory_limit;
}

/// The least memory limit of this process's control groups, by which Linux confines a container or
/// a cluster job. Tests give another `root` to the file system.
HINGE_RARE inline double container_memory(const std::string& root = "") {
  double least = no_memory_limit;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is number:controllers:path. Version 2 has one line, with no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && !controllers.contains("memory")) continue;
    const std::string mount = join({root, "/sys/fs/cgroup/", controllers});
    // Every group above applies too. A container may see its own at the top, whatever the path is.
    for (path += '/'; path.contains('/');) {
      path.resize(path.rfind('/'));
      for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
        least = std::min(least, limit_in(join({mount, path, name})));
      }
    }
  }
  return least;
}

/// The bytes that this process may use: the machine's, or its container's if that has fewer.
inline double memory_limit() {
  static const double limit = [] {
    double machine = 0;
#ifdef _SC_PHYS_PAGES
    machine = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
#endif
    return std::min(machine > 0 ? machine : no_memory_limit, container_memory());
  }();
  return limit;
}

}  // namespace hinge::detail
