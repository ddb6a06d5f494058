#pragma once

#include <cmath>
#include <concepts>
#include <optional>

#include "hinge/core/concepts.hpp"
#include "hinge/core/error.hpp"

namespace hinge {

enum class KernelType { Linear, Polynomial, Rbf, Sigmoid, Precomputed };

/// Any built-in kernel, chosen at run time. Each of the named kernels below converts to it.
/// A gamma left unset becomes 1 / (the sum of the training columns' variances).
struct BuiltinKernel {
  KernelType type = KernelType::Rbf;
  std::optional<double> gamma = std::nullopt;
  double coef0 = 0;
  int degree = 3;

  bool operator==(const BuiltinKernel&) const = default;

  bool uses_gamma() const { return type != KernelType::Linear && type != KernelType::Precomputed; }

  void check() const {
    if (gamma && uses_gamma()) detail::require_positive("gamma", *gamma);
    detail::require(detail::is_finite(coef0), {"coef0 must be finite, not ", coef0});
    detail::require(type != KernelType::Polynomial || (degree >= 1 && degree <= 1000),
                    {"degree must be from 1 to 1000, not ", degree});
  }

  /// The kernel's value, given the squared distance (RBF) or the inner product (the others).
  double profile(double argument) const {
    if (type == KernelType::Linear) return argument;
    detail::require(type != KernelType::Precomputed, {"a precomputed kernel has no formula"});
    detail::require(gamma.has_value(), {"gamma is not set, and there are no data to choose it by"});
    if (type == KernelType::Rbf) return std::exp(-*gamma * argument);
    const double inner = *gamma * argument + coef0;
    return type == KernelType::Sigmoid ? std::tanh(inner) : std::pow(inner, degree);
  }

  /// K(x, x), given the squared norm of x.
  double self(double squared_norm) const {
    return type == KernelType::Rbf ? 1 : profile(squared_norm);
  }

  template <FeatureMatrix A, FeatureMatrix B>
  double operator()(const A& x, const B& z) const {
    detail::require(x.size() == z.size(), {"samples differ in size: ", x.size(), ", ", z.size()});
    const auto& a = x.template cast<double>();
    const auto& b = z.template cast<double>();
    if constexpr (SparseExpression<A>) {
      return profile(type == KernelType::Rbf ? (a - b).squaredNorm() : a.dot(b));
    } else {
      return profile(type == KernelType::Rbf ? (a.reshaped() - b.reshaped()).squaredNorm()
                                             : a.reshaped().dot(b.reshaped()));
    }
  }
};

// NOLINTBEGIN(google-explicit-constructor): each named kernel is a BuiltinKernel.

/// x.z
struct Linear {
  operator BuiltinKernel() const { return {.type = KernelType::Linear}; }
  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return BuiltinKernel(*this)(x, z);
  }
};

/// (gamma x.z + coef0)^degree
struct Polynomial {
  int degree = 3;
  std::optional<double> gamma = std::nullopt;
  double coef0 = 0;

  operator BuiltinKernel() const { return {KernelType::Polynomial, gamma, coef0, degree}; }
  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return BuiltinKernel(*this)(x, z);
  }
};

/// exp(-gamma |x - z|^2). Give gamma, or sigma for gamma = 1 / (2 sigma^2), or neither.
struct Rbf {
  std::optional<double> gamma = std::nullopt;
  std::optional<double> sigma = std::nullopt;

  operator BuiltinKernel() const {
    if (!sigma) return {KernelType::Rbf, gamma};
    detail::require(!gamma, {"give the RBF kernel gamma or sigma, not both"});
    detail::require_positive("sigma", *sigma);
    return {KernelType::Rbf, 1 / (2 * *sigma * *sigma)};
  }
  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return BuiltinKernel(*this)(x, z);
  }
};

/// tanh(gamma x.z + coef0). It is not positive semidefinite, so the optimum found is a local one.
struct Sigmoid {
  std::optional<double> gamma = std::nullopt;
  double coef0 = 0;

  operator BuiltinKernel() const { return {KernelType::Sigmoid, gamma, coef0}; }
  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const {
    return BuiltinKernel(*this)(x, z);
  }
};

/// x holds kernel values: x(i, j) = K(sample i, training sample j), in training and prediction.
struct Precomputed {
  operator BuiltinKernel() const { return {.type = KernelType::Precomputed}; }
};

// NOLINTEND(google-explicit-constructor)

template <class K>
concept Builtin = std::convertible_to<const K&, BuiltinKernel>;

}  // namespace hinge
