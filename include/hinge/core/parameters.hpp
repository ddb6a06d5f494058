#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/core/error.hpp"

namespace hinge {

/// The tunable parameters of a formulation and a kernel. Those that neither has are unset.
struct Parameters {
  std::optional<double> c = std::nullopt;
  std::optional<double> nu = std::nullopt;
  std::optional<double> epsilon = std::nullopt;
  std::optional<double> gamma = std::nullopt;
  std::optional<double> coef0 = std::nullopt;
  std::optional<double> degree = std::nullopt;

  bool operator==(const Parameters&) const = default;

  /// Reads the object's public fields that have these names.
  static Parameters of(std::copy_constructible auto object) {
    Parameters point;
    for_each_field(object, [&](auto field, auto parameter) { point.*parameter = field; });
    return point;
  }

  /// A copy of the object, with those fields changed whose parameters are set.
  template <std::copy_constructible T>
  T applied_to(T object) const {
    for_each_field(object, [&]<class Field>(Field& field, auto parameter) {
      if (!(this->*parameter)) return;
      const double value = *(this->*parameter);
      field = static_cast<Field>(value);
    });
    return object;
  }

  Parameters for_formulation() const { return {c, nu, epsilon}; }
  Parameters for_kernel() const { return {.gamma = gamma, .coef0 = coef0, .degree = degree}; }

  /// The names and values of those that are set.
  std::vector<std::pair<const char*, double>> named() const {
    std::vector<std::pair<const char*, double>> list;
    for (const auto& [name, value] : {std::pair("C", c),
                                      {"nu", nu},
                                      {"epsilon", epsilon},
                                      {"gamma", gamma},
                                      {"coef0", coef0},
                                      {"degree", degree}}) {
      if (value) list.emplace_back(name, *value);
    }
    return list;
  }

 private:
  static void for_each_field(auto& object, const auto& visit) {
    const auto number = [&]<class Field>(Field& field, auto parameter) {
      if constexpr (BuiltinNumber<Field> || std::same_as<Field, std::optional<double>>)
        visit(field, parameter);
    };
    if constexpr (requires { object.c = 1; }) number(object.c, &Parameters::c);
    if constexpr (requires { object.nu = 1; }) number(object.nu, &Parameters::nu);
    if constexpr (requires { object.epsilon = 1; }) number(object.epsilon, &Parameters::epsilon);
    if constexpr (requires { object.gamma = 1; }) number(object.gamma, &Parameters::gamma);
    if constexpr (requires { object.coef0 = 1; }) number(object.coef0, &Parameters::coef0);
    if constexpr (requires { object.degree = 1; }) number(object.degree, &Parameters::degree);
  }
};

/// Such as "C = 2, gamma = 0.5".
inline std::string to_string(const Parameters& point) {
  std::string text;
  for (const auto& [name, value] : point.named())
    text += join({text.empty() ? "" : ", ", name, " = ", value});
  return text;
}

}  // namespace hinge
