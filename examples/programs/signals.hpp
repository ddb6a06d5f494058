#pragma once

#include <csignal>
#include <initializer_list>

#include "hinge/io/files.hpp"

/// Makes Ctrl-C and its kin remove the files of unfinished saves, call `also`, and then end the
/// program as they would have. A signal that is ignored, as under nohup, stays ignored.
inline void tidy_up_on_signals(void (*also)() = nullptr) {
  static void (*const extra)() = also;
  const auto handler = +[](int signal) {
    hinge::remove_unfinished_files();
    if (extra != nullptr) extra();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}
