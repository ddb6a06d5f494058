// What the program around the library may do: give it little stack, and fork.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <sstream>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/skip.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// The guard is large, so that no frame can step over it into other memory.
void run_on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setguardsize(&attributes, 1U << 20U);
  skip_unless(pthread_attr_setstacksize(&attributes, 64U << 10U) == 0,
              "no stack can be as small as 64 kB here");
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_CASE("Training, saving and predicting fit in a stack of 64 kB", "[isa]") {
  Synthetic data = clouds(900, GENERATE(4, 600), GENERATE(2, 3));
  if (GENERATE(false, true))
    data.x.array() *= Dice(2).matrix(900, data.x.cols(), 0.04).array().sign().abs();
  const SparseRowMatrix sparse = data.x.sparseView();
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const auto results = [&] {
    const Options options{.threads = 1, .scaling = Scale::MaxAbs};
    const auto model = train_calibrated(SoftMargin{}, kernel, sparse, data.y, options);
    const auto summed =
        train(SoftMargin{}, kernel + 2 * Rbf{}, data.x.topRows(100), data.y.head(100), options);
    std::stringstream file;
    save_model(file, model);
    return Eigen::VectorXd{
        {model.probabilities(data.x, 1).col(0).sum(), model.predict(data.x.row(0)),
         model.predict(sparse.row(1)), summed.decision_function(data.x, 1).sum(),
         summed.predict(data.x.row(0)), load_model(file).decision_function(sparse, 1).sum(),
         cross_validate(SoftMargin{}, kernel, data.x, data.y, {.folds = 2}, options).score}};
  };
  Eigen::VectorXd cramped;
  run_on_small_stack([&] { cramped = results(); });
  CHECK(cramped == results());
}

TEST_CASE("A child that is forked after threads were used can predict and train") {
  const Synthetic data = clouds(3000, 20, 3);
  const auto fit = [&] {
    return train(SoftMargin{}, BuiltinKernel(Rbf{}), data.x, data.y, {.threads = 2});
  };
  const auto model = fit();
  const Eigen::MatrixXd expected = model.decision_function(data.x, 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // a hang fails, and does not block
    _exit(model.decision_function(data.x, 2) == expected && fit().machines() == model.machines()
              ? 0
              : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

}  // namespace
}  // namespace hinge::test
