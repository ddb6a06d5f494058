#include <algorithm>
#include <cmath>
#include <map>

#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"

namespace hinge::cli {
namespace {

struct Weight {
  Index column;
  double value;
};

/// The non-zeros of a linear machine's w, which applies to the scaled features.
std::vector<Weight> scaled_weights(const AnyModel& model, Index m) {
  const SparseRowMatrix w = model.sparse_weights(m);
  std::vector<Weight> weights;
  for (SparseRowMatrix::InnerIterator it(w, 0); it; ++it) weights.push_back({it.col(), it.value()});
  return weights;
}

/// Whether each decision value is w.x + b. That of SVDD is not, even with the linear kernel.
bool is_hyperplane(const AnyModel& model) {
  return model.kernel().type == KernelType::Linear && model.recipe().method != Method::Svdd;
}

/// The b that goes with the raw features. It takes in the offsets that scaling subtracts.
double raw_bias(const AnyModel& model, Index m) {
  double bias = model.bias(m);
  if (!is_hyperplane(model)) return bias;
  for (const auto& [column, weight] : scaled_weights(model, m))
    bias += weight * model.scaling()(column, 0);
  return bias;
}

Json describe_machine(const AnyModel& model, Index m) {
  const Machine& machine = model.machine(m);
  Json row{{"machine", machine_name(model, machine)}, {"bias", raw_bias(model, m)}};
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

std::string feature_name(const SavedModel& saved, const std::vector<std::string>& names,
                         Index column) {
  return names.empty() ? std::to_string(file_index(column, first_index_of(saved.model)))
                       : names.at(column);
}

/// Raw weights cannot be compared across features of different units, so the order is by the size
/// of the scaled ones.
Json describe_weights(const SavedModel& saved) {
  const AnyModel& model = saved.model;
  const std::vector<std::string> names = saved.feature_names();
  Json rows = Json::array();
  for (Index m = 0; m < std::ssize(model.machines()); ++m) {
    std::vector<Weight> weights = scaled_weights(model, m);
    const auto rank = [](Weight entry) { return std::pair(-std::abs(entry.value), entry.column); };
    std::ranges::sort(weights, [&](auto a, auto b) { return rank(a) < rank(b); });
    for (const auto& [column, weight] : weights) {
      Json row{{"feature", feature_name(saved, names, column)},
               {"weight", weight * model.scaling().of(column).factor}};
      if (!model.scaling().is_identity()) row["scaled_weight"] = weight;
      if (model.machines().size() > 1) row["machine"] = machine_name(model, model.machine(m));
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

/// The centre of a linear SVDD's ball, which is half of its w, in the raw features.
Json describe_centre(const SavedModel& saved) {
  const Scaling& scaling = saved.model.scaling();
  std::map<Index, double> centre;
  for (const ColumnScale& scale : scaling.columns()) centre[scale.column] = scale.offset;
  for (const auto& [column, weight] : scaled_weights(saved.model, 0)) {
    centre[column] += weight / 2 / scaling.of(column).factor;
  }
  const std::vector<std::string> names = saved.feature_names();
  Json rows = Json::array();
  for (const auto& [column, value] : centre) {
    rows.push_back({{"feature", feature_name(saved, names, column)}, {"value", value}});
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
  if (is_hyperplane(model)) {
    report["weights"] = describe_weights(saved);
  } else if (model.kernel().type == KernelType::Linear) {
    report["centre"] = describe_centre(saved);
  }
  const bool has_radius = report["machines"][0].contains("radius");
  const bool has_margin = report["machines"][0].contains("margin_width");
  if (!model.scaling().is_identity() && (has_radius || has_margin)) {
    report["notes"].push_back(has_radius ? "the radius is measured after scaling"
                                         : "margins are measured after scaling");
  }
  if (settings.json) {
    report["support_rows"] = model.support_rows();
    if (!saved.search.is_null()) report["search"] = saved.search;
  }
  print(format_report(report, settings.json));
}

}  // namespace hinge::cli
