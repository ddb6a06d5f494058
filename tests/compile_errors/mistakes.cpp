// Each call must fail to compile, with the one error that its comment gives.

#include <hinge/hinge.hpp>
#include <string>
#include <vector>

struct Tag {};

/// Its profile takes only a double, and so cannot run in vector code.
struct ScalarProfile {
  using Sum = hinge::DotProduct;
  static double profile(double sum) { return sum; }
};

void mistakes(const Eigen::MatrixXd& x, const std::vector<int>& y, const std::vector<Tag>& tags,
              const std::vector<std::string>& words) {
  using namespace hinge;
  const auto of_one_sample = [](const Eigen::VectorXd& a) { return a.sum(); };

  // says: callable as kernel(sample, sample)
  train(SoftMargin{}, "rbf", x, y);
  // says: callable as kernel(sample, sample)
  train(SoftMargin{}, of_one_sample, x, y);
  // says: callable as kernel(sample, sample)
  train(OneClass{}, 0.5, x);
  // says: callable as kernel(sample, sample)
  train_calibrated(SoftMargin{}, 1, x, y);
  // says: callable as kernel(sample, sample)
  cross_validate(SoftMargin{}, 'r', x, y);
  // says: callable as kernel(sample, sample)
  tune(SoftMargin{}, Tag{}, x, y);
  // says: callable as kernel(sample, sample)
  train(SoftMargin{}, ScalarProfile{}, x, y);
  // says: a built-in kernel needs x to be an Eigen matrix
  train(SoftMargin{}, Rbf{}, words, y);
  // says: x must be an Eigen matrix of float or double
  train(SoftMargin{}, Rbf{}, Eigen::MatrixXi(), y);
  // says: y must be an Eigen vector, or a range of
  train(SoftMargin{}, Rbf{}, x, tags);
  // says: y must be an Eigen vector, or a range of
  tune(SoftMargin{}, Rbf{}, x, 1);
  // says: regression needs y to hold numbers
  train(EpsilonSvr{}, Rbf{}, x, words);
}
