#pragma once

#include <concepts>
#include <type_traits>

#include "hinge/learners/hard_margin.hpp"
#include "hinge/learners/novelty.hpp"
#include "hinge/learners/nu_svm.hpp"
#include "hinge/learners/perceptron.hpp"
#include "hinge/learners/regression.hpp"
#include "hinge/learners/soft_margin.hpp"

// The built-in formulations, by the list in models/recipe.hpp.
namespace hinge {

template <Formulation F>
inline constexpr Method method_of = Method::Custom;

// NOLINTBEGIN(bugprone-macro-parentheses): the macros' arguments are names of types.
#define HINGE_METHOD(Type, name) \
  template <>                    \
  inline constexpr Method method_of<Type> = Method::Type;
#define HINGE_VISIT(Type, name) \
  if (recipe.method == Method::Type) return use(Parameters::of(recipe).applied_to(Type{}));
// NOLINTEND(bugprone-macro-parentheses)

HINGE_FORMULATIONS(HINGE_METHOD)

/// Returns use(the formulation that the recipe names, as its own type).
template <std::invocable<SoftMargin> Use>
std::invoke_result_t<Use, SoftMargin> visit_formulation(const Recipe& recipe, const Use& use) {
  HINGE_FORMULATIONS(HINGE_VISIT)
  fail({"the recipe does not name a built-in formulation"});
}

#undef HINGE_METHOD
#undef HINGE_VISIT

/// A formulation's method, with those parameters set that it has.
template <Formulation F>
Recipe recipe_of(const F& formulation) {
  return Parameters::of(formulation).applied_to(Recipe{method_of<F>});
}

/// The same with the formulation's defaults.
inline Recipe recipe_of(Method method) {
  return visit_formulation({method},
                           [](const auto& formulation) { return recipe_of(formulation); });
}

inline Goal goal_of(Method method) {
  return visit_formulation({method}, [](const auto& formulation) { return formulation.goal; });
}

}  // namespace hinge
