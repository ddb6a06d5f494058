#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/core/parameters.hpp"
#include "hinge/kernels/chi_squared.hpp"
#include "hinge/kernels/intersection.hpp"
#include "hinge/kernels/laplacian.hpp"
#include "hinge/kernels/linear.hpp"
#include "hinge/kernels/polynomial.hpp"
#include "hinge/kernels/precomputed.hpp"
#include "hinge/kernels/rbf.hpp"
#include "hinge/kernels/sigmoid.hpp"

// The one list of built-in kernels, each with its type and its name. All else follows from it.
// A kernel's position is its code in model files, so add new ones at the end.
// clang-format off
#define HINGE_KERNELS(KERNEL)              \
  KERNEL(Linear, "linear")                 \
  KERNEL(Polynomial, "polynomial")         \
  KERNEL(Rbf, "rbf")                       \
  KERNEL(Sigmoid, "sigmoid")               \
  KERNEL(Precomputed, "precomputed")       \
  KERNEL(ChiSquared, "chi-squared")        \
  KERNEL(Intersection, "intersection")     \
  KERNEL(Laplacian, "laplacian")           \
  /* end of the list */
// clang-format on

namespace hinge {

// NOLINTBEGIN(bugprone-macro-parentheses): the macros' arguments are names of types.

#define HINGE_IS_SAME(Type, name) std::same_as<K, Type>,
#define HINGE_VISIT(Type, name) \
  if (type == KernelType::Type) return use(as<Type>());
// NOLINTEND(bugprone-macro-parentheses)

/// A built-in kernel, a combination of others, or a user's own.
enum class KernelType { HINGE_KERNELS(HINGE_ENUMERATOR) Sum = 128, Product, Multiple, Custom };

/// The names of the built-in kernels, in the order of KernelType.
inline constexpr std::array kernel_names{HINGE_KERNELS(HINGE_NAME)};

constexpr std::string_view to_string(KernelType type) {
  constexpr std::array others{"sum", "product", "multiple", "custom"};
  const int code = std::to_underlying(type);
  return type < KernelType::Sum ? kernel_names.at(code) : others.at(code - 128);
}

template <class K>
inline constexpr KernelType kernel_type_of = [] {
  constexpr std::array matches{HINGE_KERNELS(HINGE_IS_SAME)};
  const auto at = std::ranges::find(matches, true);
  return at == matches.end() ? KernelType::Custom : static_cast<KernelType>(at - matches.begin());
}();

/// A built-in kernel that is chosen at run time, or a sum, product or multiple of such kernels.
/// Each of them converts to it. Parameters that its type does not have are ignored.
struct BuiltinKernel {
  KernelType type = KernelType::Rbf;
  std::optional<double> gamma = std::nullopt;  ///< Unset: training chooses it from the data.
  double coef0 = 0;
  int degree = 3;
  double factor = 1;                      ///< Of a multiple.
  std::vector<BuiltinKernel> parts = {};  ///< Two for a sum or a product, and one for a multiple.

  static constexpr bool describes_kernels = true;

  bool operator==(const BuiltinKernel&) const = default;

  template <std::copy_constructible K>
  static BuiltinKernel of(const K& kernel) {
    return Parameters::of(kernel).applied_to(BuiltinKernel{kernel_type_of<K>});
  }

  /// The kernel of type K that has these parameters.
  template <std::default_initializable K>
  K as() const {
    return Parameters{.gamma = gamma, .coef0 = coef0, .degree = degree}.applied_to(K{});
  }

  /// Returns use(the kernel, as its own type). It must be one of the list.
  template <std::invocable<Linear> Use>
  std::invoke_result_t<Use, Linear> visit(const Use& use) const {
    HINGE_KERNELS(HINGE_VISIT)
    require(type != KernelType::Custom,
            {"a BuiltinKernel cannot hold a user's kernel; pass that kernel itself"});
    fail({"kernel type ", std::to_underlying(type), " is not one of the built-in kernels"});
  }

  bool is_combination() const { return type >= KernelType::Sum && type <= KernelType::Multiple; }
  bool is_listed() const { return type < KernelType::Sum; }

  /// Whether it is a user's kernel, or has one among its parts.
  bool is_custom() const {
    return type == KernelType::Custom || std::ranges::any_of(parts, &BuiltinKernel::is_custom);
  }

  bool uses_gamma() const { return uses(&Parameters::gamma); }
  bool uses_coef0() const { return uses(&Parameters::coef0); }
  bool uses_degree() const { return uses(&Parameters::degree); }

  /// Whether a kernel of this type has the parameter.
  bool uses(std::optional<double> Parameters::* parameter) const {
    return is_listed() &&
           (BuiltinKernel{type, 1}.visit([](auto k) { return Parameters::of(k); }).*parameter);
  }

  /// Throws if a parameter is out of range.
  void check(int depth = 0) const {
    if (gamma && uses_gamma()) require_positive("gamma", *gamma);
    require(detail::is_finite(coef0), {"coef0 must be finite, not ", coef0});
    require(!uses_degree() || (degree >= 1 && degree <= 1000),
            {"degree must be from 1 to 1000, not ", degree});
    require_positive("a kernel's factor", factor);
    const std::size_t needed = !is_combination() ? 0 : type == KernelType::Multiple ? 1 : 2;
    require(parts.size() == needed, {"this kernel needs ", needed, " parts, not ", parts.size()});
    require(depth <= max_kernel_depth,
            {"kernels nest deeper than the limit of ", max_kernel_depth});
    require(depth == 0 || type != KernelType::Precomputed,
            {"a precomputed kernel cannot be combined; combine the matrices"});
    for (const BuiltinKernel& part : parts) part.check(depth + 1);
  }

  template <FeatureMatrix X, FeatureMatrix Z>
  double operator()(const X& x, const Z& z) const {
    if (type == KernelType::Sum) return parts.at(0)(x, z) + parts.at(1)(x, z);
    if (type == KernelType::Product) return parts.at(0)(x, z) * parts.at(1)(x, z);
    if (type == KernelType::Multiple) return factor * parts.at(0)(x, z);
    return visit([&]<class K>(const K& kernel) -> double {
      if constexpr (SumKernel<K>) return kernel(x, z);
      fail({"a precomputed kernel has no formula"});
    });
  }
};

#undef HINGE_IS_SAME
#undef HINGE_VISIT

/// One of the listed kernels, by its own type or chosen at run time.
template <class K>
concept Builtin = std::same_as<K, BuiltinKernel> || kernel_type_of<K> != KernelType::Custom;

}  // namespace hinge
