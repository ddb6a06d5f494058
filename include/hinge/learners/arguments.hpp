#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "hinge/detail/learners/calibrator.hpp"
#include "hinge/detail/solver/linear_solver.hpp"

// The arguments of the run-time calls. Each is made from the usual types, and hides which it was.
// Each also brings the code that it needs, so a program compiles only what it uses.
namespace hinge {

// NOLINTBEGIN(google-explicit-constructor): callers pass the usual types.

/// A Recipe, or any formulation.
struct AnyFormulation {
  AnyFormulation(const Formulation auto& formulation)
      : erased(detail::erase_formulation(formulation)) {}

  template <detail::Deferred Later = void>
  AnyFormulation(const Recipe& recipe) : erased(detail::erase_recipe<Later>(recipe)) {}

  detail::ErasedFormulation erased;
};

/// A built-in kernel, a SumKernel or a combination; or any kernel, given the type of its samples.
struct AnyKernel {
  template <class K>
    requires SumKernel<K> || Builtin<K> || Combined<K>
  AnyKernel(const K& kernel) : AnyKernel(kernel, std::type_identity<Eigen::VectorXd>()) {}

  template <KernelPart K, std::copy_constructible Sample>
  AnyKernel(const K& kernel, std::type_identity<Sample>)
      : erased(detail::erase_kernel<Sample, std::decay_t<K>>(kernel)) {
    if constexpr (std::same_as<K, Linear> || std::same_as<K, BuiltinKernel>)
      make_linear = detail::make_linear<>;
  }

  detail::ErasedKernel erased;
  detail::MatrixAndSolver (*make_linear)(const detail::Samples&, bool, detail::Threads) = nullptr;
};

/// A view of x, for the length of a call.
struct AnyFeatures {
  template <SampleRange X>
  AnyFeatures(const X& x)
      : source(&x),
        read([](const void* from) { return detail::features_of(*static_cast<const X*>(from)); }) {}

  /// A sparse matrix that the caller has no more use for. Training frees its entries once it has a
  /// scaled copy of them.
  template <std::same_as<SparseRowMatrix> X>
  AnyFeatures(X&& x) : AnyFeatures(std::as_const(x)) {  // NOLINT(*-forwarding-reference-overload)
    discard = [&x] { X(x.rows(), x.cols()).swap(x); };
  }

  const void* source;
  detail::Features (*read)(const void*);
  std::function<void()> discard = [] {};
};

/// A view of y, for the length of a call. Novelty detection takes `{}`, and ignores any labels.
struct AnyLabels {
  AnyLabels() = default;

  template <LabelRange Y>
  AnyLabels(const Y& y)
      : source(&y), read([](const void* from, detail::Targets& to) {
          detail::read_labels(*static_cast<const Y*>(from), to);
        }) {}

  const void* source = nullptr;
  void (*read)(const void*, detail::Targets&) = nullptr;
};

/// A Calibration, an optional one, or `{}` for none.
struct AnyCalibration {
  AnyCalibration() = default;
  template <std::convertible_to<std::optional<Calibration>> C>
  AnyCalibration(const C& given) : wanted(given), calibrator(detail::make_calibrator<>) {}

  std::optional<Calibration> wanted;
  detail::Calibrate (*calibrator)(const Calibration&, const detail::Targets&, bool) = nullptr;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace hinge
