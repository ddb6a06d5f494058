#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>
#include <set>

#include "batches.hpp"
#include "commands/commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "draw/heat_map.hpp"
#include "draw/model_scene.hpp"
#include "hinge/io/files.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

constexpr std::size_t most_dots = 200'000;

std::string symbol_of(const std::string& parameter) {
  const std::map<std::string, std::string> symbols{
      {"c", "C"}, {"nu", "ν"}, {"gamma", "γ"}, {"epsilon", "ε"}};
  return symbols.contains(parameter) ? symbols.at(parameter) : parameter;
}

/// Such as ", C = 1, γ = 0.5".
std::string parameters_text(const Json& part) {
  const std::set<std::string> results{"score", "rows", "folds"};
  std::string text;
  for (const auto& entry : part.items()) {
    if (!entry.value().is_number() || results.contains(entry.key())) continue;
    const double value = entry.value().get<double>();
    text += fmt::format(", {} = {:.{}g}", symbol_of(entry.key()), value, value < 100 ? 3 : 6);
  }
  return text;
}

std::string model_title(const Json& described) {
  const std::map<std::string, std::string> titles{{"hard-margin", "Hard-margin SVM"},
                                                  {"svc", "Soft-margin SVM"},
                                                  {"nu-svc", "ν-SVM"},
                                                  {"svr", "ε-SVR"},
                                                  {"nu-svr", "ν-SVR"},
                                                  {"one-class", "One-class SVM"},
                                                  {"svdd", "SVDD"}};
  const auto title = titles.find(described["learner"]["name"]);
  const std::string kernel = described["kernel"]["name"];
  return title == titles.end()
             ? "Perceptron"
             : fmt::format("{}, {} kernel", title->second, kernel == "rbf" ? "RBF" : kernel);
}

/// Adds a dot for each row of the data, and returns each row's y.
std::vector<double> add_dots(Scene& scene, const SavedModel& saved, const Settings& settings) {
  const auto classes = static_cast<double>(saved.model.classes().size());
  Input input(settings.data);
  std::vector<double> labels;
  const auto add = [&](const Dataset& batch) {
    if (batch.x.cols() > 2) {
      refuse("{} has more features than the model's two", input.name());
    }
    for (Index i = 0; i < batch.x.rows(); ++i) {
      const auto value = [&](Index column) {
        return column < batch.x.cols() ? batch.x.coeff(i, column) : 0;
      };
      const bool has_class = batch.y[i] >= 0 && batch.y[i] < classes;
      scene.dots.push_back({{value(0), value(1)}, has_class ? static_cast<int>(batch.y[i]) : -1});
      labels.push_back(batch.y[i]);
    }
    if (labels.size() > most_dots) {
      refuse("{} has over {} rows, too many to draw; give a sample", input.name(), most_dots);
    }
  };
  for (const std::string& note : for_each_batch(input, saved, settings, add)) print_error(note);
  return labels;
}

std::string draw_model(const SavedModel& saved, const Settings& settings) {
  const AnyModel& model = saved.model;
  if (model.layout().features() != 2 || model.kernel().type == KernelType::Precomputed) {
    refuse(
        "only a model of two features can be drawn, and this has {}; train one with --ignore on "
        "the other columns{}",
        model.layout().features(),
        saved.search.is_null() ? "" : ", or draw its search with --grid");
  }
  const Json described = describe(saved);
  const std::vector<std::string> names = saved.feature_names();
  Scene scene;
  scene.title = settings.title.empty() ? model_title(described) : settings.title;
  scene.subtitle = parameters_text(described["learner"]) + parameters_text(described["kernel"]);
  if (!model.support_rows().empty()) {
    scene.subtitle += fmt::format(", {} support vectors", model.support_rows().size());
  }
  scene.subtitle.erase(0, 2);
  scene.x_name = saved.schema.named ? names.end()[-2] : "feature 1";
  scene.y_name = saved.schema.named ? names.back() : "feature 2";
  scene.groups_name = saved.schema.named ? saved.schema.label : "";

  show_model(scene, model,
             settings.data.empty() ? std::vector<double>() : add_dots(scene, saved, settings));
  return draw_scene(scene);
}

std::string draw_search(const SavedModel& saved, const Settings& settings) {
  const Json& search = saved.search;
  if (!search.contains("best"))
    refuse("{} holds no search; hinge tune makes a model that does", settings.model);
  const Json& best = search["best"];
  std::vector<std::string> varied;
  for (const std::string name : {"c", "nu", "gamma", "epsilon", "degree", "coef0"}) {
    std::set<double> values;
    for (const Json& trial : search.at("trials")) {
      if (trial.contains(name) && trial.at("stage") == "coarse")
        values.insert(trial[name].get<double>());
    }
    if (values.size() > 1) varied.push_back(name);
  }
  if (varied.empty()) refuse("the search varied no parameter, so there is nothing to draw");
  varied.resize(2);

  const auto cell_of = [&](const Json& trial) {
    HeatMap::Cell cell{{trial.at(varied[0]), trial.value(varied[1], 0.0)},
                       std::nullopt,
                       trial.at("stage") == "fine"};
    if (!trial.at("score").is_null()) cell.score = trial["score"].get<double>();
    cell.dropped = cell.score && trial.value("rows", 0) < best.value("rows", 0);
    return cell;
  };
  HeatMap map;
  map.title =
      settings.title.empty() ? "Grid search: " + model_title(describe(saved)) : settings.title;
  map.score_name = search.at("metric");
  map.subtitle = fmt::format("{}-fold cross-validation; best {} {:.4g} at{}",
                             best.value("folds", search.at("folds").get<int>()), map.score_name,
                             best.at("score").get<double>(), parameters_text(best).substr(1));
  map.x_name = symbol_of(varied[0]);
  map.y_name = symbol_of(varied[1]);
  for (const Json& trial : search["trials"]) map.cells.push_back(cell_of(trial));
  const double sign = search.at("greater_is_better") ? 1 : -1;
  const auto merit = [&](const HeatMap::Cell& cell) {
    return cell.score ? sign * *cell.score : -HUGE_VAL;
  };
  std::ranges::sort(map.cells, [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
  map.cells.push_back(cell_of(best));
  return draw_heat_map(map);
}

}  // namespace

void run_plot(const Settings& settings) {
  const std::string extension = folded(std::filesystem::path(settings.output).extension().string());
  if (!extension.empty() && extension != ".svg")
    refuse("the picture is SVG, so its name should end in .svg, not {}", extension);
  const SavedModel saved = SavedModel::load(settings.model, settings.threads);
  const std::string svg =
      settings.grid ? draw_search(saved, settings) : draw_model(saved, settings);
  write_atomically(settings.output, [&](std::ostream& out) { out << svg; });
}

}  // namespace hinge::cli
