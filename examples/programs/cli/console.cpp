#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "../signals.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

bool silent = false;
std::atomic<bool> bar_is_shown = false;

/// Safe in a signal handler.
void clear_bar() {
  constexpr std::string_view erase_line = "\r\x1b[K";
  if (!bar_is_shown.exchange(false)) return;
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, erase_line.data(), erase_line.size());
}

}  // namespace

void silence() { silent = true; }

bool is_silent() { return silent; }

void print(std::string_view text) {
  if (bar_is_shown && ::isatty(STDOUT_FILENO) != 0) clear_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    refuse("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_aside(std::string_view text) {
  if (silent) return;
  clear_bar();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_error(std::string_view message) {
  for (std::size_t start = 0, end = 0; end != message.npos; start = end + 1) {
    end = message.find('\n', start);
    print_aside("hinge: " + printable(message.substr(start, end - start)) + '\n');
  }
}

void handle_interrupts() { tidy_up_on_signals(clear_bar); }

ProgressBar::ProgressBar(std::string_view activity, std::optional<double> limit)
    : activity_(activity), limit_(limit), enabled_(!silent && ::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { clear_bar(); }

void ProgressBar::show(double share) {
  share_ = std::clamp(share, share_, 1.0);
  if (!enabled_ || seconds() < next_drawing_) return;
  next_drawing_ = seconds() + 0.1;
  constexpr std::size_t width = 30;
  const std::string done(static_cast<std::size_t>(share_ * width), '#');
  bar_is_shown = true;
  std::fputs(fmt::format("\r{} [{:.<{}}] {:3}%  {:.0f} s{}\x1b[K", activity_, done, width,
                         static_cast<int>(100 * share_), seconds(), time_left())
                 .c_str(),
             stderr);
}

std::string ProgressBar::time_left() const {
  if (share_ < 0.02) return {};
  double left = seconds() * (1 - share_) / share_;
  if (limit_ > seconds()) left = std::min(left, *limit_ - seconds());
  return left < 120 ? fmt::format(", about {:.0f} s left", std::ceil(left))
                    : fmt::format(", about {:.0f} min left", left / 60);
}

double ProgressBar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace hinge::cli
