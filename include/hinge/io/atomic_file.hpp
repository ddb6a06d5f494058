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

inline void replace_file(OutputFile& file, const std::filesystem::path& target,
                         WriteContents write) {
  std::filesystem::path temporary;
  Index attempt = 0;
  do {
    temporary = target.parent_path() / join({".hinge-", attempt++, ".tmp"});
  } while (!file.create(temporary, target));

  std::error_code error;
  try {
    write_contents(file, write);
    file.flush_to_disk();
    file.close();
    std::filesystem::rename(temporary, target, error);
    if (error) file.refuse(error);
  } catch (...) {
    std::filesystem::remove(temporary, error);
    throw;
  }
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
