#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/core/function_ref.hpp"
#include "hinge/kernels/builtin.hpp"
#include "hinge/kernels/feature_map.hpp"

// Sums, products and positive multiples of kernels, which are kernels too.
namespace hinge {
namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// An object, or a function, whose pointer is then copied.
template <class K>
concept Copyable = std::copy_constructible<std::decay_t<K>>;

/// How a kernel is held: the built-in ones as one type, so that their code is compiled once.
template <class K>
using KernelOf = std::conditional_t<Builtin<K>, BuiltinKernel, std::decay_t<K>>;

template <Copyable K>
KernelOf<K> as_part(const K& kernel) {
  const KernelOf<K> part = kernel;
  if constexpr (Builtin<K>) {
    require(part.type != KernelType::Precomputed,
            {"a precomputed kernel cannot be combined; combine the matrices"});
    part.check();
  }
  return part;
}

/// The factor of a multiple.
struct ConstantKernel {
  double value;

  double operator()(const auto& /*x*/, const auto& /*z*/) const { return value; }
};

}  // namespace detail

/// K(x, z) = Operation()(left(x, z), right(x, z)).
template <class Operation, std::copy_constructible Left, std::copy_constructible Right>
struct CombinedKernel {
  Left left;
  Right right;

  template <class Sample>
  requires KernelOn<Left, Sample> && KernelOn<Right, Sample>
  double operator()(const Sample& x, const Sample& z) const {
    return Operation()(static_cast<double>(left(x, z)), static_cast<double>(right(x, z)));
  }

  template <std::copy_constructible Sample>
  requires BlockKernelOn<Left, Sample> || BlockKernelOn<Right, Sample>
  void block(SampleList<Sample> rows, SampleList<Sample> columns, KernelBlock out) const {
    std::vector<double> memory(out.size());
    const KernelBlock other(memory.data(), out.rows(), out.cols(),
                            Eigen::OuterStride<>(out.cols()));
    fill(left, rows, columns, out);
    fill(right, rows, columns, other);
    out = out.binaryExpr(other, Operation());
  }

 private:
  template <std::copy_constructible Sample, KernelOn<Sample> K>
  static void fill(const K& kernel, SampleList<Sample> rows, SampleList<Sample> columns,
                   KernelBlock out) {
    if constexpr (BlockKernelOn<K, Sample>) {
      kernel.block(rows, columns, out);
    } else {
      for (Index i = 0; i < out.rows(); ++i) {
        for (Index j = 0; j < out.cols(); ++j) {
          out(i, j) = static_cast<double>(kernel(*rows[i], *columns[j]));
        }
      }
    }
  }
};

/// These two take any kernels. The operators below need one operand to be hinge's own.
template <detail::Copyable A, detail::Copyable B>
auto kernel_sum(const A& a, const B& b) {
  return CombinedKernel<std::plus<double>, detail::KernelOf<A>, detail::KernelOf<B>>{
      detail::as_part(a), detail::as_part(b)};
}

template <detail::Copyable A, detail::Copyable B>
auto kernel_product(const A& a, const B& b) {
  return CombinedKernel<std::multiplies<double>, detail::KernelOf<A>, detail::KernelOf<B>>{
      detail::as_part(a), detail::as_part(b)};
}

template <detail::Copyable K>
auto kernel_multiple(double factor, const K& kernel) {
  detail::require_positive("a kernel's factor", factor);
  return kernel_product(detail::ConstantKernel{factor}, kernel);
}

namespace detail {

template <class K>
concept Combined = is_instance<K, CombinedKernel>;

template <class K>
concept OwnKernel = Builtin<K> || Combined<K> || is_instance<K, FeatureMap>;

template <class A, class B>
concept Operands = (OwnKernel<A> || OwnKernel<B>)&&!std::is_arithmetic_v<A> &&
                   !std::is_arithmetic_v<B>;

/// The kernel, with each built-in part's unset gamma taken from the data.
template <std::copy_constructible K>
K with_default_gamma(K kernel, FunctionRef<double()> gamma) {
  if constexpr (Combined<K>) {
    return {with_default_gamma(kernel.left, gamma), with_default_gamma(kernel.right, gamma)};
  } else {
    if constexpr (std::same_as<K, BuiltinKernel>) {
      if (kernel.uses_gamma() && !kernel.gamma) kernel.gamma = gamma();
    }
    return kernel;
  }
}

}  // namespace detail

template <class A, class B>
requires detail::Operands<A, B>
auto operator+(const A& a, const B& b) { return kernel_sum(a, b); }

template <class A, class B>
requires detail::Operands<A, B>
auto operator*(const A& a, const B& b) { return kernel_product(a, b); }

auto operator*(double factor, const detail::OwnKernel auto& kernel) {
  return kernel_multiple(factor, kernel);
}

auto operator*(const detail::OwnKernel auto& kernel, double factor) {
  return kernel_multiple(factor, kernel);
}

}  // namespace hinge
