#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "hinge/data/scaling.hpp"

// The one list of built-in formulations, each with its type and its name. All else follows from it.
// A formulation's position is its code in model files, so add new ones at the end, and include
// their headers in learners/builtin.hpp.
// clang-format off
#define HINGE_FORMULATIONS(FORMULATION)    \
  FORMULATION(HardMargin, "hard-margin")   \
  FORMULATION(SoftMargin, "svc")           \
  FORMULATION(NuSvm, "nu-svc")             \
  FORMULATION(EpsilonSvr, "svr")           \
  FORMULATION(NuSvr, "nu-svr")             \
  FORMULATION(OneClass, "one-class")       \
  FORMULATION(Svdd, "svdd")                \
  FORMULATION(Perceptron, "perceptron")    \
  /* end of the list */
// clang-format on

namespace hinge {

/// A built-in formulation, or a user's own.
enum class Method { HINGE_FORMULATIONS(HINGE_ENUMERATOR) Custom = 128 };

/// The names of the built-in formulations, in the order of Method.
inline constexpr std::array method_names{HINGE_FORMULATIONS(HINGE_NAME)};

constexpr std::string_view to_string(Method method) {
  return method == Method::Custom ? "custom" : method_names.at(static_cast<std::size_t>(method));
}

enum class Goal { Classification, Regression, Novelty };

enum class Multiclass { OneVsOne, OneVsAll };

/// How a model was trained, or is to be. A parameter that is unset takes the formulation's default,
/// and one that the formulation does not have is ignored.
struct Recipe {
  Method method = Method::SoftMargin;
  std::optional<double> c = std::nullopt;
  std::optional<double> nu = std::nullopt;
  std::optional<double> epsilon = std::nullopt;
  Multiclass multiclass = Multiclass::OneVsOne;
  Scale scaling = Scale::None;
  double tolerance = 0;

  bool operator==(const Recipe&) const = default;
};

}  // namespace hinge
