#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "hinge/core/deferred.hpp"
#include "hinge/learners/calibration.hpp"
#include "hinge/selection/grid.hpp"

// A formulation and a kernel as functions of their parameters, with the types erased.
namespace hinge::detail {

/// Calls visit(field, axis) for each field of a formulation or a kernel that bears an axis's name.
template <std::copy_constructible T, class Visit>
void for_each_parameter(T& object, const Visit& visit) {
  const auto visit_number = [&](auto& field, auto axis) {
    if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(field)>>) visit(field, axis);
  };
  if constexpr (requires { object.c = 1; }) visit_number(object.c, &Parameters::c);
  if constexpr (requires { object.nu = 1; }) visit_number(object.nu, &Parameters::nu);
  if constexpr (requires { object.epsilon = 1; }) {
    visit_number(object.epsilon, &Parameters::epsilon);
  }
  if constexpr (requires { object.gamma = 1; }) visit_number(object.gamma, &Parameters::gamma);
  if constexpr (requires { object.coef0 = 1; }) visit_number(object.coef0, &Parameters::coef0);
  if constexpr (requires { object.degree = 1; }) visit_number(object.degree, &Parameters::degree);
}

/// A user's kernel may have a `c` of its own, so each object takes only the axes of its kind.
template <std::copy_constructible T>
bool takes(std::optional<double> Parameters::*axis) {
  const bool of_kernel =
      axis == &Parameters::gamma || axis == &Parameters::coef0 || axis == &Parameters::degree;
  return of_kernel != Formulation<T>;
}

template <std::copy_constructible T>
void read_parameters(T object, Parameters& point) {
  for_each_parameter(object, [&](auto field, auto axis) {
    if (takes<T>(axis)) point.*axis = static_cast<double>(field);
  });
}

inline void read_parameters(const BuiltinKernel& kernel, Parameters& point) {
  if (!kernel.uses_gamma()) return;
  point.gamma = kernel.gamma;
  if (kernel.type != KernelType::Rbf) point.coef0 = kernel.coef0;
  if (kernel.type == KernelType::Polynomial) point.degree = kernel.degree;
}

template <std::copy_constructible T>
T with_parameters(T object, const Parameters& point) {
  for_each_parameter(object, [&]<class Field>(Field& field, auto axis) {
    if (takes<T>(axis) && point.*axis) field = static_cast<Field>(*(point.*axis));
  });
  if constexpr (std::same_as<T, BuiltinKernel>) {
    if (point.gamma) object.gamma = point.gamma;
  }
  return object;
}

/// It views x, and must not outlive it.
struct Learner {
  template <Formulation F, ObjectRange X, KernelFor<X> K>
  Learner(const F& formulation, const K& kernel, const X& x)
      : fit([formulation](const Parameters& point, const Tasks& tasks) {
          const F chosen = with_parameters(formulation, point);
          chosen.check(tasks);
          return fit_of(chosen);
        }) {
    convex = is_convex(kernel);
    read_parameters(formulation, given);
    read_parameters(KernelOf<K>(kernel), given);
    if constexpr (FeatureMatrix<X>) features = as_samples(x);
    if constexpr (Builtin<K>) {
      use_builtin(kernel);
    } else {
      with_default_gamma(kernel, [&] {
        has_part_without_gamma = true;
        return 1.0;
      });
      gram = [&x, copy = KernelOf<K>(kernel)](const Parameters& point, const Targets& targets,
                                              const Options& options, Threads threads) {
        return gram_of(
            new auto(make_space(with_parameters(copy, point), x, targets, options, threads)));
      };
    }
  }

  /// Whether gamma is left for the data to choose.
  bool chooses_gamma() const { return builtin && builtin->uses_gamma() && !builtin->gamma; }

  Parameters given;  ///< As the caller's formulation and kernel have them.
  std::optional<BuiltinKernel> builtin;
  bool has_part_without_gamma = false;  ///< A combined kernel's; no grid can set it.
  std::optional<Samples> features;      ///< x, if it is a matrix.
  bool convex = true;
  std::optional<Calibration> calibration;  ///< Set if it predicts the most probable class.

  /// Throws as the formulation's `check` does.
  std::function<Fit(const Parameters&, const Tasks&)> fit;

  /// Over all rows; the scaling and an unset gamma are fitted on those that have weight.
  std::function<std::shared_ptr<const Gram>(const Parameters&, const Targets&, const Options&,
                                            Threads)>
      gram;

 private:
  /// A space can be neither copied nor moved, so it arrives on the heap.
  template <class Space>
  static std::shared_ptr<const Gram> gram_of(Space* space) {
    return {std::shared_ptr<Space>(space), &space->gram()};
  }

  template <Deferred = void>
  void use_builtin(const BuiltinKernel& kernel) {
    builtin = kernel;
    gram = [kernel, x = *features](const Parameters& point, const Targets& targets,
                                   const Options& options, Threads threads) {
      return gram_of(new VectorSpace(with_parameters(kernel, point), x, targets, options, threads));
    };
  }
};

}  // namespace hinge::detail
