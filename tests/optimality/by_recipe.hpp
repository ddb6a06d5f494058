#pragma once

#include <array>

#include "hinge/hinge.hpp"

namespace hinge::test {

inline constexpr std::array method_names{"hard margin", "soft margin", "nu-SVM", "epsilon-SVR",
                                         "nu-SVR",      "one-class",   "SVDD"};
inline constexpr std::array kernel_names{"linear", "polynomial", "RBF", "sigmoid"};

/// use(the model of the formulation that the recipe names)
template <class K, class X, class Use>
auto train_by_recipe(const Recipe& recipe, const K& kernel, const X& x, const Eigen::VectorXd& y,
                     const Options& options, const Use& use) {
  switch (recipe.method) {
    case Method::HardMargin:
      return use(train(HardMargin{}, kernel, x, y, options));
    case Method::NuSvm:
      return use(train(NuSvm{*recipe.nu}, kernel, x, y, options));
    case Method::EpsilonSvr:
      return use(train(EpsilonSvr{*recipe.c, *recipe.epsilon}, kernel, x, y, options));
    case Method::NuSvr:
      return use(train(NuSvr{*recipe.c, *recipe.nu}, kernel, x, y, options));
    case Method::OneClass:
      return use(train(OneClass{*recipe.nu}, kernel, x, options));
    case Method::Svdd:
      return use(train(Svdd{*recipe.nu}, kernel, x, options));
    default:
      return use(train(SoftMargin{*recipe.c}, kernel, x, y, options));
  }
}

/// A recipe with those of the parameters that its formulation has.
inline Recipe recipe_for(Method method, double c, double nu, double epsilon) {
  const std::array recipes{HardMargin::recipe(),  SoftMargin{c}.recipe(),
                           NuSvm{nu}.recipe(),    EpsilonSvr{c, epsilon}.recipe(),
                           NuSvr{c, nu}.recipe(), OneClass{nu}.recipe(),
                           Svdd{nu}.recipe()};
  return recipes.at(static_cast<int>(method));
}

}  // namespace hinge::test
