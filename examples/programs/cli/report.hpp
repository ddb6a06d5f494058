#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace hinge::cli {

/// Commands gather what they have to say in one of these, so that text and --json say the same.
using Json = nlohmann::ordered_json;

/// On one line, in ASCII.
std::string json_text(const Json& value);

/// As JSON; or for people: a line for each entry, lists cut short, lists of objects as tables.
std::string format_report(const Json& report, bool as_json);

/// Such as "r_squared" for "R squared".
std::string json_key(std::string words);

/// Such as "rbf, gamma 0.5" for {"name": "rbf", "gamma": 0.5}.
std::string phrase(const Json& value);

}  // namespace hinge::cli
