#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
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

ProgressBar::ProgressBar(std::string_view activity)
    : activity_(activity), enabled_(!silent && ::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { clear_bar(); }

void ProgressBar::show(double share) {
  share_ = std::clamp(share, share_, 1.0);
  if (!enabled_ || seconds() < next_drawing_) return;
  next_drawing_ = seconds() + 0.1;
  constexpr std::size_t width = 30;
  const std::string done(static_cast<std::size_t>(share_ * width), '#');
  bar_is_shown = true;
  std::fputs(fmt::format("\r{} [{:.<{}}] {:3}%  {:.0f} s\x1b[K", activity_, done, width,
                         static_cast<int>(100 * share_), seconds())
                 .c_str(),
             stderr);
}

double ProgressBar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace hinge::cli
