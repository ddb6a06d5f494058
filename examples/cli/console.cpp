#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "text.hpp"

namespace hinge::cli {
namespace {

bool silent = false;
std::atomic<bool> bar_is_shown = false;
std::atomic<bool> is_writing = false;
std::atomic<int> waiting_signal = 0;

/// Safe in a signal handler.
void clear_bar() {
  constexpr std::string_view erase_line = "\r\x1b[K";
  if (!bar_is_shown.exchange(false)) return;
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, erase_line.data(), erase_line.size());
}

void end_by_waiting_signal(int /*cause*/ = 0) {
  clear_bar();
  std::signal(waiting_signal, SIG_DFL);
  std::raise(waiting_signal);
}

/// A write gets a second to finish, since it may be stuck on a pipe.
void on_signal(int signal) {
  if (waiting_signal.exchange(signal) != 0 || !is_writing) return end_by_waiting_signal();
  std::signal(SIGALRM, end_by_waiting_signal);
  ::alarm(1);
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

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void write_output(const std::function<void()>& write) {
  const auto finish = [] {
    is_writing = false;
    if (waiting_signal != 0) end_by_waiting_signal();
  };
  is_writing = true;
  try {
    write();
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void stop_if_interrupted() {
  if (waiting_signal != 0) refuse("interrupted");
}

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
