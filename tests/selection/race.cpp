#include <algorithm>
#include <vector>

#include "cold_fits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace hinge;
using namespace hinge::test;

namespace {

constexpr Index many = 4200;

Index count_in_full(const SearchResult& result, Index rows) {
  return std::ranges::count_if(
      result.trials, [&](const Trial& trial) { return trial.rows == rows && trial.folds == 5; });
}

}  // namespace

TEST_CASE("a race drops points on samples, and cross-validates its winner in full") {
  const Synthetic data = clouds(many, 3);
  const Search search{.validation = {.fold_of_row = plain_folds(many, 5)}};
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y, search);
  const Trial best = tuned.best.value();
  CHECK(count_in_full(tuned, many) == 1);
  CHECK(std::ranges::count_if(tuned.trials, [](const Trial& t) { return t.rows < many / 3; }) > 15);
  CHECK(std::ranges::contains(tuned.trials, best));
  CHECK(best.rows == many);
  CHECK(best.folds == 5);

  const SoftMargin formulation{best.parameters.c.value()};
  const Rbf kernel{best.parameters.gamma};
  const Options scaled{.scaling = Scale::Auto};
  const ColdFits cold = cold_fits(formulation, kernel, data, search.validation.fold_of_row, scaled);
  CHECK_THAT(best.score.value(), WithinAbs(share_equal(cold.predictions, data.y), 1.5 / many));
  CHECK(tuned.model.machines() == train(formulation, kernel, data.x, data.y, scaled).machines());
}

TEST_CASE("a listed grid, a small table and a search that may not race are scored in full") {
  const auto [rows, search] = GENERATE(table<Index, Search>({{many, {.grid = {.c = {0.1, 1}}}},
                                                             {many, {.refine = false}},
                                                             {many, {.race = false}},
                                                             {4000, {}}}));
  const Synthetic data = clouds(rows, 2);
  const auto tuned = tune(SoftMargin{}, Linear{}, data.x, data.y, search);
  CHECK(count_in_full(tuned, rows) == std::ssize(tuned.trials));
}

TEST_CASE("a race finds a gamma that is far from the default") {
  const Synthetic data = chessboard(6000, 8, 1);
  const Synthetic test = chessboard(2000, 8, 2);
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y);
  CHECK(tuned.best.value().parameters.gamma > 4);  // the default is 0.5
  CHECK(share_equal(tuned.model.predict(test.x), test.y) > 0.93);
}

TEST_CASE("a race finds a class of one row in 200") {
  const auto rare = [](std::uint64_t seed) {
    Synthetic data{Dice(seed).matrix(8000, 2), Eigen::VectorXd::Zero(8000)};
    for (Index i = 0; i < 8000; i += 200) {
      data.y[i] = 1;
      data.x.row(i) = data.x.row(i) / 20 + Eigen::RowVector2d(2.5, 0);
    }
    return data;
  };
  const Synthetic data = rare(1);
  const Synthetic test = rare(2);
  CHECK(f1(test.y, tune(SoftMargin{}, Rbf{}, data.x, data.y).model.predict(test.x)) > 0.8);
  CHECK(f1(test.y, tune(NuSvm{}, Rbf{}, data.x, data.y).model.predict(test.x)) > 0.8);
}

TEST_CASE("a race in regression ends near the noise, and ignores rows of weight 0") {
  Synthetic data = wave(many + 100, 2);
  std::vector<double> weights(many + 100, 1.0);
  std::fill_n(weights.begin(), 100, 0.0);
  data.y.head(100).setConstant(1e6);
  const Synthetic test = wave(2000, 2, 2);
  const auto tuned = tune(EpsilonSvr{}, Rbf{}, data.x, data.y, {}, {.sample_weights = weights});
  CHECK(tuned.best.value().rows == many);
  CHECK(mean_squared_error(test.y, tuned.model.predict(test.x)) < 1.15 * 0.2 * 0.2);
}

TEST_CASE("a race takes a hard margin, a precomputed kernel and a lambda") {
  Synthetic data = clouds(many, 2);
  data.x.colwise() += 12 * data.y;
  const auto is_perfect = [](const SearchResult& result) {
    return result.best.value().score == 1 && count_in_full(result, many) == 1;
  };
  CHECK(is_perfect(tune(HardMargin{}, Polynomial{.coef0 = 1}, data.x, data.y)));
  const Eigen::MatrixXd products = data.x * data.x.transpose();
  CHECK(is_perfect(tune(SoftMargin{}, Precomputed{}, products, data.y)));
  const auto product = [](const auto& a, const auto& b) { return a.dot(b); };
  CHECK(is_perfect(tune(SoftMargin{}, product, data.x, data.y)));
}

TEST_CASE("a race takes the caller's folds, though the first has only one class") {
  const Synthetic data = clouds(9000, 2);
  Search search{.validation = {.fold_of_row = plain_folds(9000, 3), .metric = Metric::auc()}};
  for (Index i = 0; i < 9000; ++i) {
    int& fold = search.validation.fold_of_row[i];
    fold = data.y[i] == 0 && i >= 400 ? 0 : 1 + fold;
  }
  const Trial best = tune(SoftMargin{}, Linear{}, data.x, data.y, search).best.value();
  CHECK(best.folds == 4);
  const Options scaled{.scaling = Scale::Auto};
  CHECK(best.score == cross_validate(SoftMargin{best.parameters.c.value()}, Linear{}, data.x,
                                     data.y, search.validation, scaled)
                          .score);
}

TEST_CASE("a race gives the same bits on any number of threads") {
  const Synthetic data = clouds(many, 3, 3);
  const auto run = [&](int threads, std::uint64_t seed) {
    return tune(SoftMargin{}, Rbf{}, data.x, data.y, {.validation = {.folds = 2, .seed = seed}},
                {.threads = threads})
        .trials;
  };
  const std::vector<Trial> one = run(1, 0);
  CHECK(run(7, 0) == one);
  CHECK(run(2, 1) != one);
}

TEST_CASE("a race that is stopped gives the best point of its last whole round") {
  const Synthetic data = clouds(many, 2);
  std::vector<Progress> seen;
  const Options options{.threads = 1,
                        .progress = [&](const Progress& now) { seen.push_back(now); },
                        .cancelled = [&] { return !seen.empty() && seen.back().share > 0.4; }};
  const auto tuned = tune(SoftMargin{}, Rbf{}, data.x, data.y, {}, options);
  CHECK(tuned.status == Status::Cancelled);
  CHECK(tuned.best.value().rows < many);
  CHECK(tuned.model.recipe().c == tuned.best->parameters.c);
  CHECK(std::ranges::is_sorted(seen, {}, &Progress::share));
  CHECK(std::ranges::is_sorted(seen, {}, &Progress::solved));

  const auto at_once = tune(SoftMargin{7}, Rbf{}, data.x, data.y, {.max_seconds = 0});
  CHECK(at_once.status == Status::TimeLimit);
  CHECK(at_once.model.recipe().c == 7);
}

TEST_CASE("a linear nu-SVM of a9a finds the narrow range of nu that has a margin") {
  const Dataset data = read_libsvm(data_path("a9a"));
  const Trial best = tune(NuSvm{}, Linear{}, data.x, data.y).best.value();
  CHECK(best.parameters.nu < 2.0 * 7841 / 32561);
  CHECK(best.score > 0.844);
}
