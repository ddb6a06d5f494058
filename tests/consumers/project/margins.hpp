#pragma once

#include <hinge/hinge.hpp>

/// Whether every sample's score is its label, 1 or -1, to twice the default tolerance.
bool all_on_the_margins(const hinge::Dataset& data, const Eigen::VectorXd& score);
