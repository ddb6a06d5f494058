#include <algorithm>
#include <cmath>

#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"

namespace hinge::cli {
namespace {

Json describe_machine(const AnyModel& model, Index m) {
  const Machine& machine = model.machine(m);
  Json row{{"machine", machine_name(model, machine)}, {"bias", machine.bias}};
  if (machine.passes) {
    row["updates"] = machine.report.iterations;
    row["passes"] = *machine.passes;
    row["training_error"] = machine.training_error.value_or(0);
    return row;
  }
  row["support_vectors"] = machine.rows.size();
  row["at_bound"] = machine.at_bound;
  if (model.kind() == ModelKind::Classifier) row["margin_width"] = model.margin_width(m);
  if (machine.epsilon) row["tube_half_width"] = *machine.epsilon;
  if (machine.radius) row["radius"] = *machine.radius;
  return row;
}

/// The largest first. They apply to the scaled features, so their sizes can be compared.
Json describe_weights(const SavedModel& saved) {
  const AnyModel& model = saved.model;
  const std::vector<std::string> names = saved.feature_names();
  Json rows = Json::array();
  for (const Machine& machine : model.machines()) {
    std::vector<std::pair<Index, double>> weights;
    model.expansion()->weights(machine).row(0).for_each([&](Index column, double weight) {
      if (weight != 0) weights.emplace_back(column, weight);
    });
    const auto rank = [](auto entry) { return std::pair(-std::abs(entry.second), entry.first); };
    std::sort(weights.begin(), weights.end(), [&](auto a, auto b) { return rank(a) < rank(b); });
    for (const auto& [column, weight] : weights) {
      Json row{{"feature", names.empty() ? std::to_string(file_index(column, first_index_of(model)))
                                         : names.at(column)},
               {"weight", weight}};
      if (model.machines().size() > 1) row["machine"] = machine_name(model, machine);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace

void run_inspect(const Settings& settings) {
  const SavedModel saved = SavedModel::load(settings.model, settings.threads);
  const AnyModel& model = saved.model;
  Json report = describe(saved);
  if (const Report ending = model.report(); model.recipe().method != Method::Perceptron) {
    report["iterations"] = ending.iterations;
    report["objective"] = ending.objective;
    report["violation"] = ending.violation;
    report["tolerance"] = model.recipe().tolerance;
  }
  for (const Column& column : saved.schema.columns) {
    report["columns"].push_back(
        {{"column", column.name},
         {"mean", column.mean ? Json(*column.mean) : Json()},
         {"categories", column.categories.empty() ? Json() : Json(column.categories)}});
  }
  for (Index m = 0; m < std::ssize(model.machines()); ++m) {
    report["machines"].push_back(describe_machine(model, m));
  }
  if (model.kernel().type == KernelType::Linear) report["weights"] = describe_weights(saved);
  if (settings.json) {
    report["support_rows"] = model.support_rows();
    if (!saved.search.is_null()) report["search"] = saved.search;
  }
  print(format_report(report, settings.json));
}

}  // namespace hinge::cli
