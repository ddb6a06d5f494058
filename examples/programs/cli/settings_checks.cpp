#include "settings_checks.hpp"

#include "hinge/data/scaling.hpp"
#include "learner_choice.hpp"
#include "text.hpp"

namespace hinge::cli {

void check_settings(const Settings& settings, Method method, KernelType kernel) {
  using enum Method;
  const LearnerSettings& s = settings.learning;
  const bool tuning = settings.command == Command::Tune;
  std::string subject = fmt::format("the {} learner", to_string(method));
  const auto allow = [&](const char* flag, bool given, bool applies) {
    if (given && !applies) refuse("{} does not apply to {}", flag, subject);
  };
  const auto allow_values = [&](const char* flag, const std::vector<double>& values, bool applies) {
    allow(flag, !values.empty(), applies);
    if (values.size() > 1 && !tuning) {
      refuse("{} takes one value here; hinge tune tries several", flag);
    }
  };
  const bool novelty = detects_novelty(s);
  const bool perceptron = method == Perceptron;
  const bool classifies = goal_of(method) == Goal::Classification;
  const Recipe recipe = recipe_of(method);
  const bool takes_weights = !perceptron && method != HardMargin;
  allow("hinge tune", tuning, !novelty && !perceptron);
  allow("--folds", s.folds.has_value(), !novelty && !perceptron);
  allow_values("--cost", s.c, recipe.c.has_value());
  allow_values("--nu", s.nu, recipe.nu.has_value());
  allow_values("--epsilon", s.epsilon, recipe.epsilon.has_value());
  allow("--probabilities", s.probabilities, classifies && !perceptron);
  allow("--multiclass", s.multiclass.has_value(), classifies);
  allow("--weight", !settings.columns.weight.empty(), takes_weights);
  allow("--class-weight", !s.class_weights.empty(), classifies && takes_weights);
  allow("--tolerance", s.tolerance.has_value(), !perceptron);
  allow("--max-iterations", s.max_iterations.has_value(), !perceptron);
  allow("--cache-mb", s.cache_mb.has_value(), !perceptron);
  allow("--activation", s.activation.has_value(), perceptron);
  allow("--learning-rate", s.learning_rate.has_value(), perceptron);
  allow("--max-passes", s.max_passes.has_value(), perceptron);
  allow("--no-offset", s.no_offset, perceptron);
  allow("a kernel other than linear", kernel != KernelType::Linear, !perceptron);

  subject = fmt::format("the {} kernel", to_string(kernel));
  allow_values("--gamma", s.gamma, BuiltinKernel{kernel}.uses_gamma());
  allow_values("--degree", s.degree, BuiltinKernel{kernel}.uses_degree());
  allow_values("--coef0", s.coef0, BuiltinKernel{kernel}.uses_coef0());
  allow("--scale", s.scale.value_or(int(Scale::None)) != int(Scale::None),
        kernel != KernelType::Precomputed);
  allow("--first-index", settings.dialect.first_index.has_value(),
        kernel != KernelType::Precomputed);
  subject = "training without --folds";
  allow("--metric", s.metric.has_value(), tuning || s.folds);
}

}  // namespace hinge::cli
