#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "hinge/detail/io/c_writer.hpp"
#include "hinge/kernels/builtin.hpp"

namespace hinge::detail {

/// C text that acts like a number, so that a kernel's term and profile write their own formulas.
struct CExpression {
  CExpression(double value = 0) : text(c_number(value)) {}  // NOLINT(google-explicit-constructor)
  CExpression(MessageParts parts) : text(join(parts)) {}

  using In = const CExpression&;
  friend CExpression operator+(In a, In b) { return {"(", a.text, " + ", b.text, ")"}; }
  friend CExpression operator-(In a, In b) { return {"(", a.text, " - ", b.text, ")"}; }
  friend CExpression operator*(In a, In b) { return {"(", a.text, " * ", b.text, ")"}; }
  friend CExpression operator/(In a, In b) { return {"(", a.text, " / ", b.text, ")"}; }
  friend CExpression operator-(In a) { return 0.0 - a; }
  friend CExpression min(In a, In b) { return if_less(a, b, a, b); }
  friend CExpression max(In a, In b) { return if_less(a, b, b, a); }
  friend CExpression abs(In a) { return max(a, -a); }
  friend CExpression ratio(In a, In b) { return if_less(0.0, b, a / b, 0.0); }
  friend CExpression pow(In a, int power) { return {"@power(", a.text, ", ", power, ")"}; }
  friend CExpression pow(In a, double power) {
    return {"pow(", a.text, ", ", c_number(power), ")"};
  }
  friend CExpression exp(In a) { return {"exp(", a.text, ")"}; }
  friend CExpression log(In a) { return {"log(", a.text, ")"}; }
  friend CExpression sqrt(In a) { return {"sqrt(", a.text, ")"}; }
  friend CExpression tanh(In a) { return {"tanh(", a.text, ")"}; }

  static CExpression if_less(In a, In b, In yes, In no) {
    return {"(", a.text, " < ", b.text, " ? ", yes.text, " : ", no.text, ")"};
  }

  std::string text;
};

/// A built-in kernel in C. Its parts are the kernels that it combines, each with a sum of its own.
class CKernel {
 public:
  explicit CKernel(const BuiltinKernel& kernel) { value_ = value_of(kernel).text; }

  /// Of the functions that a formula can call, only hinge's own has no need of <math.h>.
  bool needs_math() const {
    const auto calls = [&](const char* name) { return value_.find(name) != std::string::npos; };
    return calls("exp(") || calls("log(") || calls("pow(") || calls("sqrt(") || calls("tanh(");
  }

  /// The largest of gamma times a distance's term, for a value that only one of two rows has.
  double largest_exponent(double value) const {
    double largest = 0;
    for (const auto& [gamma, term] : distances_)
      largest = std::max(largest, gamma * term(value, 0));
    return largest;
  }
  bool has_distance() const { return !distances_.empty(); }

  void write(CWriter& out) const {
    out.code({"\n#define $PARTS ", is_distance_.size(), "\n"});
    out.array("is_distance", is_distance_);
    out.array("is_product", is_product_);
    out.code({"\nstatic inline double @term(int part, double x, double z) {\n", terms_,
              "  return 0;\n}\n", "\nstatic inline double @kernel(const double *sums) { return ",
              value_, "; }\n"});
  }

 private:
  CExpression value_of(const BuiltinKernel& kernel) {
    if (kernel.is_combination()) {
      const CExpression first = value_of(kernel.parts[0]);
      if (kernel.type == KernelType::Multiple) return kernel.factor * first;
      return kernel.type == KernelType::Sum ? first + value_of(kernel.parts[1])
                                            : first * value_of(kernel.parts[1]);
    }
    require(kernel.is_listed(),
            {"a user's kernel is C++ code, so its model cannot be exported to C"});
    return kernel.visit([&]<class K>(const K& leaf) -> CExpression {
      if constexpr (SumKernel<K>) {
        using Sum = typename K::Sum;
        const std::size_t part = is_distance_.size();
        terms_ += join({"  if (part == ", part, ") return ",
                        Sum::term(CExpression{"x"}, CExpression{"z"}).text, ";\n"});
        is_distance_.push_back(Sum::traits.is_distance);
        is_product_.push_back(std::same_as<Sum, DotProduct>);
        if (Sum::traits.is_distance)
          distances_.emplace_back(kernel.gamma.value_or(1),
                                  [](double x, double z) { return Sum::term(x, z); });
        return leaf.profile(CExpression{"sums[", part, "]"});
      }
      fail({"a precomputed kernel has no formula, so its model cannot be exported to C"});
    });
  }

  std::string value_;
  std::string terms_;
  std::vector<int> is_distance_;
  std::vector<int> is_product_;
  std::vector<std::pair<double, double (*)(double, double)>> distances_;
};

}  // namespace hinge::detail
