// HINGE_SEEDS=0-9999 runs that range in place of the quick slice, and HINGE_SEEDS=17 one problem.
// Either prints each outcome.

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>

#include "optimality/random_problem.hpp"
#include "support/catch.hpp"

#ifdef HINGE_TEST_WITH_LIBSVM
#include "optimality/libsvm_rival.hpp"
#endif

namespace hinge::test {
namespace {

struct Outcome {
  std::string fault;
  std::string refusal;
  double seconds = 0;
};

Outcome attempt(const RandomProblem& problem) {
  const Options options{.threads = 1, .max_seconds = 60};  // a hang fails, and does not block
  Outcome outcome;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto train_on = [&](const auto& x) {
    train_by_recipe(problem.recipe, problem.kernel, x, problem.y, options, [&](const auto& model) {
      outcome.seconds = elapsed();
      PlainGram gram(problem.kernel, problem.x);
      outcome.fault = broken_promise(model, x, gram, problem.y);
    });
  };
  try {
    problem.sparse ? train_on(SparseRowMatrix(problem.x.sparseView())) : train_on(problem.x);
  } catch (const NoSolution& error) {
    outcome = {"", error.what(), elapsed()};
#ifdef HINGE_TEST_WITH_LIBSVM
    if (libsvm_solves(problem, options.tolerance)) outcome.fault = "LIBSVM solves it";
#endif
  } catch (const Error& error) {
    outcome = {"a valid problem was taken for bad input", error.what(), elapsed()};
  }
  return outcome;
}

TEST_CASE("A random problem ends in a verified model or a clear error", "[random]") {
  const char* setting = std::getenv("HINGE_SEEDS");
  const std::string range = setting != nullptr ? setting : "0-499";
  const int last = std::stoi(range.substr(range.find('-') + 1));
  for (int seed = std::stoi(range); seed <= last; ++seed) {
    const RandomProblem problem(seed);
    const auto [fault, refusal, seconds] = attempt(problem);
    const char* word = !fault.empty() ? "FAULT " : refusal.empty() ? "verified" : "refused";
    const std::string line = detail::join(
        {seed, "\t", word, fault, "\t", seconds, " s\t", problem.description(), "\t", refusal});
    if (setting != nullptr) std::cout << line << std::endl;
    INFO(line);
    CHECK(fault.empty());
  }
}

TEST_CASE("Problems at the edge of double precision are solved", "[isa]") {
  // Products that cancel in a sigmoid; a huge w.x; narrow bands among points of uneven lengths.
  const RandomProblem problem(GENERATE(7911, 19989, 26304, 28001, 9025, 33978, 37841));
  const Outcome outcome = attempt(problem);
  INFO(problem.description());
  CHECK(outcome.refusal + outcome.fault == flawless);
}

TEST_CASE(
    "An indefinite kernel's first local optimum is not taken to show that there is no margin") {
  const Outcome outcome = attempt(RandomProblem(GENERATE(52306, 61730, 87867)));
  CHECK(outcome.refusal + outcome.fault == flawless);
}

TEST_CASE("The rounding of a long sum is not underrated") {
  CHECK(attempt(RandomProblem(38255)).fault == flawless);
}

#ifdef HINGE_TEST_WITH_LIBSVM
TEST_CASE("The check accepts LIBSVM's solutions of an easy problem") {
  RandomProblem problem(0);
  const auto [x, labels] = clouds(60, 3);
  problem.x = x;
  problem.y = 2 * labels.array() - 1;
  problem.kernel = Rbf{.gamma = 1};
  for (int method = 0; method < 6; ++method) {
    CAPTURE(method_names.at(method));
    problem.recipe = recipe_for(static_cast<Method>(method), 1, 0.5, 0.1);
    CHECK(libsvm_solves(problem, 1e-3));
  }
}
#endif

}  // namespace
}  // namespace hinge::test
