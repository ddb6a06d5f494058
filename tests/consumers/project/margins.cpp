// A second translation unit: a definition in hinge that is not inline fails to link.

#include "margins.hpp"

bool all_on_the_margins(const hinge::Dataset& data, const Eigen::VectorXd& score) {
  return (score - data.y).cwiseAbs().maxCoeff() <= 2e-3;
}
