#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hinge/detail/learners/planner.hpp"
#include "hinge/detail/learners/sampling.hpp"
#include "hinge/detail/learners/warm_start.hpp"
#include "hinge/models/any_model.hpp"

// The rest of the pipeline: from a kernel matrix and tasks to machines, and from those to a model.
namespace hinge::detail {

/// A machine with no support vectors, whose decision value is the constant `bias`.
inline Machine constant_machine(const Sides& sides, double bias, Status status) {
  Machine machine;
  machine.bias = bias;
  machine.positive = sides.positive;
  machine.negative = sides.negative;
  machine.single_precision = true;
  machine.report.status = status;
  return machine;
}

/// Trains the machines of one model, or of one fold, on one kernel matrix.
class Trainer {
 public:
  /// The arguments must outlive it.
  Trainer(const Learner& learner, const TrainingData& data, const Targets& targets,
          const TrainingTasks& tasks, bool calibrates, Monitor& monitor)
      : tasks_(tasks),
        order_(*data.matrix, tasks, learner.formulation.is_primal()),
        data_(data),
        planner_(learner.options),
        monitor_(monitor),
        calibrator_(calibrates ? learner.calibrator(targets) : nullptr) {}

  const TaskOrder& order() const { return order_; }

  /// Calls body(k, task chosen[k], a solver for it). Once the call has to stop, tasks have no rows.
  void for_each_task(Indices chosen, Index cache_bytes,
                     FunctionRef<void(Index, const TrainingTask&, DualSolver&)> body) const {
    const auto solve = [&](Index k, DualSolver& solver) {
      TrainingTask task = monitor_.has_passed() ? TrainingTask() : tasks_[chosen[k]];
      task.index = chosen[k];
      task.centred = data_.centred;
      body(k, task, solver);
    };
    planner_.for_each_task(order_, chosen, cache_bytes, data_.make_solver, monitor_, solve);
  }

  /// One task's machine, and its sigmoid if the model is calibrated. If the call stops first, the
  /// machine's value is 0. If a fold lacks one class, the machine always takes the other.
  Machine fit(const ErasedFormulation& formulation, const TrainingTask& task, DualSolver& solver,
              const Machine* earlier, PlattSigmoid& sigmoid) const {
    const Sides sides = tasks_.sides(task.index);
    const auto [positive, negative] =
        sides.positive >= 0 ? tasks_.side_weights(task.index) : std::pair(1.0, 1.0);
    Machine machine =
        constant_machine(sides, (positive > 0 ? 1 : 0) - (negative > 0 ? 1 : 0), Status::Converged);
    const bool is_trivial = positive <= 0 || negative <= 0;
    try {
      const bool solved =
          !monitor_.has_passed() &&
          (is_trivial || completes([&] { machine = formulation.fit(task, solver, earlier); }));
      if (!solved) return constant_machine(sides, 0, monitor_.status());
    } catch (NoSolution& failure) {
      if (tasks_.size() > 1) failure.prefix(tasks_.name(task.index));
      throw;
    }
    machine.positive = sides.positive;
    machine.negative = sides.negative;
    const auto calibrate = [&] { sigmoid = calibrator_(formulation, task, machine, solver); };
    if (calibrator_ && (monitor_.status() != Status::Converged || !completes(calibrate)))
      machine.report.status = monitor_.status();
    return machine;
  }

 private:
  const TrainingTasks& tasks_;
  TaskOrder order_;
  const TrainingData& data_;
  Planner planner_;
  Monitor& monitor_;
  Calibrate calibrator_;
};

/// A new sample's K(x, x) is not among its precomputed values, so it must be the same for all.
inline void fold_self_term(Machine& machine, const TrainingData& data) {
  const std::vector<double>& diagonal = data.matrix->diagonal();
  const double self = diagonal[machine.rows.front()];
  for (Index i = 0; i < data.x.rows(); ++i) {
    require(!data.x.counts(i) || std::abs(diagonal[i] - self) <= 1e-9 * std::abs(self),
            {"SVDD needs K(x, x), so a precomputed kernel must have a constant diagonal"});
  }
  machine.bias += std::exchange(machine.self_weight, 0) * self;
}

/// The machines of a model in the making, and their sigmoids if it is calibrated.
struct FittedMachines {
  FittedMachines(const Learner& learner, Index tasks)
      : machines(tasks),
        sigmoids(learner.calibration ? tasks : 0),
        regresses(learner.targets.goal == Goal::Regression) {}

  void set(Index t, Machine machine, const PlattSigmoid& sigmoid, const TrainingData& data) {
    if (machine.self_weight != 0 && data.kernel.type() == KernelType::Precomputed)
      fold_self_term(machine, data);
    // An epsilon marks a regressor's machine, whatever its formulation.
    if (regresses) machine.epsilon = machine.epsilon.value_or(0);
    machines.set(t, machine);
    if (!sigmoids.empty()) sigmoids[t] = sigmoid;
  }

  MachineTable machines;
  std::vector<PlattSigmoid> sigmoids;
  bool regresses;
};

/// Fits every task's machine, in whichever process the scheduler gives it to. `earlier` has a
/// machine to start from for each task, or is empty.
inline FittedMachines fit_machines(const Learner& learner, const TrainingData& data,
                                   const Targets& targets, const TrainingTasks& tasks,
                                   std::span<const Machine* const> earlier, Monitor& monitor) {
  const Options& options = learner.options;

  const Trainer trainer(learner, data, targets, tasks, learner.calibration.has_value(), monitor);
  FittedMachines fitted(learner, tasks.size());
  constexpr Index most_unpacked = 16384;
  parallel_chunks(tasks.size(), most_unpacked, 1, [&](Index first, Index count) {
    const std::vector<Indices> batches =
        Planner(options).batches(trainer.order(), trainer.order().order().subspan(first, count));
    const auto fit_batch = [&](Index job) {
      const Indices batch = batches[job];
      JobResult result{std::vector<Machine>(batch.size()), std::vector<PlattSigmoid>(batch.size())};
      const auto fit = [&](Index k, const TrainingTask& task, DualSolver& solver) {
        result.machines[k] =
            trainer.fit(learner.formulation, task, solver,
                        earlier.empty() ? nullptr : earlier[task.index], result.sigmoids[k]);
        monitor.finish_problem();
      };
      trainer.for_each_task(batch, monitor.options().cache_bytes(), fit);
      return result;
    };
    Jobs jobs{.run = fit_batch};
    for (const Indices batch : batches) jobs.problems.push_back(std::ssize(batch));
    std::vector<JobResult> results = options.scheduler().run(jobs, monitor);
    for (std::size_t job = 0; job < batches.size(); ++job) {
      for (std::size_t k = 0; k < batches[job].size(); ++k)
        fitted.set(batches[job][k], std::move(results[job].machines[k]), results[job].sigmoids[k],
                   data);
    }
  });
  return fitted;
}

/// A sample may have no solution, though all the rows have one.
inline std::optional<FittedMachines> fit_sample(const Learner& learner, const TrainingData& data,
                                                int halvings,
                                                std::span<const Machine* const> earlier,
                                                Monitor& monitor) try {
  Targets sample = learner.targets;
  sample.weights =
      sample_weights(std::move(sample.weights), sample.classes.of_row, std::ldexp(1.0, -halvings));
  const TrainingTasks tasks(sample, learner.options);
  learner.formulation.check(tasks);
  return fit_machines(learner, data, sample, tasks, earlier, monitor);
} catch (const NoSolution&) {
  return std::nullopt;
}

/// Half way to the optimum, a model of noisy data may be worse than a guess, and some of its
/// machines have not begun. So a fit that has a time limit goes through samples that double in
/// size, each starting from the last, and a stop falls back to the last that was finished.
inline FittedMachines fit_in_stages(const Learner& learner, const TrainingData& data,
                                    const TrainingTasks& tasks, Monitor& monitor) {
  const Options& options = learner.options;
  // A linear model is useful from its first pass over the data, and a warm start from the outset.
  // Samples would also use up a limit on iterations.
  const bool samples = options.max_seconds && !options.max_iterations &&
                       !options.warm_start.expansion && data.matrix->as_linear() == nullptr;
  const Index weighted = rows_with_weight(learner.targets.weights);
  int halvings = 0;
  for (Index t = 0; samples && t < tasks.size(); ++t) {
    while (std::min(tasks.rows_in(t), weighted) >> halvings > 2 * Decomposition::one_block)
      ++halvings;
  }
  monitor.expect((halvings + 1) * tasks.size());
  std::vector<const Machine*> earlier =
      earlier_machines(options.warm_start, tasks, learner.targets.classes);
  std::vector<Machine> starts(halvings > 0 ? tasks.size() : 0);
  std::optional<FittedMachines> finished;
  for (;; --halvings) {
    std::optional<FittedMachines> fitted;
    if (halvings == 0) {
      fitted = fit_machines(learner, data, learner.targets, tasks, earlier, monitor);
    } else {
      fitted = fit_sample(learner, data, halvings, earlier, monitor);
      if (!fitted) continue;
    }
    const Status status = fitted->machines.status();
    if (status >= Status::TimeLimit && finished) {
      finished->machines.set_status(status);
      return std::move(*finished);
    }
    if (status >= Status::TimeLimit || halvings == 0) return std::move(*fitted);
    earlier.resize(starts.size());
    for (Index t = 0; t < tasks.size(); ++t) earlier[t] = &(starts[t] = fitted->machines[t]);
    finished = std::move(fitted);
  }
}

/// Copies the support vectors, and packs them for prediction.
inline AnyModel assemble_model(const Learner& learner, TrainingData data, FittedMachines fitted) {
  const Options& options = learner.options;
  const bool precomputed = data.kernel.type() == KernelType::Precomputed;
  data.matrix.reset();  // so that its memory and the model's are not needed at once
  Samples support = precomputed
                        ? Samples()
                        : data.x.select_smallest(support_rows(fitted.machines), options.threads);
  data.x = {};
  const auto expansion = std::make_shared<const Expansion>(
      std::move(fitted.machines), std::move(data.kernel), std::move(support),
      learner.features.layout, std::move(data.scaling), options.threads);

  Recipe recipe = learner.formulation.recipe;
  recipe.multiclass = options.multiclass;
  recipe.scaling = options.scaling;
  recipe.tolerance = learner.formulation.is_primal() ? 0 : options.tolerance;
  const Targets& targets = learner.targets;
  Readout readout{ModelKind::Classifier, targets.classes.type, targets.classes.names};
  if (targets.goal == Goal::Regression) readout = {ModelKind::Regressor, LabelType::FloatingPoint};
  if (targets.goal == Goal::Novelty) readout = {ModelKind::NoveltyDetector};
  if (learner.calibration) {
    readout.sigmoids = std::move(fitted.sigmoids);
    readout.rule = *learner.calibration->rule;
  }
  return {Model<>(expansion, recipe), std::move(readout), {}};
}

/// The model of a call that was stopped before it had read the data. All its values are 0.
HINGE_RARE inline AnyModel unfitted_model(const Learner& learner, const TrainingTasks& tasks,
                                          Status status) {
  TrainingData data{{}, learner.features.x, learner.kernel};
  data.kernel.fill_gammas(learner.kernel.description, [](auto&, auto&) { return 1.0; });
  FittedMachines none(learner, tasks.size());
  for (Index t = 0; t < tasks.size(); ++t)
    none.set(t, constant_machine(tasks.sides(t), 0, status), {}, data);
  return assemble_model(learner, std::move(data), std::move(none));
}

/// The pipeline, from the arguments to the model.
template <Deferred = void>
AnyModel train_model(const Learner& learner) {
  Monitor monitor(learner.options.solver(), learner.start);
  const TrainingTasks tasks(learner.targets, learner.options);
  learner.formulation.check(tasks);
  TrainingData data;
  const auto prepare = [&] {
    data = learner.prepare({}, learner.targets.weights, monitor.threads());
    check_warm_start(learner, *data.matrix, monitor.threads());
  };
  if (!learner.options.scheduler().all_complete(prepare, monitor))
    return unfitted_model(learner, tasks, monitor.status());
  if (!data.scaling.is_identity()) learner.discard_features();
  FittedMachines fitted = fit_in_stages(learner, data, tasks, monitor);
  return assemble_model(learner, std::move(data), std::move(fitted));
}

}  // namespace hinge::detail
