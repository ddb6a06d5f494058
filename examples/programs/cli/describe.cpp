#include "describe.hpp"

#include "settings.hpp"

namespace hinge::cli {
namespace {

Json describe_learner(const Recipe& recipe) {
  Json learner{{"name", to_string(recipe.method)}};
  if (recipe.c) learner["c"] = *recipe.c;
  if (recipe.nu) learner["nu"] = *recipe.nu;
  if (recipe.epsilon) learner["epsilon"] = *recipe.epsilon;
  return learner;
}

/// Such as "(rbf(gamma = 1) + 0.5 * linear)".
std::string formula_of(const BuiltinKernel& kernel) {
  if (!kernel.is_combination()) {
    const std::string parameters =
        kernel.visit([](const auto& k) { return to_string(Parameters::of(k)); });
    return join({to_string(kernel.type), parameters.empty() ? "" : "(" + parameters + ")"});
  }
  const std::string last = formula_of(kernel.parts.back());
  if (kernel.type == KernelType::Multiple) return join({kernel.factor, " * ", last});
  const std::string first = formula_of(kernel.parts.front());
  return kernel.type == KernelType::Sum ? join({"(", first, " + ", last, ")"})
                                        : first + " * " + last;
}

Json describe_kernel(const BuiltinKernel& kernel) {
  Json described{{"name", to_string(kernel.type)}};
  if (kernel.uses_degree()) described["degree"] = kernel.degree;
  if (kernel.uses_gamma()) described["gamma"] = kernel.gamma.value();
  if (kernel.uses_coef0()) described["coef0"] = kernel.coef0;
  if (kernel.is_combination()) described["formula"] = formula_of(kernel);
  return described;
}

}  // namespace

Json describe(const SavedModel& saved) {
  const AnyModel& model = saved.model;
  const bool is_perceptron = model.recipe().method == Method::Perceptron;
  Json report{{"model", to_string(model.kind())}};
  if (!saved.schema.label.empty()) report["label"] = saved.schema.label;
  if (!model.classes().empty()) report["classes"] = model.classes();
  report["features"] = model.layout().features();
  report["scaling"] = scale_names[static_cast<int>(model.recipe().scaling)];
  report["learner"] = describe_learner(model.recipe());
  report["kernel"] = describe_kernel(model.kernel());
  if (model.classes().size() > 2) {
    report["multiclass"] = multiclass_names[static_cast<int>(model.recipe().multiclass)];
  }
  if (model.is_calibrated()) {
    report["probabilities"] = true;
    report["predicts"] = model.readout().rule == DecisionRule::Vote ? "by the class weights"
                                                                    : "the most probable class";
  }
  if (!is_perceptron) report["support_vectors"] = model.support_rows().size();
  const Status status = model.report().status;
  report["status"] =
      is_perceptron && status == Status::IterationLimit ? "pass limit" : to_string(status);
  if (const Json& search = saved.search; !search.is_null()) {
    Json& summary = report["cross_validation"];
    // Calibration changes predictions, so a calibrated model has a score of its own, or none.
    const Json best = search.value("best", Json::object());
    const Json score = model.is_calibrated() ? search.value("calibrated_score", Json())
                                             : best.value("score", Json());
    if (!score.is_null()) summary[json_key(search.at("metric"))] = score;
    summary["folds"] = best.value("folds", search.at("folds"));
    // A race that is stopped has scored its best point only on a sample.
    if (summary["folds"] != search["folds"]) summary["rows"] = best.at("rows");
    summary["points_tried"] = search.at("trials").size();
    if (search.at("status") != "converged") summary["stopped_by"] = search["status"];
  }
  return report;
}

FirstIndex first_index_of(const AnyModel& model) {
  return model.metadata().first_index.value_or(FirstIndex::One);
}

std::string machine_name(const AnyModel& model, const Machine& machine) {
  if (machine.positive < 0) return std::string(to_string(model.kind()));
  return model.classes()[machine.positive] + " vs " +
         (machine.negative < 0 ? "the rest" : model.classes()[machine.negative]);
}

}  // namespace hinge::cli
