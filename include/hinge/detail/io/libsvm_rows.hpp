#pragma once

#include <algorithm>
#include <cstdint>
#include <istream>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/detail/io/scanner.hpp"
#include "hinge/io/dataset.hpp"

namespace hinge::detail {

/// Parses lines of the form `label [qid:n] index:value ...`.
class RowParser {
 public:
  /// `line` is the number of the first line to come.
  RowParser(std::string_view name, Index line, FirstIndex first,
            LabelColumn labels = LabelColumn::Required)
      : name_(name),
        line_(line),
        first_index_(file_index(0, first)),
        undecided_(labels == LabelColumn::Optional) {}

  /// The number of the next line.
  Index line() const { return line_; }

  /// Replaces `rows` by those in `text`, whose last byte ends a line.
  void parse(std::string_view text, DatasetRows& rows) {
    rows.labels.clear();
    rows.ends.clear();
    rows.width = 0;
    const char* const last = text.data() + text.size();
    for (Scanner scan(text.data()); scan.position() != last; scan.next_line(last), ++line_) {
      scan.skip("\xEF\xBB\xBF");  // Files joined end to end have a byte-order mark each.
      if (scan.find_word()) {
        parse_label(scan, rows);
        scan = parse_features(scan, rows);
      } else if (blank_line_ == 0 && *scan.position() != '#') {
        blank_line_ = line_;
      }
    }
  }

 private:
  static constexpr auto npos = std::string_view::npos;

  void parse_label(Scanner& scan, DatasetRows& rows) {
    const Scanner start = scan;
    if (undecided_) labelled_ = !scan.peek_word().contains(':');
    undecided_ = false;
    if (labelled_) {
      if (!scan.number(rows.labels.emplace_back())) refuse_label(start.peek_word());
    } else if (!scan.peek_word().contains(':')) {
      refuse(scan.peek_word(), {"expected index:value, since the first row has no label"});
    } else if (blank_line_ != 0) {
      fail({name_, ", line ", blank_line_, ": without labels, a blank line may or may not be a ",
            "row of zeros; delete it, or write 1:0"});
    }
    scan.find_word();
    const Scanner query = scan;
    if (scan.skip("qid:") && !read_integer(scan.word())) {
      refuse(query.peek_word(), {"the query id is not a whole number"});
    }
  }

  /// The hot loop. It takes the scanner by value, so that the position stays in a register.
  Scanner parse_features(Scanner scan, DatasetRows& rows) const {
    const Scanner start = scan;
    const Index first = rows.entries();
    const std::uint64_t first_index = first_index_;
    Index last = first;
    Index previous = -1;
    bool tidy = true;
    for (; scan.find_word(); ++last) {
      const Scanner feature = scan;
      std::uint64_t index = 0;
      double value = 0;
      const Index length = scan.digits(index);
      if (length == 0 || length > 19 || index > max_feature_index || index < first_index ||
          !scan.skip(":")) {
        refuse_feature(feature.peek_word());
      }
      if (const Scanner colon = scan; !scan.number(value))
        scan = padded_value(feature, colon, value);
      index -= first_index;
      if (last == std::ssize(rows.values)) make_room(rows);
      rows.indices[last] = static_cast<int>(index);
      rows.values[last] = value;
      tidy = tidy && static_cast<Index>(index) > previous && !is_zero(value);
      previous = static_cast<Index>(index);
    }
    if (!tidy) {
      const int* const end = rows.indices.data() + last;
      if (std::adjacent_find(end - (last - first), end, std::greater_equal<>()) != end)
        sort_row(start, rows, first, last);
      previous = rows.indices[last - 1];
      last = drop_zeros(rows, first, last);
    }
    rows.width = std::max(rows.width, previous + 1);
    rows.ends.push_back(static_cast<int>(last));
    return scan;
  }

  /// A format such as %d:%7.3f puts spaces between the colon and the value.
  HINGE_NOINLINE Scanner padded_value(Scanner feature, Scanner scan, double& value) const {
    if (!scan.find_word() || !scan.number(value)) refuse_feature(feature.peek_word());
    return scan;
  }

  HINGE_NOINLINE static void make_room(DatasetRows& rows) {
    const std::size_t size = rows.values.size() + 1024;
    rows.indices.resize(size);
    rows.values.resize(size);
  }

  static Index drop_zeros(DatasetRows& rows, Index first, Index last) {
    Index kept = first;
    for (Index k = first; k < last; ++k) {
      rows.indices[kept] = rows.indices[k];
      rows.values[kept] = rows.values[k];
      kept += is_zero(rows.values[k]) ? 0 : 1;
    }
    return kept;
  }

  /// `scan` is at the row's first feature, to quote the one that repeats an index.
  void sort_row(Scanner scan, DatasetRows& rows, Index first, Index last) const {
    const Index size = last - first;
    const std::vector<double> values(rows.values.begin() + first, rows.values.begin() + last);
    std::vector<Index> keys(size);  // By index, and then by place in the line.
    for (Index k = 0; k < size; ++k) keys[k] = rows.indices[first + k] * size + k;
    std::ranges::sort(keys);
    for (Index k = 0; k < size; ++k) {
      const Index index = keys[k] / size;
      Index place = keys[k] % size;
      if (k > 0 && index == rows.indices[first + k - 1]) {
        while (scan.find_word() && (!scan.peek_word().contains(':') || place-- > 0)) scan.word();
        refuse(scan.word(), {"index ", index + first_index_, " is repeated in this row"});
      }
      rows.indices[first + k] = static_cast<int>(index);
      rows.values[first + k] = values[place];
    }
  }

  [[noreturn]] HINGE_RARE void refuse_label(std::string_view word) const {
    if (word.find_first_of(",;") != npos) {
      refuse(word, {"the label must be one number, with a decimal point if any; several labels a ",
                    "row, and CSV, are not LIBSVM's format of `label index:value ...`"});
    }
    if (word.contains(':')) refuse(word, {"the label is missing"});
    refuse(word, {"the label ", number_fault(word)});
  }

  [[noreturn]] HINGE_RARE void refuse_feature(std::string_view word) const {
    const std::size_t colon = word.find(':');
    if (colon == npos) refuse(word, {"expected index:value"});
    std::uint64_t index = 0;
    const Index length = Scanner(word.data()).digits(index);
    if (word.starts_with('-')) refuse(word, {"the index is negative"});
    if (length == 0 || word[length] != ':') refuse(word, {"the index is not a whole number"});
    if (length > 19 || index > max_feature_index) {
      refuse(word, {"the index is over the limit of ", max_feature_index});
    }
    if (static_cast<Index>(index) < first_index_) {
      refuse(word, {"features are numbered from 1; for a file that numbers them from 0, or that ",
                    "holds a precomputed kernel, pass FirstIndex::Zero"});
    }
    refuse(word, {"the value ", number_fault(word.substr(colon + 1))});
  }

  [[noreturn]] HINGE_RARE void refuse(std::string_view word, MessageParts cause) const {
    fail({name_, ", line ", line_, ": ", excerpt(word), ": ", join(cause)});
  }

  std::string_view name_;
  Index line_;
  Index first_index_;
  Index blank_line_ = 0;  // The first, or 0.
  bool undecided_;
  bool labelled_ = true;
};

/// Parses a block's pieces side by side, one into each part, and returns the next line's number.
template <Deferred = void>
Index parse_block(std::string_view block, std::string_view name, Index line, FirstIndex first,
                  std::vector<DatasetRows>& parts, int threads) {
  const Index count = std::ssize(parts);
  std::vector<std::string_view> pieces(count);
  std::string_view rest = block;
  for (std::string_view& piece : pieces) piece = take_lines(rest, block.size() / count);

  std::vector<Index> lines(count);
  try {
    parallel_for(count, threads, [&](Index k) {
      RowParser parser(name, 0, first);
      DatasetRows rows = std::move(parts[k]);  // Neighbouring parts would share a cache line.
      parser.parse(pieces[k], rows);
      parts[k] = std::move(rows);
      lines[k] = parser.line();
    });
  } catch (const Error&) {
    // A piece does not know its first line's number, so meet the same fault again from the start.
    DatasetRows rows;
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
  std::vector<DatasetRows> parts;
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

}  // namespace hinge::detail
