#pragma once

#include <Eigen/Core>

/// Two classes of ten points each, which no line separates.
struct OverlappingPoints {
  Eigen::MatrixXd x{{2.0, 2.5},   {3.0, 3.5},  {3.5, 2.0},  {4.0, 4.2}, {2.6, 4.4},
                    {4.6, 3.0},   {1.6, 3.3},  {3.1, 1.2},  {5.0, 1.9}, {0.9, 1.4},
                    {0.0, 0.5},   {1.0, 0.2},  {-0.6, 1.8}, {0.4, 2.4}, {1.9, 0.7},
                    {-1.0, -0.3}, {0.6, -0.9}, {2.3, -0.4}, {1.4, 1.7}, {2.7, 2.2}};
  Eigen::VectorXd y{{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}};
};
