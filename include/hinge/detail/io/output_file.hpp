#pragma once

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <locale>
#include <optional>
#include <ostream>
#include <streambuf>
#include <string>
#include <system_error>
#include <utility>

#include "hinge/core/error.hpp"
#include "hinge/detail/core/function_ref.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

// Writes a file whole or not at all: a new one is made beside it, and renamed once it is complete.
namespace hinge::detail {

/// A file to write. Unlike std::filebuf, it can insist on a new file, waits for the disk, and
/// throws the cause of a failure.
class OutputFile : public std::streambuf, NonCopyable {
 public:
  /// `name` is what messages call it.
  explicit OutputFile(std::string name) : name_(std::move(name)) {}
  ~OutputFile() override {
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
  }

  /// Opens a device or a pipe.
  void open(const std::filesystem::path& path) { adopt(std::fopen(path.string().c_str(), "wb")); }

#ifdef _WIN32
  void share(int descriptor) { adopt(::_fdopen(::_dup(descriptor), "wb")); }

  bool create(const std::filesystem::path& path, const std::filesystem::path& /*replaced*/) {
    file_ = ::_wfopen(path.c_str(), L"wbx");
    check(file_ != nullptr || errno == EEXIST);
    return file_ != nullptr;
  }

  bool create_unnamed(const std::filesystem::path& /*replaced*/) { return false; }
  bool link(const std::filesystem::path& /*path*/) { return false; }

  void flush_to_disk() { check(sync() == 0 && ::_commit(::_fileno(file_)) == 0); }
#else
  /// Writes at the current position of a descriptor that the process already has open.
  void share(int descriptor) {
    if (descriptor == STDOUT_FILENO) check(std::fflush(stdout) == 0);
    adopt(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  }

  /// Creates a file that is to take the place of `replaced`. False if `path` is taken.
  bool create(const std::filesystem::path& path, const std::filesystem::path& replaced) {
    const bool created = open_like(replaced, path, O_CREAT | O_EXCL);
    check(created || errno == EEXIST);
    return created;
  }

  /// The same without a name, so that nothing is left however the process ends. False where the
  /// system has no such files: they need Linux, its /proc, and one of the usual local file systems.
  bool create_unnamed([[maybe_unused]] const std::filesystem::path& replaced) {
#ifdef O_TMPFILE
    return ::access("/proc/self/fd", X_OK) == 0 &&
           open_like(replaced, replaced.parent_path() / ".", O_TMPFILE);
#else
    return false;
#endif
  }

  /// Names an unnamed file. False if `path` is taken.
  bool link(const std::filesystem::path& path) {
    const std::string self = join({"/proc/self/fd/", ::fileno(file_)});
    const bool linked =
        ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
    check(linked || errno == EEXIST);
    return linked;
  }

  /// EINVAL means that the file system has no such operation.
  void flush_to_disk() { check(sync() == 0 && (::fsync(::fileno(file_)) == 0 || errno == EINVAL)); }
#endif

  void close() { check(std::fclose(std::exchange(file_, nullptr)) == 0); }

  [[noreturn]] void refuse(const std::error_code& cause) const {
    fail({"cannot write ", name_, ": ", cause.message()});
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) refuse({errno, std::generic_category()});
  }

  void adopt(std::FILE* file) {
    check(file != nullptr);
    file_ = file;
  }

#ifndef _WIN32
  /// The new file gets the owner and permissions of `replaced`, if there is such a file.
  bool open_like(const std::filesystem::path& replaced, const std::filesystem::path& path,
                 int flags) {
    struct stat old{};
    const bool replacing = ::stat(replaced.c_str(), &old) == 0;
    check(replacing ? ::access(replaced.c_str(), W_OK) == 0 : errno == ENOENT);
    const int descriptor =
        ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, replacing ? 0600 : 0666);
    if (descriptor < 0) return false;
    adopt(descriptor);
    if (replacing) {
      // Only root may give a file away. Another group must not inherit the old group's rights.
      const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                              ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
      ::fchmod(descriptor, old.st_mode & (same_group ? 0777U : 0707U));  // FAT has no modes.
    }
    return true;
  }

  void adopt(int descriptor) {
    check(descriptor >= 0);
    std::FILE* const file = ::fdopen(descriptor, "wb");
    if (file == nullptr) ::close(descriptor);
    adopt(file);
  }
#endif

  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    const auto size = static_cast<std::size_t>(count);
    check(size == 0 || std::fwrite(bytes, 1, size, file_) == size);
    return count;
  }

  int_type overflow(int_type byte) override {
    check(byte == traits_type::eof() || std::fputc(byte, file_) != EOF);
    return traits_type::not_eof(byte);
  }

  int sync() override {
    check(std::fflush(file_) == 0);
    return 0;
  }

  std::string name_;
  std::FILE* file_ = nullptr;
};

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
