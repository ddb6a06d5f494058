#pragma once

#include <algorithm>
#include <cmath>
#include <string>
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
    return std::count_if(points.begin(), points.end(),
                         [&](const PointDiagnosis& point) { return point.place == place; });
  }
};

namespace detail {

/// One machine's decision values, without room for all the others'.
template <ExpansionType E>
Eigen::VectorXd values_of(const Model<E>& model, const BatchFor<E> auto& x, Index m) {
  Eigen::VectorXd values(E::count(x));
  model.expansion()->evaluate(x, 0, [&](Index i, Outputs outputs) { values[i] = outputs[m]; });
  return values;
}

/// The rows' classes as the model numbers them.
template <Label T, LabelRange Y>
std::vector<int> classes_in(const std::vector<T>& known, const Y& y) {
  using Given = typename LabelsOf<Y>::value_type;
  const std::vector<Given> all = to_vector<Given>(y);
  Classes classes = assign_classes(all, distinct_labels(all, {}));
  const std::vector<std::string> names = assign_classes({}, known).names;
  std::vector<int> renumbered;
  for (const std::string& name : classes.names) {
    const Index k = position_of(names, name);
    require(k < std::ssize(names),
            {"y has the label ", name, ", which is not a class of the model"});
    renumbered.push_back(static_cast<int>(k));
  }
  for (int& each : classes.of_row) each = renumbered[each];
  return classes.of_row;
}

inline Place place_of(double margin, double precision) {
  if (margin <= 0) return Place::Misclassified;
  if (std::abs(margin - 1) <= precision) return Place::OnMargin;
  return margin > 1 ? Place::Outside : Place::InsideBand;
}

inline double signed_distance(const Machine& machine, double g) {
  if (const auto& radius = machine.radius) {
    return *radius - std::sqrt(std::max(0.0, *radius * *radius - g));
  }
  require(!machine.epsilon, {"a regressor has no boundary to measure a distance from"});
  require(machine.squared_norm > 0, {"the machine's w is zero, so it has no boundary"});
  return g / std::sqrt(machine.squared_norm);
}

}  // namespace detail

/// Each point's slack and place under a classifier's machine m. The points need not be those of
/// training. One within twice the model's tolerance of a margin is on it.
template <class M, LabelRange Y>
requires requires(const M& model) { model.classes(); }
Diagnosis diagnose(const M& model, const BatchFor<typename M::Expansion> auto& x, const Y& y,
                   Index m = 0) {
  const Machine& machine = model.machine(m);
  detail::require(model.recipe().method != Method::Perceptron, {"a perceptron has no margins"});
  detail::require_rows(M::Expansion::count(x), static_cast<Index>(std::size(y)));
  const std::vector<int> classes = detail::classes_in(model.classes(), y);
  const Eigen::VectorXd g = detail::values_of(model, x, m);
  const double precision = 2 * model.recipe().tolerance;
  Diagnosis diagnosis;
  for (Index i = 0; i < g.size(); ++i) {
    const bool positive = classes[i] == machine.positive;
    if (!positive && machine.negative >= 0 && classes[i] != machine.negative) continue;
    const double margin = positive ? g[i] : -g[i];
    diagnosis.points.push_back(
        {i, margin, std::max(0.0, 1 - margin), detail::place_of(margin, precision)});
  }
  return diagnosis;
}

/// How far each target lies outside the tube.
template <detail::ExpansionType E, LabelRange Y>
Eigen::VectorXd slacks(const Regressor<E>& model, const BatchFor<E> auto& x, const Y& y) {
  const std::vector<double> targets = detail::to_vector<double>(y);
  detail::require_rows(E::count(x), std::ssize(targets));
  detail::check_values("y", targets);
  Eigen::VectorXd values = model.predict(x);
  for (Index i = 0; i < values.size(); ++i) {
    values[i] = std::max(0.0, std::abs(targets[i] - values[i]) - model.epsilon());
  }
  return values;
}

/// How far each g lies below 0.
template <detail::ExpansionType E>
Eigen::VectorXd slacks(const NoveltyDetector<E>& model, const BatchFor<E> auto& x) {
  return (-detail::values_of(model, x, 0)).cwiseMax(0.0);
}

/// The distance from machine m's boundary in the kernel's space, with the sign of g.
template <detail::ExpansionType E>
Eigen::VectorXd signed_distance(const Model<E>& model, const BatchFor<E> auto& x, Index m = 0) {
  const Machine& machine = model.machine(m);
  Eigen::VectorXd values = detail::values_of(model, x, m);
  for (double& value : values) value = detail::signed_distance(machine, value);
  return values;
}

template <detail::ExpansionType E>
double signed_distance(const Model<E>& model, const SampleFor<E> auto& x, Index m = 0) {
  const Machine& machine = model.machine(m);
  return detail::signed_distance(machine, model.decision_values(x)[m]);
}

template <detail::ExpansionType E>
Optimality optimality(const Model<E>& model, Index m = 0) {
  detail::require(model.recipe().method != Method::Perceptron, {"a perceptron has no dual"});
  const Report& report = model.machine(m).report;
  return {report.duality_gap - report.objective, -report.objective, report.duality_gap,
          report.violation};
}

}  // namespace hinge
