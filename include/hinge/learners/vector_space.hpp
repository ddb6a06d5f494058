#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "hinge/compute/entry_gram.hpp"
#include "hinge/compute/exact_dot.hpp"
#include "hinge/compute/linear_gram.hpp"
#include "hinge/core/deferred.hpp"
#include "hinge/learners/tasks.hpp"
#include "hinge/models/vector_expansion.hpp"

namespace hinge::detail {

/// Checked and scaled training rows.
struct Features {
  Layout layout;
  Scaling scaling;
  Samples x;
};

template <Deferred = void>
Features prepare_features(const Samples& raw, const Targets& targets, const Options& options,
                          Threads threads) {
  require(raw.cols() > 0, {"x is empty: it has no columns"});
  check_values(raw, threads);
  const auto constants =
      targets.goal == Goal::Novelty ? ConstantColumns::Keep : ConstantColumns::Drop;
  Features features{
      layout_of(raw), fit_scaling(options.scaling, raw, targets.weights, constants, threads), {}};
  features.x = features.scaling.apply(raw, threads).weighted(options.sample_weights.values);
  return features;
}

template <Deferred = void>
std::unique_ptr<Gram> choose_gram(const BuiltinKernel& kernel, const Samples& x,
                                  const Targets& targets, const Options& options, Threads threads) {
  if (kernel.type == KernelType::Precomputed) {
    require(options.scaling == Scale::None, {"a precomputed kernel cannot be scaled"});
    return std::make_unique<StoredGram>(x, threads);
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
    return std::make_unique<CallableGram>(x.rows(), block, threads, x.weights());
  }
  const Index classes = targets.classes.count();
  const Index machines = machines_needed(classes, options.multiclass);
  const bool has_few_machines = classes <= 8 || options.multiclass == Multiclass::OneVsAll;
  if (kernel.type == KernelType::Linear &&
      (has_few_machines || weights_are_compact(machines, x, ColumnMap::of(x, threads)))) {
    return std::make_unique<LinearGram>(x, targets.goal != Goal::Novelty, threads);
  }
  return std::make_unique<VectorGram>(kernel, x, threads);
}

/// The space of a built-in kernel; see spaces.hpp.
class VectorSpace {
 public:
  using Expansion = VectorExpansion;

  VectorSpace(const BuiltinKernel& kernel, const Samples& raw, const Targets& targets,
              const Options& options, Threads threads)
      : kernel_(kernel),
        features_(prepare_features(raw, targets, options, threads)),
        threads_(threads.count) {
    const Samples& x = features_.x;
    kernel.check();
    check_warm_start(options.warm_start, raw, kernel.type == KernelType::Precomputed, threads);
    if (kernel.uses_gamma() && !kernel.gamma)
      kernel_.gamma = default_gamma(x, targets.weights, threads);
    gram_ = choose_gram(kernel_, x, targets, options, threads);
  }

  const BuiltinKernel& kernel() const { return kernel_; }
  const Scaling& scaling() const { return features_.scaling; }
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

  /// For a call that was stopped before it had a space: machines without support vectors.
  static std::shared_ptr<const Expansion> without_support(std::vector<Machine> machines,
                                                          BuiltinKernel kernel,
                                                          const Samples& raw) {
    kernel.check();
    if (kernel.uses_gamma() && !kernel.gamma) kernel.gamma = 1;
    Samples support = kernel.type == KernelType::Precomputed ? Samples() : raw.select({});
    return std::make_shared<const Expansion>(std::move(machines), kernel, std::move(support),
                                             layout_of(raw), Scaling(), 1);
  }

 private:
  /// A new sample's K(x, x) is not among its precomputed values, so it must be the same for all.
  void fold_self_terms(std::vector<Machine>& machines) const {
    const std::vector<double>& diagonal = gram_->diagonal();
    for (Machine& machine : machines) {
      if (machine.self_weight == 0) continue;
      const double self = diagonal[machine.rows.front()];
      for (Index i = 0; i < gram_->size(); ++i) {
        require(!features_.x.counts(i) || std::abs(diagonal[i] - self) <= 1e-9 * std::abs(self),
                {"SVDD needs K(x, x), so a precomputed kernel must have a constant diagonal"});
      }
      machine.bias += std::exchange(machine.self_weight, 0) * self;
    }
  }

  BuiltinKernel kernel_;
  Features features_;
  int threads_;
  std::unique_ptr<Gram> gram_;
};

}  // namespace hinge::detail
