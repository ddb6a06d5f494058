#pragma once

#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace hinge::detail {

/// The name of a file that is not finished. The file is removed at the end of the scope, or by
/// remove_all if a signal ends the program first.
class TemporaryName {
 public:
  explicit TemporaryName(const std::filesystem::path& path) : path_(path.string()) {
    for (std::atomic<const char*>& slot : listed) {
      if (const char* empty = nullptr; slot.compare_exchange_strong(empty, path_.c_str())) {
        slot_ = &slot;
        break;
      }
    }
  }

  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  ~TemporaryName() {
    if (slot_ != nullptr) *slot_ = nullptr;
    if (!renamed_) static_cast<void>(std::remove(path_.c_str()));
  }

  std::error_code rename(const std::filesystem::path& target) {
    std::error_code error;
    std::filesystem::rename(path_, target, error);
    renamed_ = !error;
    return error;
  }

  /// Safe in a signal handler.
  static void remove_all() {
#if __has_include(<unistd.h>)
    for (const std::atomic<const char*>& slot : listed) {
      if (const char* path = slot) ::unlink(path);
    }
#endif
  }

 private:
  static inline std::array<std::atomic<const char*>, 16> listed{};

  std::string path_;
  std::atomic<const char*>* slot_ = nullptr;
  bool renamed_ = false;
};

}  // namespace hinge::detail
