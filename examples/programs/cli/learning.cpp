#include "learning.hpp"

#include <algorithm>
#include <cmath>

#include "classes.hpp"
#include "console.hpp"
#include "hinge/hinge.hpp"
#include "learner_choice.hpp"
#include "settings_checks.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

Json trial_json(const Trial& trial) {
  Json json;
  for (const auto& [name, value] : trial.parameters.named()) json[json_key(name)] = value;
  json["stage"] = trial.stage == Stage::Fine ? "fine" : "coarse";
  json["score"] = trial.score ? Json(*trial.score) : Json();
  json["rows"] = trial.rows;
  json["folds"] = trial.folds;
  return json;
}

Json search_json(const SearchResult& result, int folds) {
  Json search{{"metric", result.metric.name},
              {"greater_is_better", result.metric.greater_is_better},
              {"folds", folds},
              {"status", to_string(result.status)}};
  if (result.best) search["best"] = trial_json(*result.best);
  if (result.calibrated_score) search["calibrated_score"] = *result.calibrated_score;
  for (const Trial& trial : result.trials) search["trials"].push_back(trial_json(trial));
  return search;
}

/// What the kernel's sum over the features takes. A precomputed kernel has no sum.
std::optional<SumTraits> sum_traits(const BuiltinKernel& kernel) {
  return kernel.visit([]<class K>(const K&) -> std::optional<SumTraits> {
    if constexpr (SumKernel<K>) return K::Sum::traits;
    return std::nullopt;
  });
}

/// Refuses a negative value, by its place in the file.
void check_signs(const TrainingData& data, KernelType kernel) {
  for (Index row = 0; row < data.rows.x.rows(); ++row) {
    for (SparseRowMatrix::InnerIterator entry(data.rows.x, row); entry; ++entry) {
      if (entry.value() >= 0) continue;
      std::string name = fmt::format("feature {}", file_index(entry.col(), data.first_index));
      Index first = 0;
      for (const Column& column : data.schema.columns) {
        if (first == entry.col()) name = cited(column.name);
        first += column.features();
      }
      refuse(
          "{}, {}: {} is {}, but the {} kernel takes no negative values; use --scale unit-range, "
          "or another kernel",
          data.file, data.cite_rows({row}), name, entry.value(), to_string(kernel));
    }
  }
}

/// Calls the library with the formulation that was chosen at run time.
class Learning {
 public:
  Learning(const Settings& settings, Options options, TrainingData& data,
           const BuiltinKernel& kernel, Json& report)
      : settings_(settings.learning),
        tuning_(settings.command == Command::Tune),
        data_(data),
        kernel_(kernel),
        report_(report),
        bar_(tuning_ ? "tuning" : "training", settings_.max_seconds),
        options_(std::move(options)) {
    const bool precomputed = kernel.type == KernelType::Precomputed;
    options_.tolerance = settings_.tolerance.value_or(options_.tolerance);
    options_.cache_mb = settings_.cache_mb;
    options_.max_iterations = settings_.max_iterations;
    options_.progress = [this](const Progress& now) { bar_.show(now.share); };
    options_.multiclass = static_cast<Multiclass>(settings_.multiclass.value_or(0));
    options_.scaling =
        static_cast<Scale>(settings_.scale.value_or(int(precomputed ? Scale::None : Scale::Auto)));
    options_.sample_weights = data.weights;
  }

  SavedModel run(Method method) {
    AnyModel model(with_labels(method), {.first_index = data_.first_index});
    report_["seconds"] = std::round(1000 * bar_.seconds()) / 1000;
    return {std::move(model), data_.schema, std::move(search_)};
  }

 private:
  /// Text goes in as text, so that the library's messages name the user's own classes.
  AnyModel with_labels(Method method) {
    if (goal_of(method) == Goal::Classification) {
      options_.class_weights =
          class_weights_of(settings_.class_weights, checked_classes(data_), !data_.classes.empty());
    }
    if (data_.classes.empty() || goal_of(method) == Goal::Novelty) return fit(method, data_.rows.y);
    std::vector<std::string> labels;
    for (const double position : data_.rows.y)
      labels.push_back(data_.classes[static_cast<Index>(position)]);
    return fit(method, labels);
  }

  AnyModel fit(Method method, const AnyLabels& y) {
    if (method == Method::Perceptron) return fit_as_asked(chosen_perceptron(), y);
    const auto first = [](const std::vector<double>& values) {
      return values.empty() ? std::nullopt : std::optional(values[0]);
    };
    const Recipe recipe{method, first(settings_.c), first(settings_.nu), first(settings_.epsilon)};
    const Validation validation = chosen_validation(goal_of(method));
    if (tuning_) return fit_tuned(recipe, y, validation);
    if (!settings_.folds) return fit_as_asked(recipe, y);

    // The model comes first, so that it gets the time. A run that is cancelled from the start
    // finds any mistake in the folds or the metric before then.
    Options dry_run = options_;
    dry_run.cancelled = [] { return true; };
    cross_validate_any(recipe, kernel_, data_.rows.x, y, validation, dry_run);
    AnyModel model = fit_as_asked(recipe, y);
    const auto result = cross_validate_any(recipe, kernel_, data_.rows.x, y, validation,
                                           with_time_left(), chosen_calibration());
    Json& summary = report_["cross_validation"];
    if (!std::isnan(result.score)) summary[json_key(validation.metric->name)] = result.score;
    summary["folds"] = validation.folds;
    if (result.status != Status::Converged) summary["stopped_by"] = to_string(result.status);
    return model;
  }

  AnyModel fit_tuned(const Recipe& recipe, const AnyLabels& y, const Validation& validation) try {
    const auto tuned = tune_any(recipe, kernel_, data_.rows.x, y, chosen_search(validation),
                                options_, chosen_calibration());
    search_ = search_json(tuned, validation.folds);
    return tuned.model;
  } catch (const NoSolution&) {
    // A fold's failure comes as text. All the rows together fail too, and with witnesses.
    if (recipe.method == Method::HardMargin) train_any(recipe, kernel_, data_.rows.x, y, options_);
    throw;
  }

  AnyModel fit_as_asked(const AnyFormulation& formulation, const AnyLabels& y) const {
    const auto fit_to = [&](const AnyFeatures& x) {
      return train_any(formulation, kernel_, x, y, with_time_left(), chosen_calibration());
    };
    return settings_.folds ? fit_to(data_.rows.x) : fit_to(std::move(data_.rows.x));
  }

  std::optional<Calibration> chosen_calibration() const {
    return settings_.probabilities ? std::optional(Calibration{.seed = settings_.seed})
                                   : std::nullopt;
  }

  Perceptron chosen_perceptron() const {
    Perceptron perceptron{!settings_.no_offset,
                          static_cast<Activation>(settings_.activation.value_or(0))};
    perceptron.learning_rate = settings_.learning_rate.value_or(perceptron.learning_rate);
    perceptron.max_passes = settings_.max_passes.value_or(perceptron.max_passes);
    return perceptron;
  }

  /// --max-seconds covers all the calls together.
  Options with_time_left() const {
    Options options = options_;
    if (settings_.max_seconds)
      options.max_seconds = std::max(0.0, *settings_.max_seconds - bar_.seconds());
    return options;
  }

  Search chosen_search(const Validation& validation) const {
    return {.grid = {settings_.c, settings_.nu, settings_.epsilon, settings_.gamma, settings_.coef0,
                     settings_.degree},
            .refine = !settings_.no_refine,
            .validation = validation,
            .scaling = options_.scaling,
            .max_seconds = settings_.max_seconds,
            .race = !settings_.no_race};
  }

  Validation chosen_validation(Goal goal) const {
    const std::array metrics{Metric::accuracy(), Metric::balanced_accuracy(),  Metric::f1(),
                             Metric::auc(),      Metric::mean_squared_error(), Metric::r_squared()};
    Validation validation{.seed = settings_.seed};
    validation.folds = settings_.folds.value_or(validation.folds);
    validation.metric = settings_.metric           ? metrics[*settings_.metric]
                        : goal == Goal::Regression ? Metric::r_squared()
                                                   : Metric::accuracy();
    return validation;
  }

  const LearnerSettings& settings_;
  bool tuning_;
  TrainingData& data_;
  BuiltinKernel kernel_;
  Json& report_;
  ProgressBar bar_;
  Options options_;
  Json search_;
};

}  // namespace

SavedModel learn(const Settings& settings, const Options& options, TrainingData& data,
                 Json& report) {
  const Method method = choose_method(settings.learning, data);
  const BuiltinKernel kernel = choose_kernel(settings.learning, method);
  check_settings(settings, method, kernel.type);
  const std::optional<SumTraits> sum = sum_traits(kernel);
  if (sum && sum->non_negative && settings.learning.scale != int(Scale::UnitRange))
    check_signs(data, kernel.type);
  if (method == Method::OneClass && sum && !sum->is_distance) {
    data.notes.emplace_back(
        "with this kernel, one-class rejects only rows towards the origin; to reject rows that are "
        "far from the data, use --learner svdd or the rbf kernel");
  }
  if (const auto& x = data.rows.x; kernel.type == KernelType::Precomputed && x.cols() != x.rows()) {
    refuse("a precomputed kernel needs {0} values in each of its {0} rows, not {1}", x.rows(),
           x.cols());
  }
  try {
    return Learning(settings, options, data, kernel, report).run(method);
  } catch (const NotSeparable& failure) {
    refuse("{}, {}: not separable, as {}; correct them, or allow errors with --learner svc",
           data.file, data.cite_rows(failure.rows),
           failure.resolution == 0
               ? "they are alike but for their labels"
               : fmt::format("no margin wider than {:.3g} fits between their classes",
                             2 * failure.resolution));
  }
}

}  // namespace hinge::cli
