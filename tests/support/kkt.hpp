#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "hinge/models/machine.hpp"
#include "support/plain_kernel.hpp"

// The Karush-Kuhn-Tucker conditions of each formulation, recomputed from what a model shows.
namespace hinge::test {

/// What the checks below return when they find nothing. Comparing with it prints any flaw.
inline const std::string flawless;

/// The training data of one machine. A row of weight 0 is not part of its problem.
struct Posed {
  Recipe recipe;
  Eigen::VectorXd y;  ///< +1 or -1, or regression targets; unused in novelty detection.
  Eigen::VectorXd weights;
};

/// Violation and unit are on the scale of decision values.
struct Verdict {
  std::string infeasible;  ///< The constraint that the multipliers break, if any.
  double violation = 0;
  double unit = 1;         ///< What the tolerance is relative to.
  Eigen::VectorXd values;  ///< g at each row.
};

inline bool is_regression(Method method) {
  return method == Method::EpsilonSvr || method == Method::NuSvr;
}

inline bool is_novelty(Method method) {
  return method == Method::OneClass || method == Method::Svdd;
}

/// g at each row, from w if the machine keeps it.
inline std::vector<Exact> plain_values(const Machine& machine, PlainGram& gram) {
  std::vector<Exact> g(gram.size(), machine.bias);
  PlainRow w;
  for (std::size_t k = 0; k < machine.weights.size(); ++k) {
    w.emplace_back(machine.weight_columns[k], machine.weights[k]);
  }
  for (Index i = 0; i < gram.size(); ++i) {
    g[i] += machine.self_weight * gram.self(i) + plain_kernel(Linear{}, w, gram.rows()[i]);
  }
  for (std::size_t j = 0; w.empty() && j < machine.rows.size(); ++j) {
    const std::vector<Exact>& column = gram.column(machine.rows[j]);
    for (Index i = 0; i < gram.size(); ++i) g[i] += machine.coefficients[j] * column[i];
  }
  return g;
}

/// Whether a kept w is the weighted sum of the support vectors, up to the rounding of its terms.
inline bool is_stationary(const Machine& machine, const PlainRows& rows) {
  std::map<Index, Exact> residuals;
  Exact terms = 0;
  for (std::size_t k = 0; k < machine.weights.size(); ++k) {
    residuals[machine.weight_columns[k]] = machine.weights[k];
  }
  for (std::size_t j = 0; !machine.weights.empty() && j < machine.rows.size(); ++j) {
    for (const auto& [column, value] : rows[machine.rows[j]]) {
      residuals[column] -= Exact{machine.coefficients[j]} * value;
      terms += std::abs(machine.coefficients[j] * value);
    }
  }
  return std::ranges::all_of(
      residuals, [&](const auto& entry) { return std::abs(entry.second) <= 1e-9 * terms; });
}

/// The bound on a multiplier of weight 1, and what the coefficients must sum to.
inline std::pair<double, double> bound_and_sum(const Posed& posed, double sum_of_sizes) {
  const double share = posed.recipe.nu.value_or(0) * posed.weights.sum();
  switch (posed.recipe.method) {
    case Method::HardMargin:
      return {1e300, 0};
    case Method::NuSvm:
      return {sum_of_sizes / share, 0};
    case Method::OneClass:
      return {1, share};
    case Method::Svdd:
      return {2 / share, 2};
    default:
      return {posed.recipe.c.value(), 0};
  }
}

/// 1, or less where the decision values themselves are small.
inline double tolerance_unit(const Posed& posed, const Machine& machine, const PlainGram& gram) {
  const Method method = posed.recipe.method;
  const double total = posed.weights.sum();
  if (is_regression(method)) {
    const Eigen::ArrayXd offsets = posed.y.array() - posed.y[0];
    const double mean = posed.weights.dot(offsets.matrix()) / total;
    const double spread = std::sqrt(posed.weights.dot((offsets - mean).square().matrix()) / total);
    return spread > 0 ? std::min(1.0, spread) : 1;
  }
  if (!is_novelty(method)) return 1;
  double least = 0;
  for (Index i = 0; i < gram.size(); ++i) {
    least = std::max(least, 1e-6 * static_cast<double>(std::abs(gram.self(i))));
  }
  if (method == Method::OneClass) least *= posed.recipe.nu.value() * total;
  const double size = machine.radius ? *machine.radius * *machine.radius : std::abs(machine.bias);
  return std::min(1.0, std::max(size, least));
}

/// Each multiplier has a margin m: one that can rise needs m >= 0, and one that can fall m <= 0.
/// The violation is the most by which g must go up for one row plus down for another, so that it
/// covers the bias too.
inline Verdict judge(const Posed& posed, const Machine& machine, PlainGram& gram) {
  constexpr double rounding = 1e-9;
  const Method method = posed.recipe.method;
  const std::vector<Exact> g = plain_values(machine, gram);
  Eigen::VectorXd coefficients = Eigen::VectorXd::Zero(gram.size());
  for (std::size_t j = 0; j < machine.rows.size(); ++j) {
    coefficients[machine.rows[j]] = machine.coefficients[j];
  }
  const double sizes = coefficients.lpNorm<1>();
  const auto [c, sum] = bound_and_sum(posed, sizes);
  const double epsilon = posed.recipe.epsilon.value_or(machine.epsilon.value_or(0));

  Verdict verdict{"", 0, tolerance_unit(posed, machine, gram), Eigen::VectorXd(gram.size())};
  const auto insist = [&](bool holds, const char* constraint) {
    if (!holds) verdict.infeasible = constraint;
  };
  Eigen::Array22d shifts = Eigen::Array22d::Zero();  // by equality constraint; up and down
  const auto visit = [&](double side, double alpha, double bound, Exact margin) {
    const int group = posed.recipe.nu && side < 0 ? 1 : 0;
    const bool must_move = margin < 0 ? alpha < bound * (1 - rounding) : alpha > 0;
    double& shift = shifts(group, (margin < 0) == (side > 0) ? 0 : 1);
    if (must_move) shift = std::max(shift, static_cast<double>(std::abs(margin)));
  };
  for (Index i = 0; i < gram.size(); ++i) {
    verdict.values[i] = static_cast<double>(g[i]);
    const double bound = c * posed.weights[i];
    insist(std::abs(coefficients[i]) <= bound * (1 + rounding), "a multiplier is over its bound");
    if (posed.weights[i] == 0) continue;
    if (is_regression(method)) {
      visit(1, coefficients[i], bound, g[i] - posed.y[i] + epsilon);
      visit(-1, -coefficients[i], bound, posed.y[i] - g[i] + epsilon);
    } else {
      const double side = is_novelty(method) ? 1 : posed.y[i];
      insist(side * coefficients[i] >= 0, "a multiplier is negative");
      visit(side, side * coefficients[i], bound, side * g[i] - (is_novelty(method) ? 0 : 1));
    }
  }
  verdict.violation = shifts.rowwise().sum().maxCoeff();

  if (method == Method::NuSvr) {
    const double allowed = c * posed.recipe.nu.value() * posed.weights.sum();
    insist(sizes <= allowed * (1 + rounding), "the multipliers sum to more than C nu N");
    if (sizes < allowed * (1 - rounding)) verdict.violation = std::max(verdict.violation, epsilon);
  }
  insist(std::abs(coefficients.sum() - sum) <= rounding * sizes, "the coefficients' sum is wrong");
  insist(is_stationary(machine, gram.rows()), "w is not the sum of the support vectors");
  insist(verdict.values.allFinite(), "a decision value is not finite");
  return verdict;
}

/// How a machine breaks the promise of precision, or "" if it keeps it: a violation of at most
/// twice the tolerance, and `values`, as it computes them, within the tolerance.
inline std::string flaw_in(const Verdict& verdict, const Eigen::ArrayXd& values, double tolerance) {
  tolerance *= verdict.unit;
  if (!verdict.infeasible.empty()) return verdict.infeasible;
  if (verdict.violation > 2 * tolerance) {
    return join({"the violation is ", verdict.violation / tolerance, " tolerances"});
  }
  // A double cannot hold a huge value to within the tolerance.
  const Eigen::ArrayXd exact = verdict.values;
  const double error = ((values - exact).abs() - 1e-12 * exact.abs()).maxCoeff();
  if (!(error <= tolerance)) {
    return join({"a decision value is off by ", error / tolerance, " tolerances"});
  }
  return "";
}

/// What machine m of a model was trained on. Labels and weights are for all the rows.
template <class M>
Posed posed_for(const M& model, Index m, const Eigen::VectorXd& y, const Eigen::VectorXd& weights) {
  Posed posed{model.recipe(), y, weights};
  if constexpr (requires { model.classes(); }) {
    const Machine& machine = model.machine(m);
    for (Index i = 0; i < y.size(); ++i) {
      posed.y[i] = y[i] == model.classes()[machine.positive] ? 1 : -1;
      const bool opposed = machine.negative < 0 || y[i] == model.classes()[machine.negative];
      if (posed.y[i] < 0 && !opposed) posed.weights[i] = 0;
    }
  }
  return posed;
}

/// The first flaw in any of a model's machines, or "". x holds the training rows.
template <class M, class X>
std::string broken_promise(const M& model, const X& x, PlainGram& gram, const Eigen::VectorXd& y,
                           Eigen::VectorXd weights = {}) {
  if (weights.size() == 0) weights.setOnes(gram.size());
  if (model.report().status != Status::Converged) return "it did not converge";
  const Eigen::MatrixXd values = model.decision_function(x);
  for (Index m = 0; m < values.cols(); ++m) {
    const Verdict verdict = judge(posed_for(model, m, y, weights), model.machine(m), gram);
    std::string flaw = flaw_in(verdict, values.col(m), model.recipe().tolerance);
    if (!flaw.empty()) return flaw;
  }
  return "";
}

}  // namespace hinge::test
