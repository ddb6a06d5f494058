#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "hinge/compute/combined_blocks.hpp"
#include "hinge/compute/entry_gram.hpp"
#include "hinge/learners/vector_space.hpp"
#include "hinge/models/custom_expansion.hpp"

// A space joins training data and a kernel. It gives the solver a Gram matrix, and turns the
// machines that come back into an expansion. It may view the caller's data, which must outlive it.
namespace hinge::detail {

template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
class CustomSpace {
 public:
  using Expansion = CustomExpansion<Sample, Kernel>;

  /// `x` holds the same samples as a matrix, if they came as one.
  CustomSpace(Kernel kernel, std::vector<Sample> samples, const Options& options, Threads threads,
              const Layout& layout, Scaling scaling = {}, const Samples& x = {})
      : kernel_(std::move(kernel)),
        samples_(std::move(samples)),
        layout_(layout),
        scaling_(std::move(scaling)),
        gram_(std::ssize(samples_), blocks_of(kernel_, samples_, x, threads), threads,
              options.sample_weights.values) {}

  const Kernel& kernel() const { return kernel_; }
  const std::vector<Sample>& samples() const { return samples_; }
  const Gram& gram() const { return gram_; }

  std::shared_ptr<const Expansion> expand(std::vector<Machine> machines) && {
    return std::make_shared<const Expansion>(std::move(machines), kernel_, samples_, layout_,
                                             std::move(scaling_));
  }

 private:
  Kernel kernel_;
  std::vector<Sample> samples_;
  Layout layout_;
  Scaling scaling_;
  CallableGram gram_;
};

}  // namespace hinge::detail

namespace hinge {

/// A built-in kernel with an Eigen matrix of float or double, or a callable of two of x's samples.
template <class K, class X>
concept KernelFor = (Builtin<K> && FeatureMatrix<X>) ||
                    (!Builtin<K> && detail::ObjectRange<X> &&
                     KernelOn<std::decay_t<K>, detail::ObjectOf<X>>);

namespace detail {

template <ObjectRange X, KernelFor<X> K>
auto make_space(const K& kernel, const X& x, const Targets& targets, const Options& options,
                Threads threads = 0) {
  if constexpr (Builtin<K>) {
    return VectorSpace(kernel, as_samples(x), targets, options, threads);
  } else {
    using Space = CustomSpace<ObjectOf<X>, std::decay_t<K>>;
    if constexpr (FeatureMatrix<X>) {
      const Samples raw = as_samples(x);
      const Features features = prepare_features(raw, targets, options, threads);
      check_warm_start(options.warm_start, raw, false, threads);
      const auto gamma = [&] { return default_gamma(features.x, targets.weights, threads); };
      return Space(with_default_gamma(kernel, gamma),
                   to_vectors<ObjectOf<X>>(features.x, features.x.cols(), threads), options,
                   threads, features.layout, features.scaling, features.x);
    } else {
      require(options.scaling == Scale::None, {"scaling needs x to be an Eigen matrix"});
      std::vector<ObjectOf<X>> samples = to_objects<ObjectOf<X>>(x);
      const Layout layout = layout_of(samples);
      check_warm_start(options.warm_start, samples, std::decay_t<K>(kernel), threads);
      return Space(kernel, std::move(samples), options, threads, layout);
    }
  }
}

/// For a call that was stopped before it had a space: machines without support vectors.
template <ObjectRange X, KernelFor<X> K>
auto without_support(std::vector<Machine> machines, const K& kernel, const X& x) {
  if constexpr (Builtin<K>) {
    return VectorSpace::without_support(std::move(machines), kernel, as_samples(x));
  } else {
    Layout layout;
    if constexpr (FeatureMatrix<X>) layout = {x.cols(), SparseExpression<X>};
    return std::make_shared<const CustomExpansion<ObjectOf<X>, std::decay_t<K>>>(
        std::move(machines), with_default_gamma(kernel, [] { return 1.0; }),
        std::vector<ObjectOf<X>>(), layout, Scaling());
  }
}

/// The space that make() returns, or null if any process was interrupted while making its own.
template <std::invocable MakeSpace>
auto space_in_time(const MakeSpace& make, const Options& options, Monitor& monitor) {
  std::unique_ptr<decltype(make())> space;
  // A space can be neither copied nor moved, as make_unique would need.
  const auto work = [&] { space.reset(new auto(make())); };
  if (!options.scheduler().all_complete(work, monitor)) space.reset();
  return space;
}

}  // namespace detail
}  // namespace hinge
