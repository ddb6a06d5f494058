#include "learner_choice.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "text.hpp"

namespace hinge::cli {
namespace {

/// How often each label occurs. It stops once there are too many to be classes.
std::map<double, Index> label_counts(const TrainingData& data) {
  std::map<double, Index> counts;
  for (Index i = 0; i < data.rows.y.size() && std::ssize(counts) <= max_classes; ++i) {
    ++counts[data.rows.y[i]];
  }
  return counts;
}

/// Whether numeric labels are a quantity and not classes. Where it could be either, it asks.
bool is_quantity(TrainingData& data) {
  const std::map<double, Index> counts = label_counts(data);
  const bool whole = std::ranges::all_of(
      counts, [](const auto& count) { return count.first == std::trunc(count.first); });
  const Index distinct = std::ssize(counts);
  const Index rows = data.rows.y.size();
  const auto by_count = [](const auto& a, const auto& b) { return a.second < b.second; };
  const bool even = 2 * distinct * std::ranges::min_element(counts, by_count)->second >= rows;
  const bool repeated = rows >= 3 * distinct;
  if (distinct <= 2) return false;
  if (whole && repeated && (distinct <= 20 || (distinct <= 50 && even))) {
    data.notes.push_back(fmt::format(
        "the label's {} values are taken as classes; for a quantity, use --learner svr", distinct));
    return false;
  }
  if (!whole || distinct > 1000 || (distinct > 20 && 5 * distinct > rows)) {
    data.notes.emplace_back(
        distinct > 20 ? "the label is taken as a quantity"
                      : "the label is taken as a quantity; for classes, use --learner svc");
    return true;
  }
  refuse(
      "the label has {} different whole numbers in {} rows, so it may be a quantity or classes; "
      "say which with --learner svr or --learner svc",
      distinct, rows);
}

}  // namespace

bool detects_novelty(const LearnerSettings& settings) {
  return settings.learner && goal_of(static_cast<Method>(*settings.learner)) == Goal::Novelty;
}

Method choose_method(const LearnerSettings& settings, TrainingData& data) {
  const bool with_nu = !settings.nu.empty();
  Method method = with_nu ? Method::NuSvm : Method::SoftMargin;
  if (settings.learner) {
    method = static_cast<Method>(*settings.learner);
  } else if (!settings.epsilon.empty() || (data.classes.empty() && is_quantity(data))) {
    method = with_nu ? Method::NuSvr : Method::EpsilonSvr;
  }
  if (goal_of(method) == Goal::Regression && !data.classes.empty()) {
    refuse(
        "regression needs numbers, but the label column, {}, holds {}; choose another with --label",
        cited(data.schema.label), cited(data.classes));
  }
  return method;
}

BuiltinKernel choose_kernel(const LearnerSettings& settings, Method method) {
  BuiltinKernel kernel{method == Method::Perceptron ? KernelType::Linear : KernelType::Rbf};
  if (settings.kernel) kernel.type = static_cast<KernelType>(*settings.kernel);
  if (!settings.gamma.empty()) kernel.gamma = settings.gamma[0];
  if (!settings.coef0.empty()) kernel.coef0 = settings.coef0[0];
  for (const double degree : settings.degree) {
    if (degree != std::trunc(degree) || degree < 1 || degree > 1000) {
      refuse("--degree must be a whole number from 1 to 1000, not {}", degree);
    }
  }
  if (!settings.degree.empty()) kernel.degree = static_cast<int>(settings.degree[0]);
  return kernel;
}

}  // namespace hinge::cli
