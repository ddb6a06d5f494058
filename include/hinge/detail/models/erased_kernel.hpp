#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/detail/compute/combined_matrix.hpp"
#include "hinge/detail/compute/pairwise_matrix.hpp"
#include "hinge/detail/compute/precomputed_matrix.hpp"
#include "hinge/detail/data/statistics.hpp"
#include "hinge/kernels/combined.hpp"

namespace hinge::detail {

/// What training has to know of a kernel besides its values.
struct KernelTraits {
  bool non_negative = false;  ///< It takes no negative features.
  bool semidefinite = true;   ///< A user's kernel is taken to be, unless it says otherwise.
  bool lacks_gamma = false;   ///< It, or one of its parts, leaves gamma for the data to choose.
  bool has_origin = false;    ///< Moving all samples by one vector changes it, and each part.
  std::pair<int, int> gamma_powers{-6, 2};  ///< Tuning tries the default gamma times 2 to these.
  Distance distance = nullptr;  ///< What measures the data's spread, if it is a SumKernel.
};

/// Any kernel, as the pipeline holds it: a tree of sums, products and multiples, whose leaves each
/// know how to make their own kernel matrix.
struct ErasedKernel {
  BuiltinKernel description;
  Parameters parameters = {};  ///< Of a leaf.
  KernelTraits traits = {};
  std::vector<ErasedKernel> parts = {};
  std::any leaf = {};
  ErasedKernel (*rebuild)(const ErasedKernel&, const Parameters&) = nullptr;
  std::unique_ptr<KernelMatrix> (*make_matrix)(const ErasedKernel&, const Samples&,
                                               Threads) = nullptr;

  KernelType type() const { return description.type; }
  std::unique_ptr<KernelMatrix> matrix(const Samples& x, Threads threads) const {
    return make_matrix(*this, x, threads);
  }

  /// The kernel at a point of a grid. A combination has no parameters of its own.
  ErasedKernel with(const Parameters& point) const {
    return parts.empty() ? rebuild(*this, point.for_kernel()) : *this;
  }

  /// Sets each gamma that is unset to gamma(the leaf, the same leaf of `other`). Where `other` has
  /// another shape, the leaves are left alone.
  HINGE_NOINLINE void fill_gammas(
      const BuiltinKernel& other,
      FunctionRef<double(const ErasedKernel&, const BuiltinKernel&)> gamma) {
    if (!traits.lacks_gamma || parts.size() != other.parts.size()) return;
    if (parts.empty()) *this = with({.gamma = gamma(*this, other)});
    for (std::size_t k = 0; k < parts.size(); ++k) {
      parts[k].fill_gammas(other.parts[k], gamma);
      description.parts[k] = BuiltinKernel(parts[k].description);
    }
    traits.lacks_gamma = false;
  }
};

template <std::copy_constructible Sample, std::copy_constructible K>
std::unique_ptr<KernelMatrix> leaf_matrix(const ErasedKernel& erased, const Samples& x,
                                          Threads threads) {
  const K& kernel = *std::any_cast<K>(&erased.leaf);
  if constexpr (std::same_as<K, Precomputed>) {
    return std::make_unique<PrecomputedMatrix>(x, threads);
  } else if constexpr (SumKernel<K> && FeatureVector<Sample>) {
    require(!x.holds_objects(), {"this kernel needs samples that are vectors of one size"});
    return formula_matrix(Formula(kernel), x, threads);
  } else {
    return std::make_unique<CallableMatrix<Sample, K>>(kernel, x, threads);
  }
}

template <std::copy_constructible Sample, std::copy_constructible K>
ErasedKernel erase_leaf(const K& kernel) {
  ErasedKernel erased{BuiltinKernel::of(kernel), Parameters::of(kernel).for_kernel()};
  if (erased.description.is_listed()) erased.description.check();
  KernelTraits& traits = erased.traits;
  if constexpr (SumKernel<K> && FeatureVector<Sample>) {
    traits.non_negative = K::Sum::traits.non_negative;
    traits.has_origin = !K::Sum::traits.is_distance;
    traits.distance = [](double x, double z) { return K::Sum::Distance::term(x, z); };
    if constexpr (requires { kernel.gamma.has_value(); }) traits.lacks_gamma = !kernel.gamma;
  }
  if constexpr (requires { K::positive_semidefinite; })
    traits.semidefinite = K::positive_semidefinite;
  if constexpr (requires { K::gamma_powers; }) traits.gamma_powers = K::gamma_powers;
  erased.leaf.template emplace<K>(kernel);
  erased.rebuild = [](const ErasedKernel& old, const Parameters& point) {
    return erase_leaf<Sample>(point.applied_to(*std::any_cast<K>(&old.leaf)));
  };
  erased.make_matrix = leaf_matrix<Sample, K>;
  return erased;
}

template <Deferred = void>
ErasedKernel erase_combination(KernelType type, double factor, std::vector<ErasedKernel> parts) {
  ErasedKernel erased{{.type = type, .factor = factor}, {}, {.has_origin = true}};
  for (const ErasedKernel& part : parts) {
    erased.description.parts.push_back(part.description);
    erased.traits.non_negative |= part.traits.non_negative;
    erased.traits.semidefinite &= part.traits.semidefinite;
    erased.traits.lacks_gamma |= part.traits.lacks_gamma;
    erased.traits.has_origin &= part.traits.has_origin;
  }
  erased.parts = std::move(parts);
  erased.make_matrix = [](const ErasedKernel& kernel, const Samples& x,
                          Threads threads) -> std::unique_ptr<KernelMatrix> {
    CombinedMatrix::Parts matrices;
    for (const ErasedKernel& part : kernel.parts) matrices.push_back(part.matrix(x, threads));
    return std::make_unique<CombinedMatrix>(kernel.description, std::move(matrices));
  };
  return erased;
}

/// A kernel that is chosen at run time. This leads to the code of every built-in kernel.
template <Deferred = void>
ErasedKernel erase_builtin(const BuiltinKernel& kernel) {
  kernel.check();
  if (!kernel.is_combination())
    return kernel.visit([](const auto& leaf) { return erase_leaf<Eigen::VectorXd>(leaf); });
  std::vector<ErasedKernel> parts(kernel.parts.size());
  std::ranges::transform(kernel.parts, parts.begin(), erase_builtin<>);
  return erase_combination(kernel.type, kernel.factor, std::move(parts));
}

/// Any kernel on samples of this type.
template <std::copy_constructible Sample, std::copy_constructible K>
ErasedKernel erase_kernel(const K& kernel) {
  if constexpr (Combined<K>) {
    if constexpr (K::operation == KernelType::Multiple) {
      return erase_combination(K::operation, kernel.left, {erase_kernel<Sample>(kernel.right)});
    } else {
      return erase_combination(
          K::operation, 1, {erase_kernel<Sample>(kernel.left), erase_kernel<Sample>(kernel.right)});
    }
  } else if constexpr (!FeatureVector<Sample> || !Builtin<K>) {
    return erase_leaf<
        std::conditional_t<SumKernel<K> && FeatureVector<Sample>, Eigen::VectorXd, Sample>>(kernel);
  } else if constexpr (std::same_as<K, BuiltinKernel>) {
    return erase_builtin(kernel);
  } else {
    return erase_leaf<Eigen::VectorXd>(BuiltinKernel(kernel).as<K>());  // turns sigma into gamma
  }
}

/// The reverse of erase_kernel. It throws if the kernel is of another type.
template <std::copy_constructible K>
K restore_kernel(const ErasedKernel& kernel) {
  if constexpr (Combined<K>) {
    require(kernel.type() == K::operation, {"the model's kernel is not the combination asked for"});
    const auto right = restore_kernel<decltype(K::right)>(kernel.parts.back());
    if constexpr (K::operation == KernelType::Multiple) {
      return {kernel.description.factor, right};
    } else {
      return {restore_kernel<decltype(K::left)>(kernel.parts[0]), right};
    }
  } else {
    if (const K* const leaf = std::any_cast<K>(&kernel.leaf)) return *leaf;
    if constexpr (std::same_as<K, BuiltinKernel>) return kernel.description;
    fail({"the model's kernel is ", to_string(kernel.type()), ", and not of the type asked for"});
  }
}

}  // namespace hinge::detail
