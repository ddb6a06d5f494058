// HINGE_SEEDS=0-9999 runs that range in place of the quick slice, and HINGE_SEEDS=17 one problem.
// Either prints each outcome.

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "optimality/random_problem.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/skip.hpp"

#ifdef HINGE_TEST_WITH_LIBSVM
#include "optimality/libsvm_rival.hpp"
#endif

namespace hinge::test {
namespace {

#ifdef HINGE_TEST_WITH_LIBSVM
constexpr bool has_rival = true;
#else
constexpr bool has_rival = false;
bool libsvm_solves(const TrainingProblem& /*problem*/, double /*tolerance*/) { return false; }
#endif

struct Outcome {
  std::string fault;
  std::string refusal;
  double seconds = 0;
};

Outcome attempt(const TrainingProblem& problem) {
  Outcome outcome;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  // A hang fails, and does not block. A time limit trains on samples first, so only half have one.
  Options options{.threads = 1, .cancelled = [&] { return elapsed() > 60; }};
  if (problem.x.rows() % 2 == 0) options.max_seconds = 60;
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
  } catch (const Error& error) {
    outcome = {"a valid problem was taken for bad input", error.what(), elapsed()};
  }
  return outcome;
}

/// Checks each problem of the range, and the share that is refused.
void check_random_problems(bool against_libsvm) {
  const char* setting = std::getenv("HINGE_SEEDS");
  const std::string range = setting != nullptr ? setting : "0-499";
  const int first = std::stoi(range);
  const int last = std::stoi(range.substr(range.find('-') + 1));
  int refused = 0;
  for (int seed = first; seed <= last; ++seed) {
    const RandomProblem problem(seed);
    auto [fault, refusal, seconds] = attempt(problem);
    refused += refusal.empty() ? 0 : 1;
    if (against_libsvm && !refusal.empty() && libsvm_solves(problem, Options().tolerance)) {
      fault = "LIBSVM solves it";
    }
    const char* word = !fault.empty() ? "FAULT " : refusal.empty() ? "verified" : "refused";
    const std::string line = join(
        {seed, "\t", word, fault, "\t", seconds, " s\t", problem.description(), "\t", refusal});
    if (setting != nullptr) std::cout << line << '\n' << std::flush;
    INFO(line);
    CHECK(fault.empty());
  }
  // About one problem in ten has no solution that LIBSVM can find either. The bound allows for
  // chance with three standard deviations.
  const double problems = last - first + 1;
  CHECK(refused <= 0.1 * problems + 3 * std::sqrt(0.09 * problems));
}

TEST_CASE("A random problem ends in a verified model, or seldom in a clear error") {
  check_random_problems(false);
}

TEST_CASE("No random problem is refused that LIBSVM solves", "[random]") {
  skip_unless(has_rival, "LIBSVM's library was not found");
  check_random_problems(true);
}

TEST_CASE("The check accepts LIBSVM's solutions of an easy problem") {
  skip_unless(has_rival, "LIBSVM's library was not found");
  const auto [x, labels] = clouds(60, 3);
  for (int method = 0; method < 6; ++method) {
    CAPTURE(method_names.at(method));
    const Recipe recipe = recipe_for(static_cast<Method>(method), 1, 0.5, 0.1);
    CHECK(libsvm_solves({x, 2 * labels.array() - 1, Rbf{.gamma = 1}, recipe}, 1e-3));
  }
}

/// A data file in tests/inputs/edge, whose opening comments give the parameters.
TrainingProblem stored_problem(const std::string& name) {
  const auto path = input_path("edge/" + name + ".svm");
  std::ifstream file(path);
  const auto next = [&](const std::string& key) {
    for (std::string word; file >> word && word != key;) continue;
    double value = 0;
    REQUIRE(file >> value);
    return value;
  };
  const auto method = static_cast<Method>(next("method"));
  const double c = next("C");
  const double nu = next("nu");
  const Recipe recipe = recipe_for(method, c, nu, next("epsilon"));
  const BuiltinKernel kernel{static_cast<KernelType>(next("kernel")), next("gamma"), next("coef0"),
                             static_cast<int>(next("degree"))};
  const Dataset data = read_libsvm(path);
  return {Eigen::MatrixXd(data.x), data.y, kernel, recipe, next("sparse") == 1};
}

TEST_CASE("Problems at the edge of double precision are solved", "[isa]") {
  const std::string name =
      GENERATE("cancelling-sigmoid-1", "cancelling-sigmoid-2", "cancelling-sigmoid-3",
               "cancelling-sigmoid-4", "huge-product", "narrow-band-1", "narrow-band-2");
  CAPTURE(name);
  const Outcome outcome = attempt(stored_problem(name));
  CHECK(outcome.refusal + outcome.fault == flawless);
}

TEST_CASE(
    "An indefinite kernel's first local optimum is not taken to show that there is no margin") {
  const Outcome outcome =
      attempt(stored_problem(GENERATE("local-optimum-1", "local-optimum-2", "local-optimum-3")));
  CHECK(outcome.refusal + outcome.fault == flawless);
}

TEST_CASE("The rounding of a long sum is not underrated") {
  const TrainingProblem problem = stored_problem("long-sum");
  const Outcome outcome = attempt(problem);
  CHECK(outcome.fault == flawless);
  CHECK((outcome.refusal.empty() || !libsvm_solves(problem, Options().tolerance)));
}

}  // namespace
}  // namespace hinge::test
