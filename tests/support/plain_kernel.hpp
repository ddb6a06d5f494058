#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "hinge/kernels/builtin.hpp"

// The kernels' formulas in extended precision, sharing no arithmetic with the library.
namespace hinge::test {

using Exact = long double;

/// It holds the product of two doubles exactly. Where it is missing, long double often does.
#ifdef __SIZEOF_FLOAT128__
using Quadruple = __float128;
#else
using Quadruple = long double;
#endif

/// A sample's non-zeros, by ascending column.
using PlainRow = std::vector<std::pair<Index, double>>;
using PlainRows = std::vector<PlainRow>;

template <FeatureMatrix X>
PlainRows plain_rows(const X& x) {
  PlainRows rows(x.rows());
  for (Index outer = 0; outer < x.outerSize(); ++outer) {
    if constexpr (SparseExpression<X>) {
      for (typename X::InnerIterator it(x, outer); it; ++it) {
        rows[it.row()].emplace_back(it.col(), it.value());
      }
    } else {
      for (Index inner = 0; inner < x.innerSize(); ++inner) {
        const auto [i, j] = X::IsRowMajor ? std::pair(outer, inner) : std::pair(inner, outer);
        if (x(i, j) != 0) rows[i].emplace_back(j, x(i, j));
      }
    }
  }
  return rows;
}

/// These stand for the kernels of user_kernels.hpp.
inline BuiltinKernel plain_rational_quadratic(double gamma, double alpha) {
  return {KernelType::Custom, gamma, alpha};
}
inline BuiltinKernel plain_exponential() { return {KernelType::Custom}; }

inline Exact plain_kernel(const BuiltinKernel& kernel, const PlainRow& x, const PlainRow& z) {
  if (kernel.is_combination()) {
    const Exact first = plain_kernel(kernel.parts[0], x, z);
    if (kernel.type == KernelType::Multiple) return kernel.factor * first;
    const Exact second = plain_kernel(kernel.parts[1], x, z);
    return kernel.type == KernelType::Sum ? first + second : first * second;
  }
  Exact other = 0;  // the sum of a kernel that uses neither of the next two
  Exact product = 0;
  Exact distance = 0;
  // The sigmoid of long rows depends on what is left when terms cancel.
  Quadruple finer_product = 0;
  for (auto a = x.begin(), b = z.begin(); a != x.end() || b != z.end();) {
    const bool in_x = a != x.end() && (b == z.end() || a->first <= b->first);
    const bool in_z = b != z.end() && (a == x.end() || b->first <= a->first);
    const Exact left = in_x ? (a++)->second : 0;
    const Exact right = in_z ? (b++)->second : 0;
    product += left * right;
    if (kernel.type == KernelType::Sigmoid) finer_product += Quadruple(left) * Quadruple(right);
    distance += (left - right) * (left - right);
    if (kernel.type == KernelType::ChiSquared)
      other += (left - right) * (left - right) / (left + right);
    if (kernel.type == KernelType::Intersection) other += std::min(left, right);
    if (kernel.type == KernelType::Laplacian) other += std::abs(left - right);
  }
  if (kernel.type == KernelType::Linear) return product;
  if (kernel.type == KernelType::Intersection) return other;
  if (kernel.type == KernelType::ChiSquared || kernel.type == KernelType::Laplacian)
    return std::exp(-kernel.gamma.value() * other);
  if (kernel.type == KernelType::Custom) {
    if (!kernel.gamma) return std::exp(-std::sqrt(distance));
    return std::pow(1 + *kernel.gamma * distance / kernel.coef0, Exact(-kernel.coef0));
  }
  if (kernel.type == KernelType::Rbf) return std::exp(-kernel.gamma.value() * distance);
  if (kernel.type == KernelType::Sigmoid) product = static_cast<Exact>(finer_product);
  const Exact inner = kernel.gamma.value() * product + kernel.coef0;
  if (kernel.type == KernelType::Sigmoid) return std::tanh(inner);
  Exact power = 1;
  for (int k = 0; k < kernel.degree; ++k) power *= inner;
  return power;
}

/// The kernel matrix of some rows. A column is computed when it is first needed, and kept.
class PlainGram {
 public:
  PlainGram(const BuiltinKernel& kernel, const FeatureMatrix auto& x)
      : kernel_(kernel), rows_(plain_rows(x)), columns_(rows_.size()) {}

  const BuiltinKernel& kernel() const { return kernel_; }
  const PlainRows& rows() const { return rows_; }
  Index size() const { return std::ssize(rows_); }
  Exact self(Index i) const { return plain_kernel(kernel_, rows_[i], rows_[i]); }

  const std::vector<Exact>& column(Index j) {
    for (Index i = std::ssize(columns_[j]); i < size(); ++i) {
      const bool mirrored = i != j && !columns_[i].empty();
      columns_[j].push_back(mirrored ? columns_[i][j] : plain_kernel(kernel_, rows_[i], rows_[j]));
    }
    return columns_[j];
  }

  Eigen::MatrixXd matrix() {
    Eigen::MatrixXd values(size(), size());
    for (Index j = 0; j < size(); ++j) {
      for (Index i = 0; i < size(); ++i) values(i, j) = static_cast<double>(column(j)[i]);
    }
    return values;
  }

 private:
  BuiltinKernel kernel_;
  PlainRows rows_;
  std::vector<std::vector<Exact>> columns_;
};

}  // namespace hinge::test
