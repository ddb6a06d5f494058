#pragma once

#include <any>

#include "hinge/learners/builtin.hpp"

namespace hinge::detail {

/// Any formulation, as the pipeline holds it.
struct ErasedFormulation {
  Goal goal;
  Recipe recipe;
  std::any typed;
  void (*check_typed)(const std::any&, const TrainingTasks&);
  Machine (*fit_typed)(const std::any&, const TrainingTask&, DualSolver&, const Machine*);
  ErasedFormulation (*rebuild)(const std::any&, const Parameters&);

  void check(const TrainingTasks& tasks) const { check_typed(typed, tasks); }
  Machine fit(const TrainingTask& task, DualSolver& solver, const Machine* earlier) const {
    return fit_typed(typed, task, solver, earlier);
  }

  /// The formulation at a point of a grid.
  ErasedFormulation with(const Parameters& point) const {
    return rebuild(typed, point.for_formulation());
  }

  /// Whether it works on w itself, on one thread, and not on the dual.
  bool is_primal() const { return recipe.method == Method::Perceptron; }
};

template <Formulation F>
ErasedFormulation erase_formulation(const F& formulation) {
  return {
      F::goal,
      recipe_of(formulation),
      formulation,
      [](const std::any& typed, const TrainingTasks& tasks) {
        if constexpr (requires(const F& f) { f.check(tasks); })
          std::any_cast<F>(&typed)->check(tasks);
      },
      [](const std::any& typed, const TrainingTask& task, DualSolver& solver,
         const Machine* earlier) { return std::any_cast<F>(&typed)->fit(task, solver, earlier); },
      [](const std::any& typed, const Parameters& point) {
        return erase_formulation(point.applied_to(*std::any_cast<F>(&typed)));
      }};
}

/// A formulation that is chosen at run time. This leads to the code of every built-in one.
template <Deferred = void>
ErasedFormulation erase_recipe(const Recipe& recipe) {
  ErasedFormulation erased =
      visit_formulation(recipe, [](const auto& typed) { return erase_formulation(typed); });
  erased.recipe.multiclass = recipe.multiclass;
  erased.recipe.scaling = recipe.scaling;
  erased.recipe.tolerance = recipe.tolerance;
  return erased;
}

}  // namespace hinge::detail
