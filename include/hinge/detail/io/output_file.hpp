#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <streambuf>
#include <string>
#include <system_error>
#include <utility>

#include "hinge/core/error.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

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
    struct stat old {};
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

}  // namespace hinge::detail
