#pragma once

#include <concepts>
#include <type_traits>

#include "hinge/kernels/builtin.hpp"

// Sums, products and positive multiples of kernels, which are kernels too.
namespace hinge {

template <class K>
concept BuiltinPart = Builtin<K> || K::is_builtin;

/// The sum or the product of two kernels. For a multiple, `left` is the factor.
template <KernelType Type, std::copy_constructible Left, std::copy_constructible Right>
struct CombinedKernel {
  Left left;
  Right right;

  static constexpr KernelType operation = Type;
  static constexpr bool has_operators = true;
  static constexpr bool is_builtin =
      (Type == KernelType::Multiple || BuiltinPart<Left>) && BuiltinPart<Right>;

  template <class Sample>
    requires(Type == KernelType::Multiple || KernelOn<Left, Sample>) && KernelOn<Right, Sample>
  double operator()(const Sample& x, const Sample& z) const {
    const double value = kernel_value(right, x, z);
    if constexpr (Type == KernelType::Multiple) {
      return left * value;
    } else {
      return Type == KernelType::Sum ? kernel_value(left, x, z) + value
                                     : kernel_value(left, x, z) * value;
    }
  }

  // NOLINTNEXTLINE(google-explicit-constructor): a combination of built-in kernels is built in.
  operator BuiltinKernel() const
    requires is_builtin
  {
    if constexpr (Type == KernelType::Multiple) {
      return {.type = Type, .factor = left, .parts = {right}};
    } else {
      return {.type = Type, .parts = {left, right}};
    }
  }
};

template <class K>
concept Combined =
    std::same_as<K, CombinedKernel<K::operation, decltype(K::left), decltype(K::right)>>;

/// An object, or a function, whose pointer is then copied.
template <class K>
concept KernelPart = std::copy_constructible<std::decay_t<K>> && !BuiltinNumber<K>;

/// Combines two parts, once it has checked those that are built in.
template <KernelType Type, class A, KernelPart B>
auto combine_kernels(const A& a, const B& b) {
  if constexpr (Builtin<A>) BuiltinKernel(a).check(1);
  if constexpr (Builtin<B>) BuiltinKernel(b).check(1);
  return CombinedKernel<Type, std::decay_t<A>, std::decay_t<B>>{a, b};
}

/// These three take any kernels. The operators below need an operand that hinge knows for a kernel.
auto kernel_sum(const KernelPart auto& a, const KernelPart auto& b) {
  return combine_kernels<KernelType::Sum>(a, b);
}

auto kernel_product(const KernelPart auto& a, const KernelPart auto& b) {
  return combine_kernels<KernelType::Product>(a, b);
}

auto kernel_multiple(double factor, const KernelPart auto& kernel) {
  require_positive("a kernel's factor", factor);
  return combine_kernels<KernelType::Multiple>(factor, kernel);
}

template <class K>
concept KernelOperand = Builtin<K> || SumKernel<K> || K::has_operators;

template <KernelPart A, KernelPart B>
  requires KernelOperand<A> || KernelOperand<B>
auto operator+(const A& a, const B& b) {
  return kernel_sum(a, b);
}

template <KernelPart A, KernelPart B>
  requires KernelOperand<A> || KernelOperand<B>
auto operator*(const A& a, const B& b) {
  return kernel_product(a, b);
}

auto operator*(double factor, const KernelOperand auto& kernel) {
  return kernel_multiple(factor, kernel);
}

auto operator*(const KernelOperand auto& kernel, double factor) {
  return kernel_multiple(factor, kernel);
}

}  // namespace hinge
