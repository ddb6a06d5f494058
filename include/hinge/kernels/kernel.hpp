#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include "hinge/detail/data/eigen.hpp"
#include "hinge/detail/simd/lanes.hpp"
#include "hinge/kernels/sums.hpp"

// The two ways to write a kernel: as a profile of a sum over the features, or as any callable.
namespace hinge {

/// A kernel K(x, z) = profile(a sum over the features), which hinge runs in vector code:
///
///   struct Cauchy {
///     using Sum = hinge::SquaredDistance;
///     double gamma = 1;
///     auto profile(hinge::Numbers auto sum) const { return 1 / (1 + gamma * sum); }
///   };
///
/// The profile may use arithmetic and exp, log, pow, sqrt, tanh, abs, min and max, without `std::`.
/// If `gamma` is a std::optional<double> and is unset, training chooses it from the data.
template <class K>
concept SumKernel = std::copy_constructible<K> &&
                    requires(const K& kernel, detail::Lanes<detail::Pack<double, 16>> sum) {
                      { K::Sum::traits } -> std::convertible_to<SumTraits>;
                      { kernel.profile(sum) } -> std::convertible_to<decltype(sum)>;
                    };

/// Any callable of two samples. Several threads may call it at once.
template <class K, class Sample>
concept CallableKernel =
    std::copy_constructible<K> && requires(const K& kernel, const Sample& sample) {
      { kernel(sample, sample) } -> std::convertible_to<double>;
    };

/// A kernel of either kind that takes these samples.
template <class K, class Sample>
concept KernelOn = (SumKernel<K> && FeatureMatrix<Sample>) || CallableKernel<K, Sample>;

template <std::copy_constructible Sample>
using SampleList = std::span<const Sample* const>;

using KernelBlock =
    Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>, 0,
               Eigen::OuterStride<>>;

/// The optional hook for whole blocks: kernel.block(a, b, out) sets out(i, j) = K(*a[i], *b[j]).
template <class K, class Sample>
concept BlockKernelOn =
    KernelOn<K, Sample> && requires(const K& kernel, SampleList<Sample> list, KernelBlock out) {
      kernel.block(list, list, out);
    };

/// K(x, z) for one pair of samples.
template <class X, class Z, KernelOn<X> K>
double kernel_value(const K& kernel, const X& x, const Z& z) {
  if constexpr (!SumKernel<K> || !FeatureMatrix<X>) {
    return static_cast<double>(kernel(x, z));
  } else if constexpr (!FeatureVector<X> || !FeatureVector<Z>) {
    return kernel_value(kernel, x.reshaped(), z.reshaped());
  } else {
    require(x.size() == z.size(), {"samples differ in size: ", x.size(), ", ", z.size()});
    if constexpr (requires { kernel.gamma.has_value(); }) {
      require(kernel.gamma.has_value(),
              {"gamma is not set, and there are no data to choose it by"});
    }
    double sum = 0;
    detail::with_one_sample(x, [&](const detail::Samples& left) {
      detail::with_one_sample(z, [&](const detail::Samples& right) {
        for_each_column(left.row(0), right.row(0), [&](double a, double b, Index) {
          require(!K::Sum::traits.non_negative || std::min(a, b) >= 0,
                  {"this kernel takes no negative values"});
          sum += K::Sum::term(a, b);
        });
      });
    });
    using Lanes = detail::Lanes<detail::Pack<double, 16>>;
    return Lanes(kernel.profile(Lanes(sum))).front();
  }
}

/// Stands for BuiltinKernel, which a built-in kernel converts to but cannot name: it is defined
/// after them all.
template <class T>
concept KernelDescription = T::describes_kernels;

/// Lets a built-in kernel be called on two samples, and converted to a BuiltinKernel. A base class
/// would do the same, but would then take the first value of an initialiser such as Rbf{0.5}.
#define HINGE_BUILTIN_KERNEL(self)                                                    \
  double operator()(const FeatureMatrix auto& x, const FeatureMatrix auto& z) const { \
    return kernel_value(self, x, z);                                                  \
  }                                                                                   \
  template <KernelDescription D>                                                      \
  operator D() const { /* NOLINT(google-explicit-constructor) */                      \
    return D::of(self);                                                               \
  }

}  // namespace hinge
