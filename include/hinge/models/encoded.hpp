#pragma once

#include <array>

#include "hinge/core/bytes.hpp"
#include "hinge/data/layout.hpp"
#include "hinge/kernels/builtin.hpp"
#include "hinge/models/machine.hpp"
#include "hinge/models/probabilities.hpp"

// The parts of a model as bytes. Saved files depend on these lists: add only at their ends.
namespace hinge::detail {

template <>
struct Encoded<Status> {
  using enum Status;
  static constexpr std::array values{Converged, IterationLimit, TimeLimit, Cancelled};
};

template <>
struct Encoded<Method> {
  using enum Method;
  static constexpr std::array values{HardMargin, SoftMargin, NuSvm, EpsilonSvr,
                                     NuSvr,      OneClass,   Svdd,  Perceptron};
};

template <>
struct Encoded<Multiclass> {
  using enum Multiclass;
  static constexpr std::array values{OneVsOne, OneVsAll};
};

template <>
struct Encoded<DecisionRule> {
  using enum DecisionRule;
  static constexpr std::array values{MostProbable, Vote};
};

template <>
struct Encoded<Scale> {
  using enum Scale;
  static constexpr std::array values{None, Auto, Standard, Range, UnitRange, MaxAbs};
};

template <>
struct Encoded<KernelType> {
  using enum KernelType;
  static constexpr std::array values{Linear, Polynomial, Rbf, Sigmoid, Precomputed};
};

template <>
struct Encoded<Report> {
  static void fields(auto& coder, auto& r) {
    coder(r.status, r.iterations, r.objective, r.violation, r.duality_gap);
  }
};

template <>
struct Encoded<Machine> {
  static void fields(auto& coder, auto& m) {
    coder(m.rows, m.coefficients, m.bias, m.self_weight, m.weight_columns, m.weights, m.positive,
          m.negative, m.squared_norm, m.c, m.at_bound, m.rho, m.epsilon, m.radius,
          m.single_precision, m.report, m.passes, m.training_error);
  }
};

template <>
struct Encoded<Recipe> {
  static void fields(auto& coder, auto& r) {
    coder(r.method, r.c, r.nu, r.epsilon, r.multiclass, r.scaling, r.tolerance);
  }
};

template <>
struct Encoded<BuiltinKernel> {
  static void fields(auto& coder, auto& k) { coder(k.type, k.gamma, k.coef0, k.degree); }
};

template <>
struct Encoded<Layout> {
  static void fields(auto& coder, auto& l) { coder(l.columns, l.sparse); }
};

template <>
struct Encoded<ColumnScale> {
  static void fields(auto& coder, auto& s) { coder(s.column, s.offset, s.factor); }
};

template <>
struct Encoded<PlattSigmoid> {
  static void fields(auto& coder, auto& s) { coder(s.a, s.b); }
};

}  // namespace hinge::detail
