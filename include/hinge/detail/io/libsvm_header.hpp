#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/detail/io/scanner.hpp"
#include "hinge/io/libsvm_model.hpp"

namespace hinge::detail {

/// In the order of LibsvmType and of KernelType.
inline constexpr std::array<std::string_view, 5> libsvm_type_names{"c_svc", "nu_svc", "one_class",
                                                                   "epsilon_svr", "nu_svr"};
inline constexpr std::array<std::string_view, 5> libsvm_kernel_names{"linear", "polynomial", "rbf",
                                                                     "sigmoid", "precomputed"};

/// The lines of a LIBSVM model file up to "SV", checked against each other. No count that the file
/// merely claims is used to allocate.
class LibsvmHeader {
 public:
  explicit LibsvmHeader(TextLines& lines) : name_(lines.name()) {
    while (!has("SV")) {
      require(lines.next(),
              {name_, keys_.empty() ? " is empty" : " is cut short: it has no SV line"});
      const std::string key(lines.word());
      if (has(key)) lines.refuse({key, " is given twice"});
      read_entry(key, lines);
      lines.end_line();
      keys_.push_back(key);
    }
    // R's e1071 writes these two lines for every type of model.
    if (!classifies()) labels.clear(), counts.clear();
    check();
  }

  bool classifies() const { return is_classification(type); }

  LibsvmType type{};
  BuiltinKernel kernel;
  Index classes = 0;
  Index vectors = 0;
  std::vector<int> labels;
  std::vector<Index> counts;
  std::vector<double> rho, prob_a, prob_b, density_marks;

 private:
  bool has(std::string_view key) const { return std::ranges::contains(keys_, key); }

  void read_entry(const std::string& key, TextLines& lines) {
    constexpr Index most = std::numeric_limits<int>::max();
    const auto choice = [&](const auto& names) {
      const std::string_view word = lines.word();
      const auto at = std::ranges::find(names, word);
      if (at == names.end()) lines.refuse({excerpt(word), " is not a known ", key});
      return at - names.begin();
    };
    const auto numbers = [&](std::vector<double>& values) {
      while (lines.has_word()) values.push_back(lines.number(key));
    };
    if (key == "svm_type") {
      type = static_cast<LibsvmType>(choice(libsvm_type_names));
    } else if (key == "kernel_type") {
      kernel.type = static_cast<KernelType>(choice(libsvm_kernel_names));
    } else if (key == "degree") {
      kernel.degree = lines.integer(key, 0, most);
    } else if (key == "gamma") {
      kernel.gamma = lines.number(key);
    } else if (key == "coef0") {
      kernel.coef0 = lines.number(key);
    } else if (key == "nr_class") {
      classes = lines.integer(key, 1, max_classes);
    } else if (key == "total_sv") {
      vectors = lines.integer(key, 0, max_rows);
    } else if (key == "label") {
      while (lines.has_word()) labels.push_back(lines.integer(key, -most - 1, most));
    } else if (key == "nr_sv") {
      while (lines.has_word()) counts.push_back(lines.integer(key, 0, max_rows));
    } else if (key == "rho") {
      numbers(rho);
    } else if (key == "probA" || key == "probB") {
      numbers(key == "probA" ? prob_a : prob_b);
    } else if (key == "prob_density_marks") {
      numbers(density_marks);
    } else if (key != "SV") {
      lines.refuse({excerpt(key), keys_.empty()
                                      ? ": this is not a LIBSVM model, which starts with svm_type"
                                      : " is not a keyword of a LIBSVM model"});
    }
  }

  void need(std::string_view key) const { require(has(key), {name_, " has no ", key, " line"}); }

  void need_values(std::string_view key, Index found, Index wanted) const {
    if (wanted > 0) need(key);
    require(found == wanted, {name_, ": ", key, " has ", found, " values, not ", wanted});
  }

  void check() const {
    for (const char* key : {"svm_type", "kernel_type", "nr_class", "total_sv"}) need(key);
    if (kernel.uses_gamma()) need("gamma");
    if (kernel.uses_coef0()) need("coef0");
    if (kernel.uses_degree()) need("degree");
    try {
      kernel.check();
    } catch (const Error& error) {
      fail({name_, ": ", error.what()});
    }
    require(classifies() || classes == 2, {name_, ": nr_class must be 2 for this svm_type"});
    const Index pairs = classes * (classes - 1) / 2;
    const bool one_class = type == LibsvmType::OneClass;
    const bool calibrated = has("probA") || has("probB");
    need_values("rho", std::ssize(rho), pairs);
    need_values("label", std::ssize(labels), classifies() ? classes : 0);
    need_values("nr_sv", std::ssize(counts), classifies() ? classes : 0);
    need_values("probA", std::ssize(prob_a), calibrated && !one_class ? pairs : 0);
    need_values("probB", std::ssize(prob_b), calibrated && classifies() ? pairs : 0);
    need_values("prob_density_marks", std::ssize(density_marks),
                one_class && has("prob_density_marks") ? 10 : 0);
    const Index total = std::accumulate(counts.begin(), counts.end(), Index{0});
    require(!classifies() || total == vectors,
            {name_, ": nr_sv adds up to ", total, " but total_sv is ", vectors});
    for (auto label = labels.begin(); label != labels.end(); ++label) {
      require(std::find(labels.begin(), label, *label) == label,
              {name_, ": label ", *label, " is given twice"});
    }
  }

  std::string_view name_;
  std::vector<std::string> keys_;
};

}  // namespace hinge::detail
