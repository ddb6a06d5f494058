#pragma once

#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <locale>
#include <optional>
#include <ostream>
#include <string>
#include <system_error>

#include "hinge/detail/core/function_ref.hpp"
#include "hinge/detail/io/output_file.hpp"

// Replaces a file by writing a new one beside it, and renaming that once it is whole.
namespace hinge::detail {

/// The name of a file that is not finished. The file is removed at the end of the scope, or by
/// remove_all if a signal ends the program first.
class TemporaryName : NonCopyable {
 public:
  explicit TemporaryName(const std::filesystem::path& path) : path_(path.string()) {
    for (std::atomic<const char*>& slot : listed) {
      if (const char* empty = nullptr; slot.compare_exchange_strong(empty, path_.c_str())) {
        slot_ = &slot;
        break;
      }
    }
  }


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

/// The number of the open descriptor that `path` stands for, as /dev/fd/1 does.
inline std::optional<Index> descriptor_named(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::equivalent(path.parent_path(), "/dev/fd", absent)) return std::nullopt;
  return read_integer(path.filename().string());
}

/// Where symbolic links lead, whether or not a file is there yet. It stops at a descriptor: the
/// file that /dev/stdout is redirected to must be written, not replaced.
inline std::filesystem::path follow_links(std::filesystem::path path) {
  for (int step = 0; step < 64 && !descriptor_named(path); ++step) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

using WriteContents = FunctionRef<void(std::ostream&)>;

inline void write_contents(OutputFile& file, WriteContents write) {
  std::ostream stream(&file);
  stream.imbue(std::locale::classic());
  stream.exceptions(std::ios::badbit);  // Lets the file's own error through, at the first failure.
  write(stream);
  if (stream.fail()) file.refuse(std::make_error_code(std::errc::io_error));
}

/// A hidden name beside the target, for which claim(name) has succeeded.
inline std::filesystem::path claim_name(const std::filesystem::path& target,
                                        FunctionRef<bool(const std::filesystem::path&)> claim) {
  for (Index attempt = 0;; ++attempt) {
    std::filesystem::path name = target.parent_path() / join({".hinge-", attempt, ".tmp"});
    if (claim(name)) return name;
  }
}

/// Where it can, the new file gets a name only once it is whole.
inline void replace_file(OutputFile& file, const std::filesystem::path& target,
                         WriteContents write) {
  std::optional<TemporaryName> name;
  if (!file.create_unnamed(target)) {
    name.emplace(claim_name(target, [&](const auto& path) { return file.create(path, target); }));
  }
  write_contents(file, write);
  file.flush_to_disk();
  if (!name) name.emplace(claim_name(target, [&](const auto& path) { return file.link(path); }));
  file.close();
  if (const std::error_code error = name->rename(target)) file.refuse(error);
}

}  // namespace hinge::detail
