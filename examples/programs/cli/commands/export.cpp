#include <algorithm>
#include <numeric>
#include <utility>

#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "hinge/core/numbers.hpp"
#include "hinge/io/c_header.hpp"
#include "hinge/io/libsvm_model_writer.hpp"
#include "saved_model.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

/// LIBSVM's labels are whole numbers. Others are numbered from 0, and `report` says how.
std::vector<int> libsvm_labels(const std::vector<std::string>& classes, Json& report) {
  std::vector<int> labels;
  for (const std::string& label : classes) {
    const Index number = read_integer(label).value_or(0);
    if (std::in_range<int>(number) && std::to_string(number) == label) {
      labels.push_back(static_cast<int>(number));
    }
  }
  if (labels.size() == classes.size()) return labels;
  labels.resize(classes.size());
  std::ranges::iota(labels, 0);
  for (const int label : labels) {
    report["labels"].push_back({{"class", classes[label]}, {"libsvm_label", label}});
  }
  return labels;
}

void export_libsvm(const SavedModel& saved, const Settings& settings, Json& report) {
  if (!settings.prefix.empty()) refuse("--prefix applies only to a C header");
  const AnyModel& model = saved.model;
  const std::string range = model.scaling().is_identity() ? "" : settings.output + ".range";
  const std::string predict = fmt::format("{} OUTPUT", shell_word(settings.output));
  if (range.empty()) {
    report["use"] = "svm-predict DATA " + predict;
  } else {
    check_output(range, settings);
    report["range_file"] = range;
    report["use"] = fmt::format("svm-scale -r {} DATA > SCALED; svm-predict SCALED {}",
                                shell_word(range), predict);
  }
  if (model.is_calibrated()) {
    report["notes"].push_back(
        model.readout().rule == DecisionRule::Vote
            ? "svm-predict -b 1 gives the probabilities, but its labels ignore the class weights"
            : "give svm-predict -b 1, to predict by probability as the model does");
  }
  LibsvmModel file{.model = {model.expansion(), model.recipe()},
                   .labels = libsvm_labels(model.classes(), report)};
  file.sigmoids = model.readout().sigmoids;
  file.first_index = first_index_of(model);
  write_libsvm_model(settings.output, file, range);
}

}  // namespace

void run_export(const Settings& settings) {
  const SavedModel saved = SavedModel::load(settings.model, settings.threads);
  const bool named_as_c = settings.output.ends_with(".h") || settings.output.ends_with(".hpp");
  const bool to_c = settings.format.empty() ? named_as_c : settings.format == "c";
  Json report{{"format", to_c ? "c" : "libsvm"}, {"saved_as", settings.output}};
  if (to_c) {
    const std::string prefix = settings.prefix.empty() ? "model" : settings.prefix;
    write_c_header(std::filesystem::path(settings.output), saved.model, prefix);
    report["use"] = fmt::format("include it, and pass raw features to {}_predict", prefix);
  } else {
    export_libsvm(saved, settings, report);
  }
  Index index = to_c ? 0 : file_index(0, first_index_of(saved.model));
  for (const std::string& name : saved.feature_names()) {
    report["features"].push_back({{"feature", name}, {"index", index++}});
  }
  print(format_report(report, settings.json));
}

}  // namespace hinge::cli
