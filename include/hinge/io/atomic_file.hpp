#pragma once

#include <filesystem>
#include <locale>
#include <optional>
#include <ostream>
#include <system_error>

#include "hinge/core/deferred.hpp"
#include "hinge/core/error.hpp"
#include "hinge/core/function_ref.hpp"
#include "hinge/core/index.hpp"
#include "hinge/io/numbers.hpp"
#include "hinge/io/output_file.hpp"
#include "hinge/io/temporary_name.hpp"

namespace hinge::detail {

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

/// Calls write(stream) to produce the file at `path`. If anything fails, the old file is left whole
/// and nothing is left beside it. Pipes, devices and /dev/stdout are written directly.
template <Deferred = void>
void write_atomically(const std::filesystem::path& path, WriteContents write) {
  using std::filesystem::file_type;
  OutputFile file(path.string());
  const std::filesystem::path target = follow_links(path);
  std::error_code unknown;  // Opening the file then reports the cause.
  const file_type type = std::filesystem::status(target, unknown).type();
  if (path.empty()) file.refuse(std::make_error_code(std::errc::no_such_file_or_directory));
  if (const std::optional<Index> descriptor = descriptor_named(target)) {
    file.share(static_cast<int>(*descriptor));
  } else if (type == file_type::regular || type == file_type::not_found) {
    replace_file(file, target, write);
    return;
  } else {
    file.open(target);
  }
  write_contents(file, write);
  file.close();
}

}  // namespace hinge::detail

namespace hinge {

/// Throws now if saving to `path` would be refused later, after a long training. It makes the first
/// steps of a save, and changes nothing.
inline void check_writable(const std::filesystem::path& path) {
  const std::filesystem::path target = detail::follow_links(path);
  // Opening a pipe would wait for its reader, and closing it would then end that reader's input.
  if (std::error_code absent; std::filesystem::is_fifo(target, absent)) return;
  struct Opened {};
  try {
    detail::write_atomically(path, [](std::ostream&) { throw Opened(); });
  } catch (const Opened&) {
    return;
  }
}

/// For a handler of a signal that ends the program. On a file system that has no unnamed files, it
/// removes the temporary file of a save that is under way.
inline void remove_unfinished_files() { detail::TemporaryName::remove_all(); }

}  // namespace hinge
