#pragma once

#include "hinge/core/limits.hpp"

namespace svm {

/// LIBSVM's measures of predictions, gathered in one pass.
class Score {
 public:
  /// Welford's updates: sums of raw squares would cancel for targets far from zero.
  void add(double truth, double predicted) {
    ++total_;
    correct_ += truth == predicted ? 1 : 0;
    squared_error_ += (truth - predicted) * (truth - predicted);
    const double truth_step = truth - truth_mean_;
    const double predicted_step = predicted - predicted_mean_;
    truth_mean_ += truth_step / count();
    predicted_mean_ += predicted_step / count();
    truth_squares_ += truth_step * (truth - truth_mean_);
    predicted_squares_ += predicted_step * (predicted - predicted_mean_);
    products_ += truth_step * (predicted - predicted_mean_);
  }

  hinge::Index total() const { return total_; }
  hinge::Index correct() const { return correct_; }
  double percent_correct() const { return 100 * (static_cast<double>(correct_) / count()); }
  double mean_squared_error() const { return squared_error_ / count(); }
  double squared_correlation() const {
    return products_ / truth_squares_ * (products_ / predicted_squares_);
  }

 private:
  double count() const { return static_cast<double>(total_); }

  hinge::Index total_ = 0;
  hinge::Index correct_ = 0;
  double squared_error_ = 0;
  double truth_mean_ = 0;
  double predicted_mean_ = 0;
  double truth_squares_ = 0;
  double predicted_squares_ = 0;
  double products_ = 0;
};

}  // namespace svm
