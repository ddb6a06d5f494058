#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// All that the program prints goes through here.
namespace hinge::cli {

/// For all ranks of a cluster but the first: from now on, nothing goes to standard error, and
/// commands leave the results to that rank.
void silence();
bool is_silent();

/// To standard output, as it is.
void print(std::string_view text);

/// To standard error, as it is.
void print_aside(std::string_view text);

/// To standard error, each line made printable and marked as the program's.
void print_error(std::string_view message);

/// Makes Ctrl-C clear the progress bar, and any unfinished file, before it ends the program.
void handle_interrupts();

/// Shows on standard error, if that is a terminal and the work turns out to be long.
class ProgressBar {
 public:
  /// `limit` is the time in seconds at which the work, or most of it, will be stopped.
  explicit ProgressBar(std::string_view activity, std::optional<double> limit = std::nullopt);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `share` is from 0 to 1. The bar never moves back.
  void show(double share);

  double seconds() const;

 private:
  /// Such as ", about 40 s left", or nothing while it is too soon to tell.
  std::string time_left() const;

  std::string activity_;
  std::optional<double> limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_drawing_ = 0.5;  // In seconds from the start.
  double share_ = 0;
  bool enabled_;
};

}  // namespace hinge::cli
