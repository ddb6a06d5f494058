#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hinge/compute/combined_blocks.hpp"
#include "hinge/compute/entry_gram.hpp"
#include "hinge/compute/linear_gram.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/learners/tasks.hpp"
#include "hinge/models/custom_expansion.hpp"
#include "hinge/models/vector_expansion.hpp"

// A space joins training data and a kernel. It gives the solver a Gram matrix, and turns the
// machines that come back into an expansion. It may view the caller's data, which must outlive it.
namespace hinge::detail {

/// Checked and scaled training rows.
struct Features {
  Layout layout;
  Scaling scaling;
  Samples x;
};

template <Deferred = void>
Features prepare_features(const Samples& raw, std::span<const double> weights, Scale method,
                          int threads) {
  require(raw.cols() > 0, {"x is empty: it has no columns"});
  check_values(raw, threads);
  Features features{layout_of(raw), fit_scaling(method, raw, weights), {}};
  features.x = features.scaling.apply(raw, threads);
  return features;
}

template <Deferred = void>
std::unique_ptr<Gram> choose_gram(const BuiltinKernel& kernel, const Samples& x,
                                  const Targets& targets, const Options& options) {
  if (kernel.type == KernelType::Precomputed) {
    require(options.scaling == Scale::None, {"a precomputed kernel cannot be scaled"});
    return std::make_unique<StoredGram>(x, options.threads);
  }
  if (needs_exact_dot(kernel, x)) {
    const auto block = [kernel, x](Indices rows, Indices columns, double* out, Index stride) {
      for (const Index i : rows) {
        for (std::size_t j = 0; j < columns.size(); ++j) {
          out[j] = kernel.profile(exact_dot(x.row(i), x.row(columns[j])));
        }
        out += stride;
      }
    };
    return std::make_unique<CallableGram>(x.rows(), block);
  }
  const Index classes = targets.classes.count();
  const bool has_few_machines = classes <= 8 || options.multiclass == Multiclass::OneVsAll;
  if (kernel.type == KernelType::Linear &&
      (has_few_machines || weights_are_compact(machines_needed(classes, options.multiclass), x))) {
    return std::make_unique<LinearGram>(x, targets.goal != Goal::Novelty, options.threads);
  }
  return std::make_unique<VectorGram>(kernel, x, options.threads);
}

class VectorSpace {
 public:
  using Expansion = VectorExpansion;

  VectorSpace(const BuiltinKernel& kernel, const Samples& raw, const Targets& targets,
              const Options& options)
      : kernel_(kernel),
        features_(prepare_features(raw, targets.weights, options.scaling, options.threads)),
        threads_(options.threads) {
    const Samples& x = features_.x;
    kernel.check();
    if (kernel.uses_gamma() && !kernel.gamma) kernel_.gamma = default_gamma(x, targets.weights);
    gram_ = choose_gram(kernel_, x, targets, options);
  }

  const BuiltinKernel& kernel() const { return kernel_; }
  const Gram& gram() const { return *gram_; }

  /// Gives up the Gram matrix, so that its memory and the model's are not needed at once.
  template <Deferred = void>
  std::shared_ptr<const Expansion> expand(std::vector<Machine> machines) && {
    const bool precomputed = kernel_.type == KernelType::Precomputed;
    if (precomputed) fold_self_terms(machines);
    gram_.reset();
    Samples support =
        precomputed ? Samples() : features_.x.select(support_rows(machines), threads_);
    return std::make_shared<const Expansion>(std::move(machines), kernel_, std::move(support),
                                             features_.layout, std::move(features_.scaling),
                                             threads_);
  }

 private:
  /// A new sample's K(x, x) is not among its precomputed values, so it must be the same for all.
  void fold_self_terms(std::vector<Machine>& machines) const {
    const std::vector<double>& diagonal = gram_->diagonal();
    for (Machine& machine : machines) {
      if (machine.self_weight == 0) continue;
      for (const double self : diagonal) {
        require(std::abs(self - diagonal[0]) <= 1e-9 * std::abs(self),
                {"SVDD needs K(x, x), so a precomputed kernel must have a constant diagonal"});
      }
      machine.bias += std::exchange(machine.self_weight, 0) * diagonal[0];
    }
  }

  BuiltinKernel kernel_;
  Features features_;
  int threads_;
  std::unique_ptr<Gram> gram_;
};

template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
class CustomSpace {
 public:
  using Expansion = CustomExpansion<Sample, Kernel>;

  /// `x` holds the same samples as a matrix, if they came as one.
  CustomSpace(Kernel kernel, std::vector<Sample> samples, const Layout& layout = {},
              Scaling scaling = {}, const Samples& x = {}, int threads = 1)
      : kernel_(std::move(kernel)),
        samples_(std::move(samples)),
        layout_(layout),
        scaling_(std::move(scaling)),
        gram_(std::ssize(samples_), blocks_of(kernel_, samples_, x, threads)) {}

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
auto make_space(const K& kernel, const X& x, const Targets& targets, const Options& options) {
  if constexpr (Builtin<K>) {
    return VectorSpace(kernel, as_samples(x), targets, options);
  } else {
    using Space = CustomSpace<ObjectOf<X>, std::decay_t<K>>;
    if constexpr (FeatureMatrix<X>) {
      const Features features =
          prepare_features(as_samples(x), targets.weights, options.scaling, options.threads);
      const auto gamma = [&] { return default_gamma(features.x, targets.weights); };
      return Space(with_default_gamma(kernel, gamma),
                   to_vectors<ObjectOf<X>>(features.x, features.x.cols()), features.layout,
                   features.scaling, features.x, options.threads);
    } else {
      require(options.scaling == Scale::None, {"scaling needs x to be an Eigen matrix"});
      std::vector<ObjectOf<X>> samples = to_objects<ObjectOf<X>>(x);
      const Layout layout = layout_of(samples);
      return Space(kernel, std::move(samples), layout);
    }
  }
}

}  // namespace detail
}  // namespace hinge
