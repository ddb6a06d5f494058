#pragma once

#include <string>

namespace hinge::test {

/// Ends the test case, which then shows as skipped, if something that it needs is missing.
void skip_unless(bool can_run, const std::string& reason);

}  // namespace hinge::test
