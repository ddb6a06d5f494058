#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/column_roles.hpp"
#include "table/dialect.hpp"

// What the command line says.
namespace hinge::cli {

enum class Command { Train, Tune, Predict, Inspect, Plot, Export };

/// In the order of the library's Scale, Multiclass and Activation. It names its own learners and
/// kernels.
inline constexpr std::array scale_names{"none",  "auto",       "standard",
                                        "range", "unit-range", "max-abs"};
inline constexpr std::array multiclass_names{"one-vs-one", "one-vs-all"};
inline constexpr std::array activation_names{"step", "logistic", "tanh"};
inline constexpr std::array metric_names{"accuracy", "balanced-accuracy", "f1", "auc", "mse", "r2"};

/// A position in one of those lists.
using Choice = std::optional<int>;

struct LearnerSettings {
  Choice learner;
  Choice kernel;
  Choice scale;
  Choice multiclass;
  /// At most one value each, except in tuning.
  std::vector<double> c, nu, epsilon, gamma, coef0, degree;
  std::vector<std::string> class_weights;
  bool probabilities = false;

  Choice activation;
  std::optional<double> learning_rate;
  std::optional<Index> max_passes;
  bool no_offset = false;

  std::optional<int> folds;
  std::uint64_t seed = 0;
  Choice metric;
  bool no_refine = false;
  bool no_race = false;

  std::optional<double> tolerance;
  std::optional<double> cache_mb;
  std::optional<double> max_seconds;
  std::optional<Index> max_iterations;
};

struct Settings {
  Command command = Command::Train;
  std::string data;
  std::string model;
  std::string test;
  std::string output;
  DialectOptions dialect;
  ColumnOptions columns;
  LearnerSettings learning;
  int threads = 0;
  std::optional<bool> mpi;
  bool json = false;
  bool allow_unseen = false;

  bool decision_values = false;  ///< predict
  bool probabilities = false;    ///< predict
  bool grid = false;             ///< plot
  std::string title;             ///< plot
  std::string format;            ///< export
  std::string prefix;            ///< export
};

/// Returns an exit code if there is nothing to run: it has then printed the help or the mistake.
std::optional<int> parse_arguments(int count, char** words, Settings& settings);

}  // namespace hinge::cli
