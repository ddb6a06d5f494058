#include <sstream>
#include <string>
#include <vector>

#include "hinge/hinge.hpp"
#include "hinge/io/libsvm_model.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

/// Quantile regression, as a user would write it: the pinball loss gives each row one variable.
struct Quantile {
  double c = 10;
  double share = 0.5;
  static constexpr Goal goal = Goal::Regression;

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    DualProblem problem;
    for (Index k = 0; k < task.size(); ++k) {
      const double bound = c * task.weights[k];
      problem.variables.push_back({task.rows[k], -task.y[k], bound * (share - 1), bound * share});
    }
    const DualSolution& solution = solver.solve(problem, start_from(earlier, problem, c));
    return machine_from(problem, solver, c, solution.level[0]);
  }
};

TEST_CASE("A user's formulation trains, tunes and is saved, with any kernel") {
  const Eigen::MatrixXd x = Dice(1).matrix(400, 2).array() + 50;
  const Eigen::VectorXd y = x.col(0) + Dice(2).matrix(400, 1);
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const auto model = train(Quantile{.share = 0.9}, kernel, x, y);
  // At the optimum, at most 90% of the targets are below the function, and at most 10% above.
  const Eigen::ArrayXd residuals = y - model.predict(x);
  CHECK((residuals < -0.01).count() <= 360);
  CHECK((residuals > 0.01).count() <= 40);
  CHECK((residuals > 0.01).count() >= 20);

  std::stringstream file;
  save_model(file, model);
  const auto loaded = load_model<Regressor<>>(file);
  CHECK(loaded.recipe() == Recipe{.method = Method::Custom, .c = 10, .tolerance = 1e-3});
  CHECK(loaded.predict(x) == model.predict(x));
  CHECK(to_libsvm(loaded).regresses());
  const auto tuned = tune(Quantile{}, kernel, x, y, {.grid = {.c = {1e-6, 1}}, .refine = false});
  CHECK(tuned.model.recipe().c == 1);
}

struct OwnSoftMargin : SoftMargin {};

TEST_CASE("A user's classifier is calibrated by its own fits") {
  const auto [x, y] = clouds(300, 3, 3);
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const Options precise{.tolerance = 1e-9};
  CHECK(distance(train_calibrated(OwnSoftMargin{}, kernel, x, y, precise).probabilities(x),
                 train_calibrated(SoftMargin{}, kernel, x, y, precise).probabilities(x)) < 1e-5);
}

struct Backwards {
  static constexpr Goal goal = Goal::Novelty;

  static Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* /*earlier*/) {
    const DualProblem problem{{{task.rows[1], 0, 0, 1}, {task.rows[0], 0, 0, 1}}};
    return machine_from(problem, solver, 1, solver.solve(problem).level[0]);
  }
};

TEST_CASE("A malformed dual problem is refused") {
  CHECK_THROWS_WITH(train(Backwards{}, BuiltinKernel(), clouds(5, 2).x),
                    ContainsSubstring("row 0 is out of order"));
}

TEST_CASE("The run-time call gives the typed call's model, and a recipe trains it again") {
  const auto [x, y] = clouds(200, 3, 3);
  const Options options{
      .tolerance = 1e-5, .multiclass = Multiclass::OneVsAll, .scaling = Scale::Range};
  const auto typed = train(NuSvm{0.3}, Rbf{}, x, y, options);
  const AnyModel chosen =
      train_any(Recipe{.method = Method::NuSvm, .c = 7, .nu = 0.3}, BuiltinKernel{}, x, y, options);
  CHECK(chosen.machines() == typed.machines());
  CHECK(chosen.recipe() == typed.recipe());
  CHECK(train_any(chosen.recipe(), chosen.kernel(), x, y).machines() == typed.machines());
}

TEST_CASE("Every listed formulation trains by its recipe") {
  const Eigen::MatrixXd x{{1, 1}, {2, 1}, {5, 6}, {6, 5}};
  const std::vector y{0, 0, 1, 1};
  for (int code = 0; code < std::ssize(method_names); ++code) {
    const auto method = static_cast<Method>(code);
    CAPTURE(to_string(method));
    const AnyModel model = train_any(Recipe{method}, BuiltinKernel(Linear{}), x, y);
    CHECK(model.recipe().method == method);
    CHECK(static_cast<int>(model.kind()) == static_cast<int>(goal_of(method)));
    CHECK(model.report().status == Status::Converged);
  }
}

TEST_CASE("The run-time call refuses what the typed one would not compile") {
  const auto [x, y] = clouds(20, 2);
  const std::vector<std::string> words(20, "a");
  const BuiltinKernel rbf;
  CHECK_THROWS_WITH(train_any(Recipe{}, rbf, x), ContainsSubstring("needs y"));
  CHECK_THROWS_WITH(train_any(Recipe{Method::EpsilonSvr}, rbf, x, words),
                    ContainsSubstring("numbers"));
  CHECK_THROWS_WITH(train_any(Recipe{}, rbf, words, y), ContainsSubstring("vectors"));
  CHECK_THROWS_WITH(train_any(Recipe{Method::Perceptron}, rbf, x, y),
                    ContainsSubstring("linear kernel"));
  CHECK_THROWS_WITH(train_any(Recipe{Method::Custom}, rbf, x, y), ContainsSubstring("built-in"));
  CHECK_THROWS_WITH(train_any(Recipe{Method::Svdd}, rbf, x, {}, {}, Calibration{}),
                    ContainsSubstring("calibrated"));
  CHECK_THROWS_WITH(tune_any(Recipe{Method::Svdd}, rbf, x, {}), ContainsSubstring("no labels"));
}

TEST_CASE("A novelty detector is cross-validated as its folds' models predict") {
  const Eigen::MatrixXd x = clouds(90, 2).x;
  const Recipe recipe{.method = GENERATE(Method::OneClass, Method::Svdd), .nu = 0.2};
  const BuiltinKernel kernel = Polynomial{2, 1, 1};
  const auto result = cross_validate_any(recipe, kernel, x, {}, {.folds = 3}, {.tolerance = 1e-8});
  for (int fold = 0; fold < 3; ++fold) {
    std::vector<double> weights;
    weights.reserve(result.fold_of_row.size());
    for (const int each : result.fold_of_row) weights.push_back(each == fold ? 0 : 1);
    const auto model =
        train_any(recipe, kernel, x, {}, {.tolerance = 1e-8, .sample_weights = weights})
            .as<NoveltyDetector<>>();
    for (Index i = 0; i < 90; ++i) {
      if (weights[i] == 0) CHECK(result.predictions[i] == model.predict(x.row(i)));
    }
  }
  CHECK_THAT(result.score, WithinAbs(double((result.predictions.array() > 0).count()) / 90, 1e-12));
}

}  // namespace
}  // namespace hinge::test
