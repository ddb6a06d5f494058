#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "hinge/learners/formulation.hpp"

namespace hinge {

enum class Activation { Step, Logistic, Tanh };

/// The state just after an update. It is valid only while the watcher runs.
struct PerceptronUpdate {
  Index machine = 0;
  Index pass = 0;    ///< From 1.
  Index update = 0;  ///< From 1.
  Index row = 0;     ///< The row that caused it.
  double bias = 0;
  Index features = 0;
  detail::FunctionRef<void(double*)> write_weights;

  Eigen::VectorXd weights() const {
    Eigen::VectorXd w = Eigen::VectorXd::Zero(features);
    write_weights(w.data());
    return w;
  }
};

/// Starts at w = 0 and visits the rows in order, adding learning_rate * error * x to w and, with an
/// offset, learning_rate * error to b. It ends after a pass that leaves no mistake, which is a row
/// with y g(x) <= 0.
struct Perceptron {
  bool offset = true;  ///< Without it, the boundary passes through the origin.
  Activation activation = Activation::Step;
  double learning_rate = 1;
  Index max_passes = 1000;
  std::function<void(const PerceptronUpdate&)> on_update = nullptr;

  static constexpr Goal goal = Goal::Classification;

  /// The target less the output. For the smooth activations, whose targets are their two limits,
  /// that is minus the derivative of the cross-entropy in g, so an update is a gradient step.
  double error(double y, double g) const {
    if (activation == Activation::Step) return y * g <= 0 ? y : 0;
    const double gain = activation == Activation::Tanh ? 2 : 1;  // 1 - tanh z = 2 / (1 + exp 2z)
    return y * g > 300 ? 0 : gain * y / (1 + std::exp(gain * y * g));
  }

  void check(const TrainingTasks& tasks) const {
    const Options& options = tasks.options();
    require_positive("learning_rate", learning_rate);
    require(learning_rate <= 1e30, {"learning_rate must be at most 1e30, not ", learning_rate});
    require(max_passes >= 1, {"max_passes must be at least 1, not ", max_passes});
    const auto refuse = [](bool given, const char* option) {
      require(!given, {"the perceptron has no use for ", option});
    };
    refuse(options.tolerance != Options().tolerance, "tolerance");
    refuse(options.cache_mb.has_value(), "cache_mb");
    refuse(!options.shrinking, "shrinking");
    refuse(options.max_iterations.has_value(), "max_iterations; set its max_passes");
    refuse(options.scale_targets.has_value(), "scale_targets");
    refuse(!options.sample_weights.values.empty(), "sample_weights");
    refuse(!options.class_weights.empty(), "class_weights");
    refuse(options.warm_start.expansion != nullptr, "warm_start");
  }

  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const;

 private:
  class Run;
};

/// The training of one machine.
class Perceptron::Run {
 public:
  Run(const Perceptron& rule, const detail::LinearMatrix& points, const TrainingTask& task)
      : rule_(rule), points_(points), task_(task), w_(points.dimensions()) {}

  Machine run(detail::Monitor& monitor) {
    Status status = Status::IterationLimit;
    while (status == Status::IterationLimit && passes_ < rule_.max_passes) status = pass(monitor);

    Machine machine;
    machine.bias = bias_;
    detail::keep_weights(machine, points_, w_);
    for (const double weight : machine.weights) machine.squared_norm += weight * weight;
    machine.report = {.status = status, .iterations = updates_};
    machine.passes = passes_;
    machine.training_error = status == Status::Converged ? 0 : share(count_mistakes());
    return machine;
  }

 private:
  double value(Index k) const { return dot(points_.row(task_.rows[k]), w_.data()) + bias_; }
  double share(Index rows) const { return double(rows) / double(task_.size()); }

  /// IterationLimit if there is more to do.
  Status pass(detail::Monitor& monitor) {
    ++passes_;
    const Index before = updates_;
    Index mistakes = 0;
    for (Index k = 0; k < task_.size(); ++k) {
      if (k % 4096 == 0 && monitor.status() != Status::Converged) return monitor.status();
      const double g = value(k);
      mistakes += task_.y[k] * g <= 0 ? 1 : 0;
      if (const double error = rule_.error(task_.y[k], g); error != 0) update(task_.rows[k], error);
    }
    monitor.report(updates_, share(mistakes), task_.size());
    // A smooth activation moves w on rows that are right, and may so have spoilt earlier ones.
    const bool clean = mistakes == 0 && (updates_ == before || count_mistakes() == 0);
    return clean ? Status::Converged : Status::IterationLimit;
  }

  void update(Index row, double error) {
    add_scaled(rule_.learning_rate * error, points_.row(row), w_.data());
    if (rule_.offset) bias_ += rule_.learning_rate * error;
    ++updates_;
    if (!rule_.on_update) return;
    const auto write = [this](double* w) {
      points_.for_each_weight(w_, [&](int column, double weight, double) { w[column] = weight; });
    };
    rule_.on_update({task_.index, passes_, updates_, row, bias_, points_.data().cols(), write});
  }

  Index count_mistakes() const {
    Index mistakes = 0;
    for (Index k = 0; k < task_.size(); ++k) mistakes += task_.y[k] * value(k) <= 0 ? 1 : 0;
    return mistakes;
  }

  const Perceptron& rule_;
  const detail::LinearMatrix& points_;
  const TrainingTask& task_;
  std::vector<double> w_;
  double bias_ = 0;
  Index passes_ = 0;
  Index updates_ = 0;
};

inline Machine Perceptron::fit(const TrainingTask& task, DualSolver& solver,
                               const Machine* /*earlier*/) const {
  const detail::LinearMatrix* const points = solver.matrix().as_linear();
  require(points != nullptr, {"the perceptron needs the linear kernel"});
  return Run(*this, *points, task).run(solver.monitor());
}

}  // namespace hinge
