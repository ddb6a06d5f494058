#pragma once

#include <Eigen/Core>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"

// The points that several examples share. Expected values come from the lecture texts, or from an
// interior-point solver (CVXOPT).
namespace lecture {

inline const hinge::Options tight{.tolerance = 1e-9};

inline auto near(double expected) { return WithinAbs(expected, 1e-6); }

struct Points {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;

  /// y g(x) for each point.
  Eigen::ArrayXd margins(const hinge::Model<>& model) const {
    return model.decision_function(x).col(0).cwiseProduct(y);
  }

  /// alpha for each point.
  Eigen::VectorXd multipliers(const hinge::Model<>& model) const {
    Eigen::VectorXd alpha = Eigen::VectorXd::Zero(y.size());
    alpha(model.support_rows()) = model.multipliers();
    return alpha;
  }
};

inline Points two_classes(const Eigen::MatrixXd& positive, const Eigen::MatrixXd& negative) {
  const Eigen::Index rows = positive.rows() + negative.rows();
  Points points{Eigen::MatrixXd(rows, positive.cols()), Eigen::VectorXd::Ones(rows)};
  points.x << positive, negative;
  points.y.tail(negative.rows()).setConstant(-1);
  return points;
}

inline Points square() {
  return two_classes(Eigen::MatrixXd{{1, 1}, {1, -1}}, Eigen::MatrixXd{{-1, 1}, {-1, -1}});
}

inline Points overlapping() {
  const Eigen::MatrixXd positive{{2.0, 3.0, 3.5, 4.0, 2.6, 4.6, 1.6, 3.1, 5.0, 0.9},
                                 {2.5, 3.5, 2.0, 4.2, 4.4, 3.0, 3.3, 1.2, 1.9, 1.4}};
  const Eigen::MatrixXd negative{{0.0, 1.0, -0.6, 0.4, 1.9, -1.0, 0.6, 2.3, 1.4, 2.7},
                                 {0.5, 0.2, 1.8, 2.4, 0.7, -0.3, -0.9, -0.4, 1.7, 2.2}};
  return two_classes(positive.transpose(), negative.transpose());
}

/// Checks w and b, after multiplying them by `scale`.
inline void check_line(const hinge::Model<>& model, double w1, double w2, double b,
                       double scale = 1) {
  CHECK_THAT(scale * model.weights()[0], near(w1));
  CHECK_THAT(scale * model.weights()[1], near(w2));
  CHECK_THAT(scale * model.bias(), near(b));
}

}  // namespace lecture
