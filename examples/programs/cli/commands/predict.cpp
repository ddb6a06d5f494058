#include <functional>
#include <ostream>

#include "batches.hpp"
#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "hinge/io/files.hpp"
#include "scores.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

/// Predictions as lines of CSV or of JSON, with the further numbers that were asked for.
class PredictionLines {
 public:
  PredictionLines(const AnyModel& model, const Settings& settings)
      : model_(model), settings_(settings) {
    for (const std::string& outcome : outcomes_of(model)) {
      outcomes_.push_back(settings.json ? json_text(outcome) : csv_cell(outcome));
    }
    if (settings.probabilities) {
      if (!model.is_calibrated()) {
        refuse("the model has no probabilities; train a classifier with --probabilities");
      }
      for (const std::string& label : model.classes()) {
        add_column("probabilities", "probability of ", label);
      }
    }
    if (settings.decision_values) {
      for (const Machine& machine : model.machines()) {
        add_column("decision_values", "decision value of ", machine_name(model, machine));
      }
    }
  }

  std::string header() const { return settings_.json || leads_.empty() ? "" : header_ + '\n'; }

  std::string lines(const Dataset& batch, const std::vector<double>& predicted) const {
    Eigen::MatrixXd probabilities;
    Eigen::MatrixXd values;
    if (settings_.probabilities) {
      probabilities = model_.calibrated().probabilities(batch.x, settings_.threads);
    }
    if (settings_.decision_values) values = model_.decision_function(batch.x, settings_.threads);
    std::string text;
    for (Index i = 0; i < std::ssize(predicted); ++i) {
      if (settings_.json) text += R"({"prediction":)";
      if (outcomes_.empty()) {
        append_number(text, predicted[i]);
      } else {
        text += outcomes_[static_cast<Index>(predicted[i])];
      }
      for (Index k = 0; k < std::ssize(leads_); ++k) {
        text += leads_[k];
        append_number(text, k < probabilities.cols() ? probabilities(i, k)
                                                     : values(i, k - probabilities.cols()));
      }
      text += !settings_.json ? "\n" : leads_.empty() ? "}\n" : "}}\n";
    }
    return text;
  }

 private:
  void add_column(const std::string& group, const std::string& heading, const std::string& name) {
    header_ += ',' + csv_cell(heading + name);
    const std::string opening = fmt::format(R"({},"{}":{{)", leads_.empty() ? "" : "}", group);
    leads_.push_back(settings_.json ? (group == group_ ? "," : opening) + json_text(name) + ':'
                                    : ",");
    group_ = group;
  }

  const AnyModel& model_;
  const Settings& settings_;
  std::vector<std::string> outcomes_;
  std::string header_ = "prediction";
  std::vector<std::string> leads_;  // What goes before each further number.
  std::string group_;
};

}  // namespace

void run_predict(const Settings& settings) {
  const SavedModel saved = SavedModel::load(settings.model, settings.threads);
  const PredictionLines format(saved.model, settings);
  Input input(settings.data);
  Scores scores(saved.model);
  std::vector<std::string> notes;
  const auto predict_all = [&](const std::function<void(std::string_view)>& write) {
    std::string header = format.header();
    notes = for_each_batch(input, saved, settings, [&](const Dataset& batch) {
      const std::vector<double> predicted = predict_rows(saved.model, batch, settings.threads);
      write(std::exchange(header, {}) + format.lines(batch, predicted));
      scores.add(batch, predicted);
    });
    write(header);
  };
  if (settings.output.empty()) {
    predict_all(print);
  } else {
    write_atomically(settings.output, [&](std::ostream& out) {
      predict_all([&](std::string_view text) { out << text; });
    });
  }
  Json report = scores.report();
  if (!report.empty() && scores.has_only_new_classes()) {
    notes.push_back("no label is one of the model's classes, " + cited(saved.model.classes()));
  }
  if (!notes.empty()) report["notes"] = notes;
  if (!report.empty()) print_aside(format_report(report, settings.json));
}

}  // namespace hinge::cli
