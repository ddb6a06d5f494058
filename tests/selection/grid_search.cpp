#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cold_fits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace hinge;
using namespace hinge::test;

namespace {

Search only(const Grid& grid, Scale scaling = Scale::None) {
  return {.grid = grid, .refine = false, .scaling = scaling};
}

struct OwnLaplacian {
  double gamma = 1;
  double operator()(const Eigen::VectorXd& a, const Eigen::VectorXd& b) const {
    return std::exp(-gamma * (a - b).lpNorm<1>());
  }
};

}  // namespace

TEST_CASE("each score of a grid equals that of cold fits on the same folds") {
  const Synthetic data = clouds(105, GENERATE(3, 150), GENERATE(2, 3));
  const double gamma = 1.0 / static_cast<double>(data.x.cols());
  const Options options{.tolerance = 1e-7,
                        .cache_mb = GENERATE(100.0, 0.0),  // with 0, no Gram matrix fits
                        .scaling = GENERATE(Scale::None, Scale::Standard)};
  Search search = only({.c = {100, 0.3, 3}, .gamma = {gamma / 4, gamma}}, options.scaling);
  search.validation.fold_of_row = plain_folds(105, 3);
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y, search, options);
  REQUIRE(tuned.trials.size() == 6);
  for (const Trial& trial : tuned.trials) {
    const ColdFits cold = cold_fits(SoftMargin{*trial.parameters.c}, Rbf{trial.parameters.gamma},
                                    data, search.validation.fold_of_row, options);
    CHECK(trial.score.value() == Approx(share_equal(cold.predictions, data.y)));
    CHECK(*trial.score <= tuned.best.value().score);
  }
}

TEST_CASE("regression is searched over C, gamma and epsilon, to the default tolerance") {
  const Synthetic data = wave(700, 3);
  Search search = only({.c = {0.1, 1, 30}, .epsilon = {0.05, 0.5}, .gamma = {0.1, 0.5}});
  search.validation = {.fold_of_row = plain_folds(700, 2), .metric = Metric::mean_squared_error()};
  const auto tuned = tune(EpsilonSvr{}, Rbf{}, data.x, data.y, search);
  REQUIRE(tuned.trials.size() == 12);
  for (const Trial& trial : tuned.trials) {
    const Parameters& point = trial.parameters;
    const ColdFits cold = cold_fits(EpsilonSvr{*point.c, *point.epsilon}, Rbf{point.gamma}, data,
                                    search.validation.fold_of_row, {.tolerance = 1e-7});
    CHECK_THAT(std::sqrt(trial.score.value()),
               WithinAbs((cold.predictions - data.y).norm() / std::sqrt(700), 1e-3));
    CHECK(*trial.score >= tuned.best.value().score);
  }
}

TEST_CASE("values of nu that have no solution are reported and skipped") {
  Synthetic data = clouds(140, 1);
  data.y.head(40).setZero();
  data.x.col(0) = Dice(3).matrix(140, 1) + 2.5 * data.y;
  Search search = only({.nu = {0.01, 0.6, 0.65, 0.9}});
  search.validation.fold_of_row = plain_folds(140, 4);
  const Options tight{.tolerance = 1e-7};
  const auto tuned = tune(NuSvm{}, Linear{}, data.x, data.y, search, tight);
  REQUIRE(tuned.trials.size() == 4);
  CHECK_THAT(tuned.trials[0].failure, ContainsSubstring("largest feasible nu"));
  CHECK_THAT(tuned.trials[3].failure, ContainsSubstring("no margin"));
  CHECK(!tuned.trials[3].score);
  const ColdFits cold = cold_fits(NuSvm{0.6}, Linear{}, data, search.validation.fold_of_row, tight);
  CHECK(tuned.trials[2].score.value() == Approx(share_equal(cold.predictions, data.y)));

  CHECK_THROWS_WITH(tune(NuSvm{}, Linear{}, data.x, data.y, only({.nu = {0.9}})),
                    ContainsSubstring("no point of the grid has a solution; at nu = 0.9"));
}

TEST_CASE("the refit equals direct training at the best point, and not at the last") {
  const Synthetic data = clouds(150, 3, 3);
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y);
  const Parameters best = tuned.best.value().parameters;
  CHECK(best != tuned.trials.back().parameters);
  const auto direct =
      train(SoftMargin{*best.c}, Rbf{best.gamma}, data.x, data.y, {.scaling = Scale::Auto});
  CHECK(tuned.model.machines() == direct.machines());
  CHECK(tuned.model.recipe() == direct.recipe());
  CHECK(tuned.model.kernel() == direct.kernel());
}

TEST_CASE("the fine grid lies around the best coarse point") {
  const Synthetic data = clouds(60, 2);
  int calls = 0;  // the first tries the metric; then the middle of nine points is made to win
  const Metric fifth{"fifth", [&](const Predictions&) { return ++calls == 6 ? 1.0 : 0.0; }};
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y,
                          {{.c = {1, 8, 64}, .gamma = {0.125, 1, 8}}, true, {.metric = fifth}});
  CHECK(tuned.best.value().parameters == Parameters{.c = 8, .gamma = 1});
  REQUIRE(tuned.trials.size() == 9 + 24);
  CHECK(tuned.trials[9].stage == Stage::Fine);
  CHECK(to_string(tuned.trials[9].parameters) == "C = 2, gamma = 0.25");
  CHECK(to_string(tuned.trials.back().parameters) == "C = 32, gamma = 4");
}

TEST_CASE("ties go to the simpler model") {
  const Synthetic data = clouds(60, 2);
  Search search = only({.c = {10, 1, 100}, .gamma = {1, 0.1}, .degree = {3, 2}});
  search.validation.metric = Metric{"constant", [](const Predictions&) { return 1.0; }};
  CHECK(
      to_string(tune(SoftMargin{}, Polynomial{}, data.x, data.y, search).best.value().parameters) ==
      "C = 1, gamma = 0.1, coef0 = 0, degree = 2");
}

TEST_CASE("where every point predicts the majority, the decision values choose") {
  Synthetic data{Eigen::MatrixXd(300, 2), Eigen::VectorXd::Zero(300)};
  data.y.head(30).setOnes();
  // The smaller gamma would win a tie, but sees only a slope. The rare class lies in a ring.
  Dice dice(2);
  for (Index i = 0; i < 300; ++i) {
    const Eigen::RowVector2d point(dice.normal(), dice.normal());
    data.x.row(i) = data.y[i] > 0 ? 3 * point.normalized() : point;
  }
  const auto tuned =
      tune(SoftMargin{}, Rbf{}, data.x, data.y, only({.c = {0.01}, .gamma = {1e-6, 0.5}}));
  CHECK(tuned.trials[0].score == 0.9);
  CHECK(tuned.trials[1].score == 0.9);
  CHECK(tuned.best.value().parameters.gamma == 0.5);
}

TEST_CASE("the default values of nu are feasible for very unbalanced classes") {
  Synthetic data{Dice(1).matrix(1500, 2), Eigen::VectorXd::Zero(1500)};
  data.y.head(5).setOnes();
  data.x.topRows(5).array() += 6;
  const auto tuned = tune(NuSvm{}, Rbf{}, data.x, data.y);
  for (const Trial& trial : tuned.trials) CHECK(trial.parameters.nu < 2 * 5 / 1500.0);
  CHECK(tuned.best.value().score == 1);
}

TEST_CASE("a calibrated search ends with the model and the score of the calibrated calls") {
  const Synthetic data = clouds(90, 2, GENERATE(2, 3));
  const auto tuned = tune_calibrated(SoftMargin{}, Rbf{}, data.x, data.y);
  CHECK(tuned.trials == tune(SoftMargin{}, Rbf{}, data.x, data.y).trials);
  const SoftMargin formulation{tuned.best.value().parameters.c.value()};
  const Rbf kernel{tuned.best->parameters.gamma};
  const Options scaled{.scaling = Scale::Auto};
  CHECK(tuned.model.probabilities(data.x) ==
        train_calibrated(formulation, kernel, data.x, data.y, scaled).probabilities(data.x));
  CHECK(tuned.calibrated_score ==
        cross_validate_calibrated(formulation, kernel, data.x, data.y, {}, scaled).score);
}

TEST_CASE("the default search follows the scores past the edge of its grid") {
  const Synthetic board = chessboard(800, 6, 1);
  const auto tuned = tune(SoftMargin{}, Rbf{}, board.x, board.y);
  CHECK(tuned.best.value().parameters.gamma > 2.1);  // the first grid ends at 2
  CHECK(tuned.best->score > 0.85);
}

TEST_CASE("the default search does not follow ties past the edge of its grid") {
  Synthetic data = clouds(60, 2);
  data.x.colwise() += 100 * data.y;
  const Trial best = tune(SoftMargin{}, Rbf{}, data.x, data.y).best.value();
  CHECK(best.score == 1);
  CHECK(best.parameters.c == 0.125);
}

TEST_CASE("the default search does not depend on the units of the data") {
  const Synthetic data = wave(120, 2);
  const Search search{.scaling = GENERATE(Scale::Auto, Scale::None)};
  const BuiltinKernel kernel = GENERATE(values<BuiltinKernel>({Rbf{}, Linear{}}));
  const auto best = [&](double unit) {
    return tune(NuSvr{}, kernel, Eigen::MatrixXd(data.x * unit), Eigen::VectorXd(data.y / unit),
                search)
        .best.value()
        .score.value();
  };
  CHECK_THAT(best(1000), WithinAbs(best(1), 2e-3));
}

TEST_CASE("a user's kernel is searched over its field gamma") {
  const Synthetic data = clouds(80, 2);
  const Options tight{.tolerance = 1e-7};
  const auto tuned = tune(SoftMargin{}, OwnLaplacian{}, data.x, data.y,
                          only({.c = {1}, .gamma = {0.3, 500}}), tight);
  CHECK(tuned.model.kernel().gamma == 0.3);
  CHECK(tuned.trials[1].score ==
        cross_validate(SoftMargin{}, OwnLaplacian{500}, data.x, data.y, {}, tight).score);
}

TEST_CASE("a search gives the same bits on any number of threads") {
  const Synthetic data = clouds(GENERATE(120, 900), GENERATE(3, 150), GENERATE(2, 5));
  const auto run = [&](int threads) {
    Search search = only({.c = {1, 100}, .gamma = {0.01, 0.1}});
    search.validation.metric = Metric{
        "sum", [](const Predictions& rows) {
          const auto& values = rows.classes.size() == 2 ? rows.decision_values : rows.predicted;
          return std::accumulate(values.begin(), values.end(), 0.0);
        }};
    return tune(SoftMargin{}, Rbf{}, data.x, data.y, search, {.threads = threads});
  };
  const auto one = run(1);
  for (const int threads : {2, 7}) {
    const auto many = run(threads);
    CHECK(one.trials == many.trials);
    CHECK(one.model.machines() == many.model.machines());
  }
}

TEST_CASE("progress counts up through the search and the refit") {
  const Synthetic data = clouds(90, 2, 3);
  std::vector<Progress> seen;
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y, {},
                          {.progress = [&](const Progress& now) { seen.push_back(now); }});
  CHECK(std::ranges::is_sorted(
      seen, [](const Progress& a, const Progress& b) { return a.solved < b.solved; }));
  CHECK(seen.back().problems == (std::ssize(tuned.trials) * 5 + 1) * 3);
  CHECK(seen.back().solved >= seen.back().problems - 3);
}

TEST_CASE("a cancelled search keeps the scores that it has") {
  const Synthetic data = clouds(90, 2);
  Index solved = 0;
  const Options options{.threads = 1,
                        .progress = [&](const Progress& now) { solved = now.solved; },
                        .cancelled = [&] { return solved >= 12; }};
  const auto tuned =
      tune(SoftMargin{}, Rbf{}, data.x, data.y, {{.c = {1, 2}, .gamma = {1, 2, 3}}}, options);
  CHECK(tuned.status == Status::Cancelled);
  CHECK(tuned.model.report().status == Status::Cancelled);
  REQUIRE(tuned.trials.size() == 6);
  for (const Trial& trial : tuned.trials) {
    CHECK(trial.score.has_value() == (trial.parameters.gamma == 2));
  }
}

TEST_CASE("a search that runs out of its time still gives a fully trained model") {
  const Synthetic data = clouds(90, 2);
  const auto tuned = tune(SoftMargin{7}, Rbf{}, data.x, data.y, {.max_seconds = 0});
  CHECK(tuned.status == Status::TimeLimit);
  CHECK(!tuned.best);
  CHECK(tuned.model.recipe().c == 7);
  CHECK(tuned.model.report().status == Status::Converged);
  CHECK(tune(SoftMargin{}, Rbf{}, data.x, data.y, {}, {.max_seconds = 0}).model.report().status ==
        Status::TimeLimit);
}

TEST_CASE("a search names what is wrong with its grid") {
  const Synthetic data = clouds(20, 2);
  const auto run = [&](const BuiltinKernel& kernel, const Grid& grid) {
    tune(SoftMargin{}, kernel, data.x, data.y, {grid});
  };
  CHECK_THROWS_WITH(run(Rbf{}, {.c = {1, -1}}), ContainsSubstring("C must be above 0"));
  CHECK_THROWS_WITH(run(Rbf{}, {.c = {NAN}}), ContainsSubstring("must be finite"));
  CHECK_THROWS_WITH(run(Rbf{}, {.gamma = {0}}), ContainsSubstring("gamma must be positive"));
  CHECK_THROWS_WITH(run(Rbf{}, {.nu = {0.5}}), ContainsSubstring("values of nu"));
  CHECK_THROWS_WITH(run(Linear{}, {.gamma = {1}}), ContainsSubstring("values of gamma"));
  CHECK_THROWS_WITH(run(Polynomial{}, {.degree = {2.5}}), ContainsSubstring("whole number"));
  CHECK_THROWS_WITH(powers_of_two(1, 5, 0), ContainsSubstring("do not lead"));
  CHECK(powers_of_two(-1, 4, 2) == std::vector{0.5, 2.0, 8.0});
}

TEST_CASE("one call on raw svmguide1 gets 96.5% of its test rows right") {
  const Dataset data = read_libsvm(data_path("svmguide1"));
  const Dataset test = read_libsvm(data_path("svmguide1.t"));
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y);
  CHECK(share_equal(tuned.model.predict(test.x), test.y) >= 0.965);
}
