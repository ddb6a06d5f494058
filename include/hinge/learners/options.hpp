#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hinge/detail/learners/scheduler.hpp"
#include "hinge/models/classifier.hpp"

namespace hinge {

// NOLINTBEGIN(google-explicit-constructor): options are written as plain values.

/// A weight for each row, from any vector of numbers. Weight k acts as k copies, and 0 as no row.
struct SampleWeights {
  SampleWeights() = default;
  SampleWeights(std::initializer_list<double> weights) : values(weights) {}
  SampleWeights(const LabelRange auto& weights) : values(detail::to_vector<double>(weights)) {}

  std::vector<double> values;
};

/// A weight for each class named, as in {{"spam", 1}, {"ham", 5}}; the others get 1.
struct ClassWeights {
  struct Entry {
    Entry(const Label auto& of, double value) : label(label_text(of)), weight(value) {}

    std::string label;
    double weight;
  };

  ClassWeights() = default;
  ClassWeights(std::initializer_list<Entry> weights) : given(weights) {}

  /// Weights that give every class the same total.
  static ClassWeights balanced() {
    ClassWeights weights;
    weights.balance = true;
    return weights;
  }

  bool empty() const { return given.empty() && !balance; }

  std::vector<Entry> given;
  bool balance = false;
};

/// An earlier model to start from. Its training rows must be the first rows of the new data. It
/// changes how soon the optimum is reached, and never what the optimum is.
struct WarmStart {
  WarmStart() = default;

  template <class M>
    requires ModelSignature<typename M::Types>
  WarmStart(const M& model) : expansion(model.expansion()) {
    if constexpr (requires { model.classes(); }) classes = detail::label_texts(model.classes());
  }

  std::shared_ptr<const detail::Expansion> expansion;
  std::vector<std::string> classes;
};

// NOLINTEND(google-explicit-constructor)

/// The first eight fields are those of SolverOptions.
struct Options {
  double tolerance = SolverOptions().tolerance;
  std::optional<double> cache_mb = std::nullopt;
  int threads = 0;
  bool shrinking = true;
  std::optional<Index> max_iterations = std::nullopt;
  std::optional<double> max_seconds = std::nullopt;
  std::function<void(const Progress&)> progress = nullptr;
  std::function<bool()> cancelled = nullptr;

  Multiclass multiclass = Multiclass::OneVsOne;
  Scale scaling = Scale::None;
  /// Whether C, epsilon and the tolerance are in standard deviations of regression targets. Unset:
  /// whenever the features are scaled.
  std::optional<bool> scale_targets = std::nullopt;
  SampleWeights sample_weights = {};
  ClassWeights class_weights = {};
  WarmStart warm_start = {};
  std::shared_ptr<const detail::Scheduler> cluster = nullptr;  ///< Set by mpi::across.

  const detail::Scheduler& scheduler() const { return cluster ? *cluster : detail::this_process(); }

  SolverOptions solver() const {
    return {.tolerance = tolerance,
            .cache_mb = cache_mb,
            .threads = threads,
            .shrinking = shrinking,
            .max_iterations = max_iterations,
            .max_seconds = max_seconds,
            .progress = progress,
            .cancelled = cancelled};
  }
};

/// How a classifier's probabilities are fitted.
struct Calibration {
  int folds = 5;  ///< Stratified folds, whose held-out decision values the sigmoids are fitted to.
  std::uint64_t seed = 0;
  /// Unset: the most probable class, or the machines' vote if there are class weights.
  std::optional<DecisionRule> rule = std::nullopt;
};

}  // namespace hinge
