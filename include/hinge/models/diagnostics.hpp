#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "hinge/models/classifier.hpp"

namespace hinge {

/// Where a point lies: y g is above 1, at 1, between 0 and 1, or at most 0.
enum class Place { Outside, OnMargin, InsideBand, Misclassified };

constexpr std::string_view to_string(Place place) {
  if (place == Place::Outside) return "outside the band";
  if (place == Place::OnMargin) return "on the margin";
  return place == Place::InsideBand ? "inside the band" : "misclassified";
}

struct PointDiagnosis {
  Index row = 0;
  double margin = 0;  ///< y g(x)
  double slack = 0;   ///< max(0, 1 - y g(x))
  Place place = Place::Outside;
};

/// How near to its optimum a machine's training ended. The dual is the one that is maximised, and
/// so the negative of the report's objective.
struct Optimality {
  double primal = 0;
  double dual = 0;
  double gap = 0;
  double kkt_violation = 0;
};

/// Points as one machine sees them.
struct Diagnosis {
  std::vector<PointDiagnosis> points;  ///< For the rows of the machine's classes, in order.

  Index count(Place place) const {
    return std::ranges::count_if(points,
                                 [&](const PointDiagnosis& point) { return point.place == place; });
  }
};

/// Each point's slack and place under a classifier's machine m. The points need not be those of
/// training. One within twice the model's tolerance of a margin is on it.
template <class M, LabelRange Y>
  requires requires(const M& model) { model.classes(); }
Diagnosis diagnose(const M& model, const BatchFor<typename M::Types> auto& x, const Y& y,
                   Index m = 0) {
  const Machine& machine = model.machine(m);
  require(model.recipe().method != Method::Perceptron, {"a perceptron has no margins"});
  detail::require_rows(detail::count_samples(x), static_cast<Index>(std::size(y)));
  const std::vector<int> classes = detail::classes_in(detail::label_texts(model.classes()), y);
  std::vector<double> g(classes.size());
  model.for_each_decision(x, [&](Index i, DecisionValues values) { g[i] = values[m]; });
  Diagnosis diagnosis;
  for (Index i = 0; i < std::ssize(g); ++i) {
    const bool positive = classes[i] == machine.positive;
    if (!positive && machine.negative >= 0 && classes[i] != machine.negative) continue;
    const double margin = positive ? g[i] : -g[i];
    Place place = margin > 1 ? Place::Outside : Place::InsideBand;
    if (std::abs(margin - 1) <= 2 * model.recipe().tolerance) place = Place::OnMargin;
    diagnosis.points.push_back(
        {i, margin, std::max(0.0, 1 - margin), margin <= 0 ? Place::Misclassified : place});
  }
  return diagnosis;
}

/// How far each target lies outside the tube.
template <ModelSignature S, LabelRange Y>
Eigen::VectorXd slacks(const Regressor<S>& model, const BatchFor<S> auto& x, const Y& y) {
  const std::vector<double> targets = detail::to_vector<double>(y);
  detail::require_rows(detail::count_samples(x), std::ssize(targets));
  detail::check_values("y", targets);
  const Eigen::VectorXd errors =
      model.predict(x) - Eigen::VectorXd::Map(targets.data(), std::ssize(targets));
  return (errors.array().abs() - model.epsilon()).max(0.0);
}

/// How far each g lies below 0.
template <ModelSignature S>
Eigen::VectorXd slacks(const NoveltyDetector<S>& model, const BatchFor<S> auto& x) {
  return (-model.decision_function(x)).cwiseMax(0.0);
}

/// The distance from a machine's boundary in the kernel's space, with the sign of its value g.
inline double signed_distance(const Machine& machine, double g) {
  if (const auto& radius = machine.radius) {
    return *radius - std::sqrt(std::max(0.0, *radius * *radius - g));
  }
  require(!machine.epsilon, {"a regressor has no boundary to measure a distance from"});
  require(machine.squared_norm > 0, {"the machine's w is zero, so it has no boundary"});
  return g / std::sqrt(machine.squared_norm);
}

template <ModelSignature S>
Eigen::VectorXd signed_distance(const Model<S>& model, const BatchFor<S> auto& x, Index m = 0) {
  const Machine& machine = model.machine(m);
  Eigen::VectorXd distances(detail::count_samples(x));
  model.for_each_decision(
      x, [&](Index i, DecisionValues g) { distances[i] = signed_distance(machine, g[m]); });
  return distances;
}

template <ModelSignature S>
double signed_distance(const Model<S>& model, const SampleFor<S> auto& x, Index m = 0) {
  const Machine& machine = model.machine(m);
  return signed_distance(machine, model.decision_values(x)[m]);
}

template <ModelSignature S>
Optimality optimality(const Model<S>& model, Index m = 0) {
  require(model.recipe().method != Method::Perceptron, {"a perceptron has no dual"});
  const Report& report = model.machine(m).report;
  return {report.duality_gap - report.objective, -report.objective, report.duality_gap,
          report.violation};
}

}  // namespace hinge
