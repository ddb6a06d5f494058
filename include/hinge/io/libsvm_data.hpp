#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <new>
#include <string_view>
#include <system_error>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/core/error.hpp"
#include "hinge/core/index.hpp"
#include "hinge/core/parallel.hpp"
#include "hinge/io/dataset.hpp"
#include "hinge/io/libsvm_rows.hpp"
#include "hinge/io/text_blocks.hpp"

namespace hinge {
namespace detail {

/// Parses a block's pieces side by side, one into each part, and returns the next line's number.
inline Index parse_block(std::string_view block, std::string_view name, Index line,
                         FirstIndex first, std::vector<ParsedRows>& parts, int threads) {
  const Index count = std::ssize(parts);
  std::vector<std::string_view> pieces(count);
  std::string_view rest = block;
  for (std::string_view& piece : pieces) piece = take_lines(rest, block.size() / count);

  std::vector<Index> lines(count);
  try {
    parallel_for(count, threads, [&](Index k) {
      RowParser parser(name, 0, first);
      ParsedRows rows = std::move(parts[k]);  // Neighbouring parts would share a cache line.
      parser.parse(pieces[k], rows);
      parts[k] = std::move(rows);
      lines[k] = parser.line();
    });
  } catch (const Error&) {
    // A piece does not know its first line's number, so meet the same fault again from the start.
    ParsedRows rows;
    RowParser(name, line, first).parse(block, rows);
    throw;
  }
  for (const Index added : lines) line += added;
  return line;
}

/// `size` is a guess at the number of bytes to come, or 0.
template <Deferred = void>
Dataset read_rows(std::istream& stream, std::string_view name, FirstIndex first, double size,
                  int threads) try {
  TextBlocks blocks(stream, name);
  DatasetBuilder builder(name);
  std::vector<ParsedRows> parts;
  Index line = 1;
  double bytes = 0;
  for (auto block = blocks.next(line); !block.empty(); block = blocks.next(line)) {
    parts.resize(block.size() < TextBlocks::block_bytes / 8 ? 1 : 16);
    line = parse_block(block, name, line, first, parts, threads);
    // Spare room is never touched, so it takes no memory, whereas outgrowing it costs a copy.
    bytes += static_cast<double>(block.size());
    builder.append(parts, bytes <= size ? 1.25 * size / bytes : 2, threads);
  }
  require(builder.rows() > 0, {name, " has no rows"});
  return builder.finish();
} catch (const std::bad_alloc&) {
  fail({"there is not enough memory to read ", name});
}

}  // namespace detail

/// Reads a stream in LIBSVM's text format to its end. Messages call it `name`.
inline Dataset read_libsvm(std::istream& stream, std::string_view name, FirstIndex first,
                           int threads = 0) {
  const auto size = stream.fail() ? 0 : static_cast<double>(stream.rdbuf()->in_avail());
  return detail::read_rows(stream, name, first, size, threads);
}

/// Reads a file, or a pipe, in LIBSVM's text format. `threads` = 0 uses all.
inline Dataset read_libsvm(const std::filesystem::path& path, FirstIndex first, int threads = 0) {
  std::ifstream file = detail::open_for_reading(path);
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
void read_libsvm_batches(std::istream& stream, std::string_view name, Consume consume,
                         LabelColumn labels = LabelColumn::Required,
                         FirstIndex first = FirstIndex::One) {
  detail::TextBlocks blocks(stream, name);
  detail::RowParser parser(name, 1, first, labels);
  detail::ParsedRows rows;
  for (auto block = blocks.next(1); !block.empty(); block = blocks.next(parser.line())) {
    parser.parse(block, rows);
    if (rows.ends.empty()) continue;
    detail::DatasetBuilder builder(name);
    builder.append({&rows, 1}, 1, 1);
    const Dataset batch = builder.finish();
    consume(batch);
  }
}

}  // namespace hinge
