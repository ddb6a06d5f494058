#pragma once

#include <vector>

#include "hinge/hinge.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {

struct ColdFits {
  Eigen::VectorXd predictions;
  Eigen::VectorXd decision_values;  ///< Of the first machine.
};

/// Cross-validation by hand: each fold's rows are taken out, and a model is trained on the rest.
ColdFits cold_fits(const auto& formulation, const auto& kernel, const Synthetic& data,
                   const std::vector<int>& fold_of_row, const Options& options) {
  ColdFits cold{data.y, data.y};
  for (int fold = 0;; ++fold) {
    std::vector<Index> kept;
    std::vector<Index> held;
    for (Index i = 0; i < data.y.size(); ++i) (fold_of_row[i] == fold ? held : kept).push_back(i);
    if (held.empty()) return cold;
    const auto part = [&](const std::vector<Index>& rows) {
      Synthetic chosen{Eigen::MatrixXd(rows.size(), data.x.cols()), Eigen::VectorXd(rows.size())};
      for (Index r = 0; r < std::ssize(rows); ++r) {
        chosen.x.row(r) = data.x.row(rows[r]);
        chosen.y[r] = data.y[rows[r]];
      }
      return chosen;
    };
    const Synthetic training = part(kept);
    const Eigen::MatrixXd x = part(held).x;
    const auto model = train(formulation, kernel, training.x, training.y, options);
    const Eigen::VectorXd predictions = model.predict(x);
    const Eigen::MatrixXd values = model.decision_function(x);
    for (Index r = 0; r < std::ssize(held); ++r) {
      cold.predictions[held[r]] = predictions[r];
      cold.decision_values[held[r]] = values(r, 0);
    }
  }
}

/// Folds that take turns in runs of seven rows.
inline std::vector<int> plain_folds(Index rows, int folds) {
  std::vector<int> fold_of_row(rows);
  for (Index i = 0; i < rows; ++i) fold_of_row[i] = static_cast<int>(i / 7 % folds);
  return fold_of_row;
}

inline double share_equal(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  return (a.array() == b.array()).cast<double>().mean();
}

}  // namespace hinge::test
