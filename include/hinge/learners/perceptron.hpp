#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hinge/core/deferred.hpp"
#include "hinge/learners/train.hpp"

namespace hinge {

enum class Activation { Step, Logistic, Tanh };

/// The state just after an update. Its `weights` can be called only while the watcher runs.
struct PerceptronUpdate {
  Index machine = 0;
  Index pass = 0;    ///< From 1.
  Index update = 0;  ///< From 1.
  Index row = 0;     ///< The row that caused it.
  double bias = 0;
  std::function<Eigen::VectorXd()> weights;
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

  /// The target less the output. For the smooth activations, whose targets are their two limits,
  /// that is minus the derivative of the cross-entropy in g, so an update is a gradient step.
  double error(double y, double g) const {
    if (activation == Activation::Step) return y * g <= 0 ? y : 0;
    const double gain = activation == Activation::Tanh ? 2 : 1;  // 1 - tanh z = 2 / (1 + exp 2z)
    return y * g > 300 ? 0 : gain * y / (1 + std::exp(gain * y * g));
  }

  void check(const Options& options) const {
    detail::require_positive("learning_rate", learning_rate);
    detail::require(learning_rate <= 1e30,
                    {"learning_rate must be at most 1e30, not ", learning_rate});
    detail::require(max_passes >= 1, {"max_passes must be at least 1, not ", max_passes});
    const auto refuse = [](bool given, const char* option) {
      detail::require(!given, {"the perceptron has no use for ", option});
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
};

namespace detail {

/// The training of one machine.
class PerceptronRun {
 public:
  PerceptronRun(const Perceptron& rule, const LinearGram& points, Index columns, Task task,
                Index index)
      : rule_(rule),
        points_(points),
        columns_(columns),
        task_(std::move(task)),
        index_(index),
        w_(points.dimensions()) {}

  Machine run(Monitor& monitor) {
    Status status = Status::IterationLimit;
    while (status == Status::IterationLimit && passes_ < rule_.max_passes) status = pass(monitor);

    Machine machine;
    machine.bias = bias_;
    keep_weights(machine, points_, w_);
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
  Status pass(Monitor& monitor) {
    ++passes_;
    const Index before = updates_;
    Index mistakes = 0;
    for (Index k = 0; k < task_.size(); ++k) {
      if (k % 4096 == 0 && monitor.status() != Status::Converged) return monitor.status();
      const double g = value(k);
      mistakes += task_.y[k] * g <= 0 ? 1 : 0;
      if (const double error = rule_.error(task_.y[k], g); error != 0) update(task_.rows[k], error);
    }
    monitor.report(updates_, share(mistakes));
    // A smooth activation moves w on rows that are right, and may so have spoilt earlier ones.
    const bool clean = mistakes == 0 && (updates_ == before || count_mistakes() == 0);
    return clean ? Status::Converged : Status::IterationLimit;
  }

  void update(Index row, double error) {
    add_scaled(rule_.learning_rate * error, points_.row(row), w_.data());
    if (rule_.offset) bias_ += rule_.learning_rate * error;
    ++updates_;
    if (!rule_.on_update) return;
    rule_.on_update({index_, passes_, updates_, row, bias_, [this] { return weights(); }});
  }

  Eigen::VectorXd weights() const {
    Eigen::VectorXd w = Eigen::VectorXd::Zero(columns_);
    points_.for_each_weight(w_, [&](int column, double weight, double) { w[column] = weight; });
    return w;
  }

  Index count_mistakes() const {
    Index mistakes = 0;
    for (Index k = 0; k < task_.size(); ++k) mistakes += task_.y[k] * value(k) <= 0 ? 1 : 0;
    return mistakes;
  }

  const Perceptron& rule_;
  const LinearGram& points_;
  Index columns_;
  Task task_;
  Index index_;
  std::vector<double> w_;
  double bias_ = 0;
  Index passes_ = 0;
  Index updates_ = 0;
};

/// Machines train side by side, unless they are watched.
template <Deferred = void>
std::shared_ptr<const VectorExpansion> train_perceptrons(const Perceptron& rule, const Samples& x,
                                                         const Targets& targets,
                                                         const Options& options) {
  rule.check(options);
  Monitor monitor(options.solver());
  const Tasks tasks(targets, options);
  monitor.expect(tasks.size());
  Features features;
  std::optional<LinearGram> points;
  const bool prepared = completes([&] {
    features = prepare_features(x, targets, options, monitor.threads());
    points.emplace(features.x, false, monitor.threads());
  });
  if (!prepared)
    return VectorSpace::without_support(untrained(tasks, monitor.status()), Linear{}, x);
  std::vector<Machine> machines(tasks.size());
  parallel_for(tasks.size(), rule.on_update ? 1 : options.threads, [&](Index t) {
    if (monitor.has_passed()) {
      machines[t] = untrained(tasks, t, monitor.status());
      return;
    }
    machines[t] = PerceptronRun(rule, *points, features.x.cols(), tasks[t], t).run(monitor);
    machines[t].positive = tasks.sides(t).positive;
    machines[t].negative = tasks.sides(t).negative;
    monitor.finish_problem();
  });
  return std::make_shared<const VectorExpansion>(std::move(machines), Linear{},
                                                 features.x.select({}), features.layout,
                                                 std::move(features.scaling), options.threads);
}

}  // namespace detail

/// Trains a linear classifier with no support vectors. Reaching max_passes is a normal end, which
/// the model's report gives as Status::IterationLimit.
template <FeatureMatrix X, LabelRange Y>
auto train(const Perceptron& perceptron, const X& x, const Y& y, const Options& options = {}) {
  detail::Labelled<Y> labelled(y, x.rows(), options);
  return Classifier<detail::LabelsOf<Y>>(
      detail::train_perceptrons(perceptron, detail::as_samples(x), labelled.targets, options),
      {.method = Method::Perceptron, .multiclass = options.multiclass, .scaling = options.scaling},
      std::move(labelled.labels));
}

}  // namespace hinge
