#include "draw/model_scene.hpp"

#include <algorithm>
#include <cmath>

#include "text.hpp"

namespace hinge::cli {
namespace {

Eigen::MatrixXd as_matrix(const std::vector<Point>& points) {
  Eigen::MatrixXd x(std::ssize(points), 2);
  for (Index i = 0; i < x.rows(); ++i) {
    x(i, 0) = points[i].x;
    x(i, 1) = points[i].y;
  }
  return x;
}

/// A model keeps them scaled.
std::vector<Point> raw_support_vectors(const AnyModel& model) {
  if (model.support_rows().empty()) return {};
  Eigen::MatrixXd x = model.support_vectors();
  for (const ColumnScale& scale : model.scaling().columns()) {
    if (scale.factor == 0) {
      refuse("a feature was constant in training, so there is no plane to draw");
    }
    for (Index i = 0; i < x.rows(); ++i) {
      x(i, scale.column) = x(i, scale.column) / scale.factor + scale.offset;
    }
  }
  std::vector<Point> points(x.rows());
  for (Index i = 0; i < x.rows(); ++i) points[i] = {x(i, 0), x(i, 1)};
  return points;
}

/// Classifies points by group(value), where value is the model's one decision value.
template <std::invocable<double> Group>
Zones::Classify by_value(const AnyModel& model, Group group) {
  return [model, group](const std::vector<Point>& points) {
    const Eigen::MatrixXd values = model.decision_function(as_matrix(points));
    std::vector<int> groups(points.size());
    for (Index i = 0; i < values.rows(); ++i) groups[i] = group(values(i, 0));
    return groups;
  };
}

void show_classes(Scene& scene, const AnyModel& model) {
  scene.groups = model.classes();
  scene.regions = [model](const std::vector<Point>& points) {
    const Eigen::MatrixXd x = as_matrix(points);
    return model.is_calibrated() ? model.calibrated().predict(x) : model.classifier().predict(x);
  };
  if (model.recipe().method == Method::Perceptron) return;
  // A point is clear of the margin if it is so for every machine that its class takes part in.
  scene.beyond_margin = [model, regions = scene.regions](const std::vector<Point>& points) {
    std::vector<int> groups = regions(points);
    const Eigen::MatrixXd x = as_matrix(points);
    const auto check_margins = [&](Index i, DecisionValues values) {
      for (Index m = 0; m < std::ssize(model.machines()) && groups[i] >= 0; ++m) {
        const Machine& machine = model.machines()[m];
        const int side = machine.positive == groups[i] ? 1 : machine.negative == groups[i] ? -1 : 0;
        if (side != 0 && side * values[m] < 1) groups[i] = -1;
      }
    };
    model.for_each_decision(x, check_margins);
    return groups;
  };
}

void show_ranges(Scene& scene, const AnyModel& model, const std::vector<double>& targets) {
  std::vector<Point> points = scene.support_vectors;
  for (const Scene::Dot& dot : scene.dots) points.push_back(dot.at);
  const Eigen::MatrixXd values = model.decision_function(as_matrix(points));
  const auto [low, high] = std::minmax_element(values.data(), values.data() + values.size());
  const double step = round_step(*high > *low ? (*high - *low) / 10 : 1);
  const double first = std::floor(*low / step);
  const double last = std::max(first + 1, std::floor(*high / step));
  for (int k = 0; k <= last - first; ++k) {
    const std::string from = step_text((first + k) * step, step);
    const std::string to = step_text((first + k + 1) * step, step);
    scene.groups.push_back(k == 0              ? "below " + to
                           : first + k == last ? from + " and up"
                                               : fmt::format("{} to {}", from, to));
  }
  const auto range_of = [=](double value) {
    return static_cast<int>(std::clamp(std::floor(value / step), first, last) - first);
  };
  scene.ordered = true;
  scene.regions = by_value(model, range_of);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    scene.dots[i].group = std::isnan(targets[i]) ? -1 : range_of(targets[i]);
  }
}

}  // namespace

void show_model(Scene& scene, const AnyModel& model, const std::vector<double>& targets) {
  scene.support_vectors = raw_support_vectors(model);
  scene.same_units = model.scaling().is_identity();
  if (scene.dots.empty() && scene.support_vectors.empty()) {
    refuse("the model has no support vectors to show; give a data file after it");
  }
  if (model.kind() == ModelKind::Classifier) return show_classes(scene, model);
  if (model.kind() == ModelKind::Regressor) return show_ranges(scene, model, targets);
  scene.groups = {"normal", "novel"};
  scene.regions = by_value(model, [](double value) { return value >= 0 ? 0 : 1; });
  for (Scene::Dot& dot : scene.dots) dot.group = scene.regions({dot.at})[0];
}

}  // namespace hinge::cli
