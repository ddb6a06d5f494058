#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "optimality/by_recipe.hpp"
#include "support/kkt.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {

struct TrainingProblem {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
  BuiltinKernel kernel;
  Recipe recipe;
  bool sparse = false;  ///< Whether x is to be passed as a sparse matrix.
};

/// An awkward training problem, made from its seed alone.
class RandomProblem : public TrainingProblem {
 public:
  explicit RandomProblem(std::uint64_t seed) : dice_(seed) {
    const auto method = static_cast<Method>(dice_.one_of({0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6}));
    draw_features();
    draw_targets(method);
    spoil_features();
    draw_kernel();
    const double c = dice_.chance(0.5) ? dice_.log_between(0.1, 100) : dice_.log_between(1e-6, 1e9);
    const double nu =
        dice_.one_of({dice_.between(0.05, 0.9), dice_.log_between(1e-4, 1), 0.5, 1.0});
    const double epsilon = dice_.one_of({0.0, 0.1, 0.1, 2.0}) * target_scale_;
    recipe = recipe_for(method, c, method == Method::NuSvm ? nu * largest_nu() : nu, epsilon);
    sparse = dice_.chance(0.3);
  }

  std::string description() const {
    return join({method_names.at(static_cast<int>(recipe.method)),
                 ", C ",
                 recipe.c.value_or(0),
                 ", nu ",
                 recipe.nu.value_or(0),
                 ", ",
                 kernel_names.at(static_cast<int>(kernel.type)),
                 ", gamma ",
                 *kernel.gamma,
                 ", coef0 ",
                 kernel.coef0,
                 ", degree ",
                 kernel.degree,
                 ", ",
                 x.rows(),
                 " by ",
                 x.cols(),
                 sparse ? " sparse" : " dense",
                 " up to ",
                 x.cwiseAbs().maxCoeff(),
                 ", y up to ",
                 y.cwiseAbs().maxCoeff(),
                 quirks_});
  }

 private:
  bool quirk(double probability, const char* name) {
    const bool happens = dice_.chance(probability);
    if (happens) quirks_ += std::string(", ") + name;
    return happens;
  }

  void draw_features() {
    const double most = dice_.chance(0.02) ? 2500 : dice_.chance(0.3) ? 300 : 60;
    const auto rows =
        static_cast<Index>(dice_.chance(0.04) ? 2 : dice_.log_between(most / 20, most));
    const bool wide = rows <= 100 && dice_.chance(0.15);
    const Index cols = wide ? rows + 1 + dice_.below(100) : Index(dice_.log_between(1, 50));
    x = dice_.matrix(rows, cols, dice_.one_of({1.0, 1.0, 1.0, 0.5, 0.1}));
    if (quirk(0.15, "whole numbers")) x = x.array().round();
  }

  void draw_targets(Method method) {
    const Eigen::VectorXd direction = dice_.matrix(x.cols(), 1).normalized();
    const double noise = dice_.one_of({0.0, 0.1, 0.5, 5.0});
    y = x * direction + noise * dice_.matrix(x.rows(), 1);
    if (is_regression(method)) {
      if (dice_.chance(0.3)) y *= target_scale_ = dice_.log_between(1e-6, 1e6);
      if (quirk(0.1, "shifted targets")) y.array() += 1000 * target_scale_;
      if (quirk(0.02, "constant targets")) y.setConstant(target_scale_);
      return;
    }
    const double threshold = quirk(0.2, "imbalanced") ? y.maxCoeff() : 0;
    y = (y.array() >= threshold).cast<double>() * 2 - 1;
    if (y.minCoeff() == y.maxCoeff()) y[0] = -y[0];
  }

  void spoil_features() {
    if (quirk(0.2, "duplicate points")) {
      const bool agree = dice_.chance(0.5);
      for (Index k = dice_.below(x.rows()); k >= 0; --k) {
        const Index from = dice_.below(x.rows());
        const Index to = dice_.below(x.rows());
        if (!agree || y[from] == y[to]) x.row(to) = x.row(from);
      }
    }
    if (quirk(0.15, "a constant column")) {
      const double value = dice_.one_of({0.0, 1.0, 1000.0});
      x.col(dice_.below(x.cols())).setConstant(value);
    }
    if (quirk(0.1, "shifted")) x.array() += dice_.log_between(1, 1e6);
    if (quirk(0.1, "uneven columns")) {
      for (auto column : x.colwise()) column *= dice_.log_between(1e-3, 1e3);
    }
    if (dice_.chance(0.4)) x *= dice_.log_between(1e-9, 1e9);
  }

  /// Gamma usually suits the data's scale, and sometimes ignores it.
  void draw_kernel() {
    kernel.type = static_cast<KernelType>(dice_.one_of({0, 0, 1, 2, 2, 2, 3}));
    const Eigen::MatrixXd centred = x.rowwise() - x.colwise().mean();
    const double squares = (kernel.type == KernelType::Rbf ? centred : x).squaredNorm();
    const bool suits = dice_.chance(0.8) && squares > 0;
    kernel.gamma = dice_.log_between(0.01, 30) * (suits ? double(x.rows()) / squares : 1);
    kernel.degree = dice_.one_of({2, 3, 3, 5});
    kernel.coef0 = dice_.one_of({0.0, 1.0, 1.0, -1.0});
  }

  double largest_nu() const { return 1 - std::abs(y.mean()); }

  Dice dice_;
  double target_scale_ = 1;
  std::string quirks_;
};

}  // namespace hinge::test
