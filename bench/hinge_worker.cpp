// hinge's side of the benchmark: one job, through the public interface.
#include <array>
#include <atomic>
#include <cmath>
#include <exception>
#include <hinge/hinge.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../tests/support/user_kernels.hpp"
#include "harness.hpp"

namespace {

using bench::Harness;
using bench::Json;
using bench::Part;
using Dense = Eigen::Map<const Eigen::Matrix<double, -1, -1, Eigen::RowMajor>>;
using Sparse = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>;

template <class Matrix>
Matrix view(const Part& part) {
  if constexpr (std::same_as<Matrix, Dense>) {
    return {part.values.data(), part.rows(), part.width};
  } else {
    return {part.rows(),        part.width,          std::ssize(part.values),
            part.starts.data(), part.columns.data(), part.values.data()};
  }
}

hinge::BuiltinKernel kernel_of(const Json& job) {
  const std::string name = job.at("kernel");
  const double gamma = job.at("gamma");
  if (name == "linear") return hinge::Linear{};
  if (name == "poly") return hinge::Polynomial{job.at("degree"), gamma, job.at("coef0")};
  if (name == "sigmoid") return hinge::Sigmoid{gamma, job.at("coef0")};
  if (name == "precomputed") return hinge::Precomputed{};
  if (name == "laplacian") return hinge::Laplacian{gamma};
  if (name == "chi-squared") return hinge::ChiSquared{gamma};
  if (name == "intersection") return hinge::Intersection{};
  return hinge::Rbf{gamma};
}

hinge::Options options_of(const Json& job) {
  return {.tolerance = job.at("tolerance"),
          .cache_mb = job.at("cache_mb").get<double>(),
          .threads = job.at("threads"),
          .multiclass =
              job.at("one_vs_all") ? hinge::Multiclass::OneVsAll : hinge::Multiclass::OneVsOne};
}

/// What checks.py needs to recompute the objective and the violation.
Json machines_as_json(const auto& model) {
  Json machines = Json::array();
  for (const hinge::Machine& machine : model.machines()) {
    Json entry = {
        {"rows", machine.rows}, {"coefficients", machine.coefficients}, {"bias", machine.bias}};
    if constexpr (requires { model.classes(); }) {
      entry["positive"] = model.classes()[machine.positive];
      if (machine.negative >= 0) entry["negative"] = model.classes()[machine.negative];
    }
    machines.push_back(std::move(entry));
  }
  return machines;
}

void record_predictions(Harness& harness, const auto& predictions) {
  harness.result["predictions"] = std::vector<double>(predictions.begin(), predictions.end());
}

template <class Matrix>
void time_training(Harness& harness, const auto& train) {
  const auto model = harness.measure(train);
  if (!harness.job.at("check")) return;
  const Part test("test");
  if (harness.job.at("work") == "train" && harness.job.at("verify"))
    harness.result["machines"] = machines_as_json(model);
  record_predictions(harness, model.predict(view<Matrix>(test)));
  if (harness.job.at("time_pass")) {
    const Part part("train");
    const int threads = harness.job.at("threads");
    harness.result["pass_seconds"] =
        harness.best_time([&] { return model.predict(view<Matrix>(part), threads); });
  }
}

/// Counts the values that a kernel computes, with the lanes that only pad a vector.
template <hinge::SumKernel K>
struct Counted {
  using Sum = typename K::Sum;
  K kernel;
  std::atomic<long>* values;

  template <hinge::Numbers Lanes>
  auto profile(const Lanes& sum) const {
    *values += Lanes::size;
    return kernel.profile(sum);
  }
};

/// Times a kernel, and counts its values in a second training, since counting is slow.
template <class Matrix>
void time_values(Harness& harness, const Part& part) {
  const Json& job = harness.job;
  const hinge::SoftMargin formulation{job.at("c")};
  const hinge::Options options = options_of(job);
  const auto x = view<Matrix>(part);
  std::atomic<long> values = 0;
  const auto counted = [&]<class K>(const K& kernel) { return Counted<K>{kernel, &values}; };
  const auto time = [&](const auto& kernel, const auto& counting) {
    time_training<Matrix>(harness,
                          [&] { return hinge::train(formulation, kernel, x, part.y, options); });
    if (!job.at("check")) return;
    const auto model = hinge::train(formulation, counting, x, part.y, options);
    if (machines_as_json(model) != harness.result.at("machines")) {
      throw std::runtime_error("counting the kernel values changed the model");
    }
    harness.result["kernel_values"] = values.load();
  };

  const double gamma = job.at("gamma");
  const hinge::Rbf rbf{gamma};
  if (job.at("kernel") == "rational") {
    const hinge::test::RationalQuadratic rational{.alpha = job.at("alpha"), .gamma = gamma};
    time(rational, counted(rational));
  } else if (job.at("kernel") == "sum") {
    const hinge::Rbf wider{gamma / 2};
    time(rbf + wider, counted(rbf) + wider);
  } else {
    time(rbf, counted(rbf));
  }
}

template <class Matrix>
void time_prediction(Harness& harness, const auto& model) {
  const std::string work = harness.job.at("work");
  const int threads = harness.job.at("threads");
  const Part test("test");
  const auto x = view<Matrix>(test);
  harness.result["support_vectors"] = model.support_rows().size();
  if (work == "predict") {
    record_predictions(harness, harness.measure([&] { return model.predict(x, threads); }));
  } else {
    std::vector<double> labels(test.rows());
    harness.measure([&] {
      for (int i = 0; i < test.rows(); ++i) labels[i] = model.predict(x.row(i));
      return true;
    });
    record_predictions(harness, labels);
  }
}

void time_file(Harness& harness, const auto& model) {
  const int threads = harness.job.at("threads");
  const auto save = [&] {
    hinge::save_model("hinge.model", model);
    return true;
  };
  if (harness.job.at("work") == "save") {
    harness.measure(save);
  } else {
    save();
    harness.measure([&] { return hinge::load_model("hinge.model", threads); });
  }
}

/// The plain grid and the refit, which is what GridSearchCV does.
void time_grid(Harness& harness, const auto& formulation, const auto& x, const auto& y) {
  const Json& job = harness.job;
  const auto metric =
      job.at("method") == "svr" ? hinge::Metric::mean_squared_error() : hinge::Metric::accuracy();
  const hinge::Search search{.grid = {.c = job.at("cs"), .gamma = job.at("gammas")},
                             .refine = false,
                             .validation = {.folds = job.at("folds"), .metric = metric},
                             .scaling = hinge::Scale::None};
  const auto tuned = harness.measure(
      [&] { return hinge::tune(formulation, kernel_of(job), x, y, search, options_of(job)); });
  harness.result["best_score"] = tuned.best.value().score.value();
}

/// The default search with its refit, and then that fit by itself.
template <class Matrix>
void time_tuning(Harness& harness, const auto& formulation, const Part& part) {
  const Json& job = harness.job;
  hinge::BuiltinKernel kernel = kernel_of(job);
  kernel.gamma.reset();
  const hinge::Search search{.scaling = job.at("scale") ? hinge::Scale::Auto : hinge::Scale::None,
                             .race = job.at("race")};
  const hinge::Options options = options_of(job);
  const auto x = view<Matrix>(part);
  const auto model =
      harness.measure([&] { return tune(formulation, kernel, x, part.y, search, options); }).model;
  if (!job.at("check")) return;
  record_predictions(harness, model.predict(view<Matrix>(Part("test"))));
  harness.result["fit_seconds"] = harness.best_time(
      [&] { return hinge::train_any(model.recipe(), model.kernel(), x, part.y, options); });
}

template <class Matrix>
void run(Harness& harness, const Part& part) {
  const Json& job = harness.job;
  const std::string work = job.at("work");
  const std::string method = job.at("method");
  const double c = job.at("c");
  const double nu = job.at("nu");
  const hinge::BuiltinKernel kernel = kernel_of(job);
  const hinge::Options options = options_of(job);
  const auto x = view<Matrix>(part);
  const auto train = [&](const auto& formulation) {
    return hinge::train(formulation, kernel, x, part.y, options);
  };
  const auto time = [&](const auto& fit) { time_training<Matrix>(harness, fit); };

  if constexpr (std::same_as<Matrix, Dense>) {  // only dense rows ask for these
    if (work == "grid" && method == "svr") {
      return time_grid(harness, hinge::EpsilonSvr{c, job.at("epsilon")}, x, part.y);
    }
    if (work == "grid") return time_grid(harness, hinge::SoftMargin{}, x, part.y);
    if (job.at("kernel") == "lambda") {
      const auto laplacian = [gamma = *kernel.gamma](const auto& a, const auto& b) {
        return std::exp(-gamma * (a - b).template lpNorm<1>());
      };
      return time(
          [&] { return hinge::train(hinge::SoftMargin{c}, laplacian, x, part.y, options); });
    }
  }
  if (work == "tune") {
    if (method == "svr") return time_tuning<Matrix>(harness, hinge::EpsilonSvr{}, part);
    if (method == "nu") return time_tuning<Matrix>(harness, hinge::NuSvm{}, part);
    return time_tuning<Matrix>(harness, hinge::SoftMargin{}, part);
  }
  if (job.at("count_values")) return time_values<Matrix>(harness, part);
  if (work == "calibrate") {
    return time(
        [&] { return hinge::train_calibrated(hinge::SoftMargin{c}, kernel, x, part.y, options); });
  }
  if (work == "perceptron") {
    const hinge::Perceptron perceptron{.max_passes = job.at("passes")};
    return time([&] { return hinge::train(perceptron, x, part.y, {.threads = options.threads}); });
  }
  if (work == "round_trip") {
    const Part test("test");
    return record_predictions(harness, harness.measure([&] {
      hinge::save_model("hinge.model", train(hinge::SoftMargin{c}));
      using Loaded = hinge::Classifier<Eigen::VectorXd>;
      return hinge::load_model<Loaded>("hinge.model").predict(view<Matrix>(test), options.threads);
    }));
  }
  if (work == "save" || work == "load") return time_file(harness, train(hinge::SoftMargin{c}));
  if (work != "train") return time_prediction<Matrix>(harness, train(hinge::SoftMargin{c}));
  if (method == "soft") time([&] { return train(hinge::SoftMargin{c}); });
  if (method == "hard") time([&] { return train(hinge::HardMargin{}); });
  if (method == "nu") time([&] { return train(hinge::NuSvm{nu}); });
  if (method == "svr") time([&] { return train(hinge::EpsilonSvr{c, job.at("epsilon")}); });
  if (method == "nu_svr") time([&] { return train(hinge::NuSvr{c, nu}); });
  if (method == "one_class") {
    time([&] { return hinge::train(hinge::OneClass{nu}, kernel, x, options); });
  }
}

/// Runs independent multiply-adds on registers, at the widest vectors, and returns their flops.
double multiply_adds(float factor) {
  return hinge::detail::vectorised([&]<int Bytes>() HINGE_INLINE_LAMBDA {
    using Pack = hinge::detail::Pack<float, Bytes>;
    constexpr int chains = 12;
    constexpr int steps = 5'000'000;
    const Pack scale = Pack::all(factor);
    std::array<Pack, chains> sums{};
    for (int k = 0; k < chains; ++k) sums[k] = Pack::ramp(static_cast<float>(k), factor);
    for (int step = 0; step < steps; ++step) {
      HINGE_UNROLL
      for (int k = 0; k < chains; ++k) sums[k].v = sums[k].v * scale.v + scale.v;
    }
    for (int k = 1; k < chains; ++k) sums[0].v += sums[k].v;
    return std::isfinite(sums[0][0]) ? 2.0 * chains * steps * Pack::lanes : 0;
  });
}

void time_peak(Harness& harness) {
  const int threads = harness.job.at("threads");
  std::vector<double> flops(threads);
  harness.measure([&] {
    hinge::detail::parallel_for(threads, threads, [&](hinge::Index k) {
      flops[k] = multiply_adds(0.5F / static_cast<float>(threads));
    });
    return true;
  });
  harness.result["flops"] = threads * flops[0];
}

}  // namespace

int main() try {
  Harness harness;
  const std::string work = harness.job.at("work");
  if (work == "peak") {
    time_peak(harness);
  } else if (work == "read") {
    const int threads = harness.job.at("threads");
    harness.measure([&] { return hinge::read_libsvm("train.svm", threads).y.size(); });
  } else if (const Part part("train"); part.starts.empty()) {
    run<Dense>(harness, part);
  } else {
    run<Sparse>(harness, part);
  }
  harness.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
