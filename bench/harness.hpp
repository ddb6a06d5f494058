#pragma once

#include <sys/time.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

// What both C++ workers share; harness.py is its twin. A worker starts in a folder that holds
// job.json and the data, and leaves result.json there.
namespace bench {

using Json = nlohmann::json;

extern thread_local long allocations;

template <class T>
std::vector<T> read_array(const std::string& name) {
  const auto bytes = std::filesystem::file_size(name);
  std::vector<T> values(bytes / sizeof(T));
  std::ifstream(name, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(bytes));
  return values;
}

/// The training or the test part: dense rows, or compressed ones if `starts` is not empty.
struct Part {
  explicit Part(const std::string& name)
      : y(read_array<double>(name + ".y")),
        values(read_array<double>(name + ".values")),
        starts(read_array<int>(name + ".starts")),
        columns(read_array<int>(name + ".columns")),
        width(read_array<int>(name + ".width").at(0)) {}

  int rows() const { return static_cast<int>(y.size()); }

  std::vector<double> y;
  std::vector<double> values;
  std::vector<int> starts;
  std::vector<int> columns;
  int width;
};

class Harness {
 public:
  const Json job = Json::parse(std::ifstream("job.json"));
  Json result = Json::object();

  /// Records the best time of work() and the first call's peak memory and allocations, and returns
  /// what the first call did. Short work is repeated. Past the job's limit, SIGALRM ends the
  /// process.
  auto measure(const auto& work) {
    std::ofstream("/proc/self/clear_refs") << 5;  // forgets the peak so far
    set_alarm(job.at("limit"));
    const long allocated = allocations;
    const auto start = Clock::now();
    auto outcome = work();
    const double best = seconds_since(start);
    const long count = allocations - allocated;
    set_alarm(0);
    result["allocations"] = count;
    result["bytes"] = memory("VmHWM:") - baseline_;
    result["seconds"] = repeat(work, start, best);
    return outcome;
  }

  /// The best time of work(), which is repeated if it is short.
  double best_time(const auto& work) const {
    const auto start = Clock::now();
    work();
    return repeat(work, start, seconds_since(start));
  }

  void finish() const { std::ofstream("result.json") << result; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Goes on for as long as the job allows from `first`, and returns the best time.
  double repeat(const auto& work, Clock::time_point first, double best) const {
    while (seconds_since(first) + best < job.at("repeat_seconds")) {
      const auto start = Clock::now();
      [[maybe_unused]] const auto again = work();
      best = std::min(best, seconds_since(start));
    }
    return best;
  }

  static double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

  static void set_alarm(double seconds) {
    const auto micro = std::lround(seconds * 1e6);
    const itimerval timer{{0, 0}, {micro / 1000000, micro % 1000000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  }

  static double memory(const std::string& field) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
      if (word == field && status >> word) return 1024 * std::stod(word);
    }
    throw std::runtime_error("/proc/self/status has no " + field);
  }

  double baseline_ = memory("VmRSS:");
};

}  // namespace bench
