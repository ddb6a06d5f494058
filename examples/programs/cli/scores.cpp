#include "scores.hpp"

#include <cmath>

#include "batches.hpp"

namespace hinge::cli {

std::vector<double> predict_rows(const AnyModel& model, const Dataset& batch, int threads) {
  if (model.kind() == ModelKind::Classifier) {
    const std::vector<int> classes = model.is_calibrated()
                                         ? model.calibrated().predict(batch.x, threads)
                                         : model.classifier().predict(batch.x, threads);
    return {classes.begin(), classes.end()};
  }
  const Eigen::MatrixXd values = model.decision_function(batch.x, threads);
  std::vector<double> predicted(values.data(), values.data() + values.size());
  if (model.kind() == ModelKind::NoveltyDetector) {
    for (double& value : predicted) value = value >= 0 ? 1 : 0;
  }
  return predicted;
}

Scores::Scores(const AnyModel& model) {
  if (model.kind() == ModelKind::Regressor) return;
  confusion_.classes = outcomes_of(model);
  confusion_.classes.emplace_back("(not in training)");
  confusion_.counts.setZero(std::ssize(confusion_.classes), std::ssize(confusion_.classes));
}

void Scores::add(const Dataset& batch, const std::vector<double>& predicted) {
  for (Index i = 0; i < batch.y.size(); ++i) {
    const double truth = batch.y[i];
    ++(std::isnan(truth) ? unlabelled_ : rows_);
    if (std::isnan(truth)) continue;
    if (confusion_.classes.empty()) {
      const double step = truth - truth_mean_;  // Welford's update, which does not cancel
      truth_mean_ += step / static_cast<double>(rows_);
      truth_squares_ += step * (truth - truth_mean_);
      squared_error_ += (truth - predicted[i]) * (truth - predicted[i]);
      absolute_error_ += std::abs(truth - predicted[i]);
    } else {
      ++confusion_.counts(static_cast<Index>(truth), static_cast<Index>(predicted[i]));
    }
  }
}

bool Scores::has_only_new_classes() const {
  const Index count = confusion_.counts.rows();
  return count > 0 && confusion_.counts.topRows(count - 1).sum() == 0;
}

Json Scores::report() const {
  if (rows_ == 0) return Json::object();
  Json scores{{"rows", rows_}};
  if (unlabelled_ > 0) scores["unlabelled_rows"] = unlabelled_;
  const auto rows = static_cast<double>(rows_);
  if (confusion_.classes.empty()) {
    if (truth_squares_ > 0) scores["r_squared"] = 1 - squared_error_ / truth_squares_;
    scores["rms_error"] = std::sqrt(squared_error_ / rows);
    scores["mean_absolute_error"] = absolute_error_ / rows;
    return scores;
  }
  ConfusionMatrix matrix = confusion_;
  if (const Index known = matrix.counts.rows() - 1; matrix.counts.row(known).sum() == 0) {
    matrix.classes.pop_back();
    matrix.counts = confusion_.counts.topLeftCorner(known, known);
  }
  std::vector<std::vector<Index>> counts(matrix.classes.size());
  for (Index k = 0; k < matrix.counts.rows(); ++k) {
    for (const double count : matrix.counts.row(k)) counts[k].push_back(static_cast<Index>(count));
  }
  scores["accuracy"] = matrix.accuracy();
  scores["balanced_accuracy"] = matrix.balanced_accuracy();
  scores["f1"] = matrix.f1();
  scores["confusion_matrix"] = {{"classes", matrix.classes}, {"counts", counts}};
  return scores;
}

}  // namespace hinge::cli
