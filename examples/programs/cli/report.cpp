#include "report.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "text.hpp"

namespace hinge::cli {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr std::size_t most_items = 20;
constexpr std::size_t most_rows = 30;

std::string heading(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key == "c" ? "C" : key == "r squared" ? "R²" : key;
}

/// The first column is set left, and the others right.
std::string aligned(const Lines& lines) {
  std::vector<Index> widths(lines[0].size());
  for (const auto& cells : lines) {
    for (std::size_t k = 0; k < cells.size(); ++k) {
      widths[k] = std::max(widths[k], display_width(cells[k]));
    }
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::string gap(widths[k] - display_width(cells[k]), ' ');
      text += "  " + (k == 0 ? cells[k] + gap : gap + cells[k]);
    }
    text += '\n';
  }
  return text;
}

std::string table_text(const Json& rows) {
  Lines lines(1);
  for (const auto& entry : rows[0].items()) lines[0].push_back(heading(entry.key()));
  for (std::size_t k = 0; k < std::min(rows.size(), most_rows); ++k) {
    lines.emplace_back();
    for (const auto& entry : rows[0].items()) {
      lines.back().push_back(shortened(phrase(rows[k].value(entry.key(), Json())), 60));
    }
  }
  if (rows.size() <= most_rows) return aligned(lines);
  return aligned(lines) +
         fmt::format("  and {} more, which --json lists\n", rows.size() - most_rows);
}

std::string confusion_text(const Json& matrix) {
  const Json& classes = matrix["classes"];
  if (classes.size() > most_rows) return "  too large to show; --json has it\n";
  Lines lines{{"true \\ predicted"}};
  for (std::size_t k = 0; k < classes.size(); ++k) {
    const std::string name = shortened(phrase(classes[k]), 20);
    lines[0].push_back(name);
    lines.push_back({name});
    for (const Json& count : matrix["counts"][k]) lines.back().push_back(phrase(count));
  }
  return aligned(lines);
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string json_key(std::string words) {
  for (char& c : words) {
    c = c == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return words;
}

std::string phrase(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_string()) {
    return value.get<std::string>().empty() ? "\"\"" : printable(value.get<std::string>());
  }
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (value.is_primitive()) return value.dump();
  std::string text;
  std::size_t count = 0;
  for (const auto& entry : value.items()) {
    if (entry.key() == "confusion_matrix") continue;
    if (count == most_items) return text + fmt::format(" and {} more", value.size() - count);
    if (count++ > 0) text += ", ";
    if (value.is_object() && entry.key() != "name") text += heading(entry.key()) + ' ';
    text += phrase(entry.value());
  }
  return text;
}

std::string format_report(const Json& report, bool as_json) {
  if (as_json) return json_text(report) + '\n';
  std::string text;
  std::string tables;
  for (const auto& entry : report.items()) {
    const Json& value = entry.value();
    const std::string key = heading(entry.key());
    if (value.is_structured() && value.empty()) continue;
    if (key == "notes") {
      for (const Json& note : value) text += fmt::format("{:<20} {}\n", "note", phrase(note));
    } else if (key == "confusion matrix") {
      tables += "\nconfusion matrix\n" + confusion_text(value);
    } else if (value.is_array() && value[0].is_object()) {
      tables += '\n' + key + '\n' + table_text(value);
    } else {
      text += fmt::format("{:<20} {}\n", key, phrase(value));
      if (value.contains("confusion_matrix"))
        tables += "\nconfusion matrix\n" + confusion_text(value["confusion_matrix"]);
    }
  }
  return text + tables;
}

}  // namespace hinge::cli
