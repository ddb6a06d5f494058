// Runs the tests. The exit code is 0 if they passed, 1 if any failed, and 4 if any was skipped.

#define CATCH_CONFIG_RUNNER
#include <algorithm>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/skip.hpp"

namespace {

constexpr int skipped_code = 4;
std::vector<std::string> skipped;

#ifndef SKIP
/// Catch2 2 cannot skip, and would count a test that was left early among those that passed.
class SkipReporter : public Catch::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void testRunEnded(const Catch::TestRunStats& stats) override {
    Catch::TestRunStats counted = stats;
    std::size_t& passed = counted.totals.testCases.passed;
    passed -= std::min(passed, skipped.size());
    ConsoleReporter::testRunEnded(counted);
    for (const std::string& line : skipped) stream << "SKIPPED: " << line << '\n';
  }
};

CATCH_REGISTER_REPORTER("skips", SkipReporter)
#endif

}  // namespace

void hinge::test::skip_unless(bool can_run, const std::string& reason) {
  if (can_run) return;
  const std::string line = Catch::getResultCapture().getCurrentTestName() + ": " + reason;
  if (skipped.empty() || skipped.back() != line) skipped.push_back(line);
#ifdef SKIP
  SKIP(reason);
#else
  throw Catch::TestFailureException();  // This ends the test case without recording a failure.
#endif
}

int main(int argc, char** argv) {
  Catch::Session session;
#ifdef SKIP
  const int status = session.run(argc, argv);
  const bool failed = status != 0 && (status != skipped_code || skipped.empty());
#else
  session.configData().reporterName = "skips";
  session.configData().warnings = Catch::WarnAbout::NoTests;  // A name that matches nothing fails.
  const bool failed = session.run(argc, argv) != 0;
#endif
  return failed ? 1 : skipped.empty() ? 0 : skipped_code;
}
