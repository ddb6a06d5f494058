#pragma once

#include "hinge/hinge.hpp"

namespace hinge::test {

/// use(the model of the formulation that the recipe names)
template <class K, class X, class Use>
auto train_by_recipe(const Recipe& recipe, const K& kernel, const X& x, const Eigen::VectorXd& y,
                     const Options& options, const Use& use) {
  const AnyModel model = train_any(recipe, detail::kernel_on<X>(kernel), x, y, options);
  if (model.kind() == ModelKind::Classifier) return use(model.as<Classifier<Eigen::VectorXd>>());
  return model.kind() == ModelKind::Regressor ? use(model.as<Regressor<>>())
                                              : use(model.as<NoveltyDetector<>>());
}

/// A recipe with those of the parameters that its formulation has.
inline Recipe recipe_for(Method method, double c, double nu, double epsilon) {
  return visit_formulation({method, c, nu, epsilon}, [](const auto& f) { return recipe_of(f); });
}

}  // namespace hinge::test
