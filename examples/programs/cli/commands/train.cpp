#include <optional>

#include "batches.hpp"
#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "learner_choice.hpp"
#include "learning.hpp"
#include "scores.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

Json score_file(Input& input, const SavedModel& saved, Settings settings,
                std::vector<std::string>& notes) {
  if (!saved.schema.label.empty()) settings.columns.label.clear();  // The model knows it by now.
  Scores scores(saved.model);
  const auto score = [&](const Dataset& batch) {
    scores.add(batch, predict_rows(saved.model, batch, settings.threads));
  };
  for (const std::string& note : for_each_batch(input, saved, settings, score)) {
    notes.push_back("test: " + note);
  }
  Json report = scores.report();
  if (report.empty()) {
    refuse("{} has no labels to score by; hinge predict takes such a file", input.name());
  }
  if (scores.has_only_new_classes()) {
    refuse("no label in {} is one of the model's classes, {}", input.name(),
           cited(saved.model.classes()));
  }
  return report;
}

}  // namespace

void run_train(const Settings& settings, const Options& options) {
  if (settings.data == "-" && settings.test == "-") refuse("standard input can be read only once");
  Input input(settings.data);
  std::optional<Input> test;
  if (!settings.test.empty() && !is_silent()) test.emplace(settings.test);
  const bool precomputed = settings.learning.kernel == static_cast<int>(KernelType::Precomputed);
  TrainingData data(input, settings.dialect, settings.columns, !detects_novelty(settings.learning),
                    precomputed);

  Json results = Json::object();
  const SavedModel saved = learn(settings, options, data, results);
  if (is_silent()) return;
  saved.save(settings.output);

  Json report{{"rows", data.rows.x.rows()}};
  report.update(describe(saved));
  report.update(results);
  if (test) {
    try {
      report["test"] = score_file(*test, saved, settings, data.notes);
    } catch (const Error& error) {
      refuse("{}\nthe model is saved as {}, but could not be scored", error.what(),
             settings.output);
    }
  }
  report["saved_as"] = settings.output;
  report["notes"] = data.notes;
  print(format_report(report, settings.json));
}

}  // namespace hinge::cli
