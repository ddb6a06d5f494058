#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <ostream>
#include <string>
#include <system_error>

#include "hinge/detail/io/output_file.hpp"

// Opening and writing files, with errors that name the file and the cause.
namespace hinge {

/// Opens a file, a pipe or a device for reading, or says why it cannot.
inline std::ifstream open_for_reading(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    const std::string cause = std::generic_category().message(errno);
    fail({"cannot open ", path.string(), ": ", cause});
  }
  return file;
}

/// Calls write(stream) to produce the file at `path`. If anything fails, the old file is left whole
/// and nothing is left beside it. Pipes, devices and /dev/stdout are written directly.
template <detail::Deferred = void>
void write_atomically(const std::filesystem::path& path, detail::WriteContents write) {
  using std::filesystem::file_type;
  detail::OutputFile file(path.string());
  const std::filesystem::path target = detail::follow_links(path);
  std::error_code unknown;  // Opening the file then reports the cause.
  const file_type type = std::filesystem::status(target, unknown).type();
  if (path.empty()) file.refuse(std::make_error_code(std::errc::no_such_file_or_directory));
  if (const std::optional<Index> descriptor = detail::descriptor_named(target)) {
    file.share(static_cast<int>(*descriptor));
  } else if (type == file_type::regular || type == file_type::not_found) {
    detail::replace_file(file, target, write);
    return;
  } else {
    file.open(target);
  }
  detail::write_contents(file, write);
  file.close();
}

/// Throws now if saving to `path` would be refused later, after a long training. It makes the first
/// steps of a save, and changes nothing.
inline void check_writable(const std::filesystem::path& path) {
  const std::filesystem::path target = detail::follow_links(path);
  // Opening a pipe would wait for its reader, and closing it would then end that reader's input.
  if (std::error_code absent; std::filesystem::is_fifo(target, absent)) return;
  struct Opened {};
  try {
    write_atomically(path, [](std::ostream&) { throw Opened(); });
  } catch (const Opened&) {
    return;
  }
}

/// For a handler of a signal that ends the program. On a file system that has no unnamed files, it
/// removes the temporary file of a save that is under way.
inline void remove_unfinished_files() { detail::TemporaryName::remove_all(); }

}  // namespace hinge
