#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "hinge/detail/data/fit_scaling.hpp"
#include "hinge/learners/arguments.hpp"

// The first steps of training: read the arguments, scale the features, and make the kernel matrix.
namespace hinge::detail {

/// The samples as the kernel sees them.
struct TrainingData {
  Scaling scaling;
  Samples x;
  ErasedKernel kernel;  ///< With every gamma set.

  std::unique_ptr<KernelMatrix> matrix = nullptr;
  MakeSolver make_solver = nullptr;
  bool centred = false;  ///< See TrainingTask.
};

/// All that a call to train, cross_validate or tune was given. It views the caller's x.
struct Learner {
  Learner(const AnyFormulation& any_formulation, const AnyKernel& any_kernel, const AnyFeatures& x,
          const AnyLabels& y, Options given, const AnyCalibration& any_calibration = {})
      : formulation(any_formulation.erased),
        kernel(any_kernel.erased),
        options(std::move(given)),
        calibration(any_calibration.wanted),
        features(x.read(x.source)),
        discard_features(x.discard),
        targets{formulation.goal, row_weights(features.x.rows(), options.sample_weights.values)},
        make_linear_(any_kernel.make_linear),
        calibrator_(any_calibration.calibrator) {
    // A model's recipe, given back, trains the same model, unless an option says otherwise.
    const Recipe& recipe = formulation.recipe;
    if (options.multiclass == Options().multiclass) options.multiclass = recipe.multiclass;
    if (options.scaling == Options().scaling) options.scaling = recipe.scaling;
    if (options.tolerance == Options().tolerance && recipe.tolerance != 0)
      options.tolerance = recipe.tolerance;
    if (targets.goal != Goal::Novelty) {
      require(y.read != nullptr, {"this formulation needs y"});
      y.read(y.source, targets);
    }
    if (calibration) {
      require(targets.goal == Goal::Classification && !formulation.is_primal(),
              {"only a support vector classifier can be calibrated"});
      const DecisionRule usual =
          options.class_weights.empty() ? DecisionRule::MostProbable : DecisionRule::Vote;
      calibration->rule = calibration->rule.value_or(usual);
    }
    options.scheduler().require_same(features.x, targets);
  }

  /// Checks and scales the features. The scaling is fitted on the rows that have weight.
  TrainingData scaled(std::span<const double> weights, Threads threads) const {
    const Samples& raw = features.x;
    require(options.scaling == Scale::None || !raw.holds_objects(),
            {"scaling needs x to be an Eigen matrix"});
    require(options.scaling == Scale::None || kernel.type() != KernelType::Precomputed,
            {"a precomputed kernel cannot be scaled"});
    require(raw.cols() > 0 || raw.holds_objects(), {"x is empty: it has no columns"});
    const bool non_negative = kernel.traits.non_negative;
    check_values(raw, threads, non_negative && !clamps(options.scaling, non_negative));
    Scaling scaling = fit_scaling(options.scaling, raw, weights,
                                  {targets.goal == Goal::Novelty, non_negative}, threads);
    Samples x = scaling.apply(raw, threads).weighted(options.sample_weights.values);
    return {std::move(scaling), std::move(x), kernel};
  }

  /// Scales the features, chooses any unset gamma, and makes the kernel matrix of all rows. A fold
  /// holds rows out by giving them no weight.
  template <Deferred = void>
  TrainingData prepare(const Parameters& point, std::span<const double> weights,
                       Threads threads) const {
    TrainingData data = scaled(weights, threads);
    data.centred = kernel.traits.has_origin && centres(options.scaling, data.scaling);
    data.kernel = kernel.with(point);
    data.kernel.fill_gammas(kernel.description,
                            [&](const ErasedKernel& leaf, const BuiltinKernel&) {
                              return default_gamma(data.x, weights, leaf.traits.distance, threads);
                            });
    if (keeps_weights(data.x, threads)) {
      // Moving the origin changes only the bias, if there is one and the coefficients sum to zero.
      const bool may_centre = targets.goal != Goal::Novelty && !formulation.is_primal() &&
                              formulation.recipe.method != Method::Custom;
      std::tie(data.matrix, data.make_solver) = make_linear_(data.x, may_centre, threads);
    } else {
      data.matrix = data.kernel.matrix(data.x, threads);
      data.make_solver = make_solver<KernelSolver>;
      const bool has_vectors = !data.x.holds_objects() && kernel.type() != KernelType::Precomputed;
      if (has_vectors && data.x.rows() > Decomposition::one_block)
        data.matrix->find_copies(threads);
    }
    data.matrix->compute_diagonal(threads);
    return data;
  }

  /// A fold may start from the whole machine only if it will reach the one optimum, which holds no
  /// trace of the held-out rows.
  Calibrate calibrator(const Targets& training) const {
    return calibrator_(*calibration, training,
                       kernel.traits.semidefinite && !options.max_iterations);
  }

  Monitor::Clock::time_point start = Monitor::Clock::now();
  ErasedFormulation formulation;
  ErasedKernel kernel;
  Options options;
  std::optional<Calibration> calibration;
  Features features;
  std::function<void()> discard_features;  ///< After it, only their layout may be read.
  Targets targets;

 private:
  /// Whether the machines are linear, and a w for each takes little enough memory.
  bool keeps_weights(const Samples& x, Threads threads) const {
    if (kernel.type() != KernelType::Linear || x.holds_objects()) return false;
    const Index classes = targets.classes.count();
    const bool has_few_machines = classes <= 8 || options.multiclass == Multiclass::OneVsAll;
    return formulation.is_primal() || has_few_machines ||
           weights_are_compact(machines_needed(classes, options.multiclass), x,
                               ColumnMap::of(x, threads));
  }

  decltype(AnyKernel::make_linear) make_linear_;
  decltype(AnyCalibration::calibrator) calibrator_;
};

}  // namespace hinge::detail
