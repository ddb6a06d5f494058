#pragma once

#include <cmath>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "hinge/models/vector_expansion.hpp"

namespace hinge {

/// Many samples, as a model with this expansion takes them; and one.
template <class X, class Expansion>
concept BatchFor = Expansion::template is_batch<X>;
template <class X, class Expansion>
concept SampleFor = Expansion::template is_sample<X>;

/// What every trained model shows. It is immutable, owns its data, is cheap to copy, and may be
/// shared between threads. Accessors that take a machine's index default to the first, which is the
/// only one unless there are more than two classes. With scaling, the support vectors, w and the
/// margin are those of the scaled features; prediction takes raw ones.
template <detail::ExpansionType E = detail::VectorExpansion>
class Model {
 public:
  using Expansion = E;
  static constexpr bool is_builtin = std::same_as<E, detail::VectorExpansion>;

  Model(std::shared_ptr<const E> expansion, const Recipe& recipe)
      : expansion_(std::move(expansion)), recipe_(recipe) {}

  /// A row for each sample and a column for each machine.
  Eigen::MatrixXd decision_function(const BatchFor<E> auto& x, int threads = 0) const {
    Eigen::MatrixXd values(E::count(x), std::ssize(machines()));
    expansion_->evaluate(x, threads, [&](Index i, detail::Outputs outputs) {
      for (Index m = 0; m < values.cols(); ++m) values(i, m) = outputs[m];
    });
    return values;
  }

  double decision_function(const SampleFor<E> auto& x) const {
    detail::require(machines().size() == 1, {"the model has ", machines().size(),
                                             " machines; decision_values gives them all"});
    return evaluate_one(x, [](detail::Outputs outputs) { return outputs[0]; });
  }

  /// One sample's value for each machine.
  Eigen::VectorXd decision_values(const SampleFor<E> auto& x) const {
    Eigen::VectorXd values(std::ssize(machines()));
    expansion_->evaluate_one(x, [&](Index, detail::Outputs outputs) {
      for (Index m = 0; m < values.size(); ++m) values[m] = outputs[m];
    });
    return values;
  }

  const Recipe& recipe() const { return recipe_; }
  const auto& kernel() const { return expansion_->kernel(); }
  const Layout& layout() const { return expansion_->layout(); }
  const Scaling& scaling() const { return expansion_->scaling(); }
  const std::shared_ptr<const E>& expansion() const { return expansion_; }
  const std::vector<Machine>& machines() const { return expansion_->machines(); }

  const Machine& machine(Index m = 0) const {
    detail::require(m >= 0 && m < std::ssize(machines()),
                    {"there is no machine ", m, " among ", machines().size()});
    return machines()[m];
  }

  /// The rows of the training data that are support vectors of any machine, ascending.
  const std::vector<Index>& support_rows() const { return expansion_->support_rows(); }

  /// Those rows: a matrix, or for a user's kernel a std::vector of its samples.
  decltype(auto) support_vectors() const {
    if constexpr (is_builtin) {
      return detail::to_dense(expansion_->support());
    } else {
      return expansion_->support();
    }
  }

  SparseRowMatrix sparse_support_vectors() const requires is_builtin {
    return detail::to_sparse(expansion_->support());
  }

  /// alpha * y for each support vector; zero for those of other machines.
  Eigen::VectorXd coefficients(Index m = 0) const {
    Eigen::VectorXd values = Eigen::VectorXd::Zero(std::ssize(support_rows()));
    detail::for_each_support(machine(m), support_rows(),
                             [&](Index j, double value) { values[j] = value; });
    return values;
  }

  /// alpha for each support vector.
  Eigen::VectorXd multipliers(Index m = 0) const { return coefficients(m).cwiseAbs(); }

  double bias(Index m = 0) const { return machine(m).bias; }

  /// The width of the band between g = -1 and g = +1, which is 2 / |w|.
  double margin_width(Index m = 0) const {
    // A recipe with no tolerance is not from hinge's solver, which always records |w|.
    detail::require(machine(m).squared_norm > 0 || recipe_.tolerance > 0,
                    {"the model has no |w|: it is zero, or was not kept, as in a LIBSVM file"});
    return 2 / std::sqrt(machine(m).squared_norm);
  }

  /// A linear model's w, with an entry for each column of x.
  Eigen::VectorXd weights(Index m = 0) const requires is_builtin {
    return detail::to_dense(expansion_->weights(machine(m))).transpose();
  }

  SparseRowMatrix sparse_weights(Index m = 0) const requires is_builtin {
    return detail::to_sparse(expansion_->weights(machine(m)));
  }

  /// Over all machines: the sums, the largest violation, and any reason to have stopped early.
  Report report() const {
    Report total;
    for (const Machine& each : machines()) {
      if (each.report.status != Status::Converged) total.status = each.report.status;
      total.iterations += each.report.iterations;
      total.objective += each.report.objective;
      total.violation = std::max(total.violation, each.report.violation);
      total.duality_gap += each.report.duality_gap;
    }
    return total;
  }

 protected:
  /// read(one sample's decision values), without allocating.
  template <std::invocable<detail::Outputs> Read>
  auto evaluate_one(const SampleFor<E> auto& x, const Read& read) const {
    std::invoke_result_t<Read, detail::Outputs> result{};
    expansion_->evaluate_one(x, [&](Index, detail::Outputs outputs) { result = read(outputs); });
    return result;
  }

 private:
  std::shared_ptr<const E> expansion_;
  Recipe recipe_;
};

/// Predicts a quantity.
template <detail::ExpansionType E = detail::VectorExpansion>
class Regressor : public Model<E> {
 public:
  using Model<E>::Model;

  Eigen::VectorXd predict(const BatchFor<E> auto& x, int threads = 0) const {
    return this->decision_function(x, threads);
  }
  double predict(const SampleFor<E> auto& x) const { return this->decision_function(x); }

  /// The half-width of the tube within which errors cost nothing.
  double epsilon() const { return this->machine().epsilon.value_or(0); }
};

/// Predicts +1 for a sample like the training data (g >= 0), and -1 for a novel one.
template <detail::ExpansionType E = detail::VectorExpansion>
class NoveltyDetector : public Model<E> {
 public:
  using Model<E>::Model;

  Eigen::VectorXi predict(const BatchFor<E> auto& x, int threads = 0) const {
    return this->decision_function(x, threads).col(0).unaryExpr(&side);
  }
  int predict(const SampleFor<E> auto& x) const { return side(this->decision_function(x)); }

 private:
  static int side(double value) { return value >= 0 ? 1 : -1; }
};

}  // namespace hinge
