#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/detail/models/expansion.hpp"

namespace hinge {

/// The types that a model shows: its kernel's, and that of the samples which the kernel takes. For
/// a built-in kernel there is no such type, and samples are rows of any Eigen matrix.
template <std::copy_constructible K = BuiltinKernel, class S = void>
struct Signature {
  using Kernel = K;
  using Sample = S;
  static constexpr bool is_builtin = std::is_void_v<S>;
  static constexpr bool takes_vectors = is_builtin || FeatureVector<S>;
};

template <class S>
concept ModelSignature = std::same_as<S, Signature<typename S::Kernel, typename S::Sample>>;

/// One sample, as a model with this signature takes it.
template <class X, class S>
concept SampleFor = (S::takes_vectors && FeatureVector<X>) ||
                    (!S::takes_vectors && std::convertible_to<const X&, typename S::Sample>);

/// Many samples: a matrix if they are vectors, and with a user's kernel also a range.
template <class X, class S>
concept BatchFor =
    SampleRange<X> && !SampleFor<X, S> && (FeatureMatrix<X> ? S::takes_vectors : !S::is_builtin);

/// What every trained model shows. It is immutable, owns its data, is cheap to copy, and may be
/// shared between threads. Accessors that take a machine's index default to the first, which is the
/// only one unless there are more than two classes. With scaling, the support vectors, w and the
/// margin are those of the scaled features; prediction takes raw ones.
template <ModelSignature S = Signature<>>
class Model {
 public:
  using Types = S;

  Model(std::shared_ptr<const detail::Expansion> expansion, const Recipe& recipe)
      : expansion_(std::move(expansion)), recipe_(recipe) {
    if constexpr (!S::is_builtin) {
      own_ = std::make_shared<const Own>(
          Own{detail::restore_kernel<typename S::Kernel>(expansion_->kernel()),
              detail::to_objects<typename S::Sample>(expansion_->support())});
    }
  }

  /// Calls visit(i, sample i's DecisionValues) for each sample, in any order and from any thread.
  void for_each_decision(const BatchFor<S> auto& x, detail::DecisionSink visit,
                         int threads = 0) const {
    if constexpr (FeatureMatrix<std::remove_cvref_t<decltype(x)>>) {
      expansion_->evaluate(detail::as_samples(x), threads, visit);
    } else {
      expansion_->evaluate(detail::copy_range<typename S::Sample>(x, layout()), threads, visit);
    }
  }

  /// A row for each sample and a column for each machine.
  Eigen::MatrixXd decision_function(const BatchFor<S> auto& x, int threads = 0) const {
    Eigen::MatrixXd table(detail::count_samples(x), machine_count());
    const auto record = [&](Index i, DecisionValues values) {
      for (Index m = 0; m < table.cols(); ++m) table(i, m) = values[m];
    };
    for_each_decision(x, record, threads);
    return table;
  }

  double decision_function(const SampleFor<S> auto& x) const {
    require(machine_count() == 1,
            {"the model has ", machine_count(), " machines; decision_values gives them all"});
    return read_one(x, [](DecisionValues values) { return values[0]; });
  }

  /// One sample's value for each machine.
  Eigen::VectorXd decision_values(const SampleFor<S> auto& x) const {
    return read_one(x, [&](DecisionValues values) {
      Eigen::VectorXd copy(machine_count());
      for (Index m = 0; m < copy.size(); ++m) copy[m] = values[m];
      return copy;
    });
  }

  /// The kernel, with the gamma that was used.
  const typename S::Kernel& kernel() const {
    if constexpr (S::is_builtin) {
      return expansion_->kernel().description;
    } else {
      return own_->kernel;
    }
  }

  const Recipe& recipe() const { return recipe_; }
  const Layout& layout() const { return expansion_->layout(); }
  const Scaling& scaling() const { return expansion_->scaling(); }
  /// Whether a sample with a negative value is refused, as the kernels for histograms do.
  bool refuses_negatives() const { return expansion_->refuses_negatives(); }
  const std::shared_ptr<const detail::Expansion>& expansion() const { return expansion_; }
  Index machine_count() const { return expansion_->table().size(); }

  /// The first call of either unpacks all the machines, which with thousands of classes takes
  /// gigabytes. Predicting, saving and the other members do not.
  const std::vector<Machine>& machines() const { return expansion_->machines(); }
  const Machine& machine(Index m = 0) const { return machines()[checked(m)]; }

  /// The rows of the training data that are support vectors of any machine, ascending.
  const std::vector<Index>& support_rows() const { return expansion_->support_rows(); }

  /// Those rows: a matrix, or for a user's kernel a std::vector of its samples.
  decltype(auto) support_vectors() const {
    if constexpr (S::is_builtin) {
      return detail::to_dense(expansion_->support());
    } else {
      return (own_->support);
    }
  }

  SparseRowMatrix sparse_support_vectors() const
    requires S::takes_vectors
  {
    return detail::to_sparse(expansion_->support());
  }

  /// alpha * y for each support vector; zero for those of other machines.
  Eigen::VectorXd coefficients(Index m = 0) const {
    Eigen::VectorXd values = Eigen::VectorXd::Zero(std::ssize(support_rows()));
    detail::for_each_support(unpacked(m), support_rows(),
                             [&](Index j, double value) { values[j] = value; });
    return values;
  }

  /// alpha for each support vector.
  Eigen::VectorXd multipliers(Index m = 0) const { return coefficients(m).cwiseAbs(); }

  double bias(Index m = 0) const { return expansion_->table().bias(checked(m)); }

  /// The width of the band between g = -1 and g = +1, which is 2 / |w|.
  double margin_width(Index m = 0) const {
    // A recipe with no tolerance is not from hinge's solver, which always records |w|.
    const double squared_norm = unpacked(m).squared_norm;
    require(squared_norm > 0 || recipe_.tolerance > 0,
            {"the model has no |w|: it is zero, or was not kept, as in a LIBSVM file"});
    return 2 / std::sqrt(squared_norm);
  }

  /// A linear model's w, with an entry for each column of x.
  Eigen::VectorXd weights(Index m = 0) const
    requires S::is_builtin
  {
    return detail::to_dense(expansion_->weights(std::array{unpacked(m)})).transpose();
  }

  SparseRowMatrix sparse_weights(Index m = 0) const
    requires S::is_builtin
  {
    return detail::to_sparse(expansion_->weights(std::array{unpacked(m)}));
  }

  /// Over all machines: the sums, the largest violation, and any reason to have stopped early.
  Report report() const {
    Report total;
    for (Index m = 0; m < machine_count(); ++m) {
      const Report& each = expansion_->table().report(m);
      if (each.status != Status::Converged) total.status = each.status;
      total.iterations += each.iterations;
      total.objective += each.objective;
      total.violation = std::max(total.violation, each.violation);
      total.duality_gap += each.duality_gap;
    }
    return total;
  }

 protected:
  /// Returns read(one sample's decision values). For a vector it allocates nothing.
  template <std::invocable<DecisionValues> Read>
  auto read_one(const SampleFor<S> auto& x, const Read& read) const {
    std::invoke_result_t<Read, DecisionValues> result{};
    const auto evaluate = [&](const detail::Samples& sample) {
      expansion_->evaluate(sample, 1, [&](Index, DecisionValues values) { result = read(values); });
    };
    if constexpr (S::takes_vectors) {
      detail::with_one_sample(x, evaluate);
    } else {
      evaluate(detail::copy_range<typename S::Sample>(std::span(&x, 1), {}));
    }
    return result;
  }

 private:
  Index checked(Index m) const {
    require(m >= 0 && m < machine_count(), {"there is no machine ", m, " among ", machine_count()});
    return m;
  }
  Machine unpacked(Index m) const { return expansion_->table()[checked(m)]; }

  /// A user's kernel and support vectors, in their own types.
  struct Own {
    typename S::Kernel kernel;
    std::vector<std::conditional_t<S::is_builtin, int, typename S::Sample>> support;
  };

  std::shared_ptr<const detail::Expansion> expansion_;
  Recipe recipe_;
  std::shared_ptr<const Own> own_;
};

/// Predicts a quantity.
template <ModelSignature S = Signature<>>
class Regressor : public Model<S> {
 public:
  using Model<S>::Model;

  Eigen::VectorXd predict(const BatchFor<S> auto& x, int threads = 0) const {
    return this->decision_function(x, threads);
  }
  double predict(const SampleFor<S> auto& x) const { return this->decision_function(x); }

  /// The half-width of the tube within which errors cost nothing.
  double epsilon() const { return this->machine().epsilon.value_or(0); }
};

/// Predicts +1 for a sample like the training data (g >= 0), and -1 for a novel one.
template <ModelSignature S = Signature<>>
class NoveltyDetector : public Model<S> {
 public:
  using Model<S>::Model;

  Eigen::VectorXi predict(const BatchFor<S> auto& x, int threads = 0) const {
    return this->decision_function(x, threads).col(0).unaryExpr(&side);
  }
  int predict(const SampleFor<S> auto& x) const { return side(this->decision_function(x)); }

 private:
  static int side(double value) { return value >= 0 ? 1 : -1; }
};

}  // namespace hinge
