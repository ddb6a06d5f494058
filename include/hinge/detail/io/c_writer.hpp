#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/kernels/builtin.hpp"

// Writing C: constants, arrays, and a kernel's formula.
namespace hinge::detail {

/// A constant that is exactly this value, and is never taken for an integer.
template <std::floating_point T>
std::string c_number(T value) {
  std::string text = number_text(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::same_as<T, float> ? text + 'f' : text;
}

/// A string of exactly these bytes, spelt in ASCII without anything that a compiler would act on.
inline std::string c_string(std::string_view text) {
  require(!text.contains('\0'),
          {"a label or a name holds a zero byte, which would cut a C string short"});
  const bool literal = text.size() <= 4095;  // C99 promises no longer string literal.
  std::string source = literal ? "\"" : "(const char[]){";
  for (const char letter : text) {
    const int byte = static_cast<unsigned char>(letter);
    if (!literal) source += "\n'";
    if (byte >= ' ' && byte <= '~' && !std::string_view("\"'\\?*").contains(letter)) {
      source += letter;
    } else {
      source += join({"\\", byte / 64, byte / 8 % 8, byte % 8});
    }
    if (!literal) source += "',";
  }
  return source + (literal ? "\"" : " 0}");
}

/// Writes C in which every name has a prefix.
class CWriter {
 public:
  CWriter(std::ostream& stream, std::string_view prefix) : stream_(stream), prefix_(prefix) {
    bool valid = !prefix.empty();
    for (const char letter : prefix) {
      const bool small = letter >= 'a' && letter <= 'z';
      const bool joins = letter == '_' || (letter >= '0' && letter <= '9');
      valid &= small || (letter >= 'A' && letter <= 'Z') || (joins && !capitals_.empty());
      capitals_ += small ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    require(valid, {"the prefix must be a letter and then letters, digits or underscores, not \"",
                    prefix, "\""});
  }

  /// The library's own text, in which @ stands for the prefix and $ for it in capitals.
  void code(MessageParts parts) {
    for (const char letter : join(parts)) {
      if (letter == '@' || letter == '$') {
        stream_ << (letter == '@' ? prefix_ : capitals_) << '_';
      } else {
        stream_.put(letter);
      }
    }
  }

  void text(std::string_view bytes) { stream_ << c_string(bytes); }

  void array(std::string_view name, const std::vector<std::string>& texts) {
    list("char *const", name, texts, c_string);
  }

  /// In the narrower of two types that holds them all.
  void array(std::string_view name, const std::vector<int>& indices) {
    const bool narrow = std::ranges::all_of(indices, [](int i) { return i < 65536; });
    list(narrow ? "unsigned short" : "long", name, indices, number_text<int>);
  }

  void array(std::string_view name, const std::vector<double>& values) {
    const auto fits = [](double value) {
      return std::abs(value) <= std::numeric_limits<float>::max() && float(value) == value;
    };
    if (std::ranges::all_of(values, fits)) {
      list("float", name, values, [](double value) { return c_number(float(value)); });
    } else {
      list("double", name, values, c_number<double>);
    }
  }

  template <class T, std::invocable<const T&> Spell>
  void list(std::string_view type, std::string_view name, const std::vector<T>& values,
            const Spell& spell) {
    code({"static const ", type, " @", name, "[] = {\n"});
    std::string line = values.empty() ? "  0" : " ";  // C has no empty arrays.
    for (const T& value : values) {
      const std::string item = spell(value);
      if (line.size() > 1 && line.size() + item.size() > 98) {
        stream_ << line << '\n';
        line.resize(1);
      }
      line.append(" ").append(item).append(",");
    }
    stream_ << line << "\n};\n";
  }

 private:
  std::ostream& stream_;
  std::string prefix_;
  std::string capitals_;
};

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
    const auto calls = [&](const char* name) { return value_.contains(name); };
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
