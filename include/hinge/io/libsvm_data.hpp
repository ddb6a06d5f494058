#pragma once

#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <string_view>
#include <system_error>

#include "hinge/detail/io/libsvm_rows.hpp"
#include "hinge/io/files.hpp"

namespace hinge {

/// Reads a stream in LIBSVM's text format to its end. Messages call it `name`.
inline Dataset read_libsvm(std::istream& stream, std::string_view name, FirstIndex first,
                           int threads = 0) {
  const auto size = stream.fail() ? 0 : static_cast<double>(stream.rdbuf()->in_avail());
  return detail::read_rows(stream, name, first, size, threads);
}

/// Reads a file, or a pipe, in LIBSVM's text format. `threads` = 0 uses all.
inline Dataset read_libsvm(const std::filesystem::path& path, FirstIndex first, int threads = 0) {
  std::ifstream file = open_for_reading(path);
  std::error_code unknown;
  const auto size = static_cast<double>(std::filesystem::file_size(path, unknown));
  return detail::read_rows(file, path.string(), first, unknown ? 0 : size, threads);
}

/// These two read the usual kind of file, whose features are numbered from 1.
inline Dataset read_libsvm(std::istream& stream, std::string_view name = "input", int threads = 0) {
  return read_libsvm(stream, name, FirstIndex::One, threads);
}

inline Dataset read_libsvm(const std::filesystem::path& path, int threads = 0) {
  return read_libsvm(path, FirstIndex::One, threads);
}

/// Calls consume(batch) on successive rows of a stream, so that memory does not grow with it.
/// A batch is never empty, and is as wide as its own rows need. Without labels its y is empty.
template <std::invocable<const Dataset&> Consume>
void read_libsvm_batches(std::istream& stream, std::string_view name, Consume&& consume,
                         LabelColumn labels = LabelColumn::Required,
                         FirstIndex first = FirstIndex::One) {
  TextBlocks blocks(stream, name);
  detail::RowParser parser(name, 1, first, labels);
  DatasetRows rows;
  for (auto block = blocks.next(1); !block.empty(); block = blocks.next(parser.line())) {
    parser.parse(block, rows);
    if (rows.ends.empty()) continue;
    DatasetBuilder builder(name);
    builder.append({&rows, 1}, 1, 1);
    const Dataset batch = builder.finish();
    consume(batch);
  }
}

}  // namespace hinge
