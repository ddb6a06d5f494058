#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/detail/io/libsvm_header.hpp"

namespace hinge::detail {

/// Rearranges a model as LIBSVM has it: support vectors grouped by class, and a decision function
/// for each pair of classes that draws only on those two groups.
class LibsvmWriter {
 public:
  explicit LibsvmWriter(const LibsvmModel& file)
      : file_(file), model_(file.model), vectors_(model_.expansion()->support()) {
    require(static_cast<std::size_t>(model_.kernel().type) < libsvm_kernel_names.size(),
            {"LIBSVM has no ", to_string(model_.kernel().type), " kernel"});
    order_classes();
    pairs_ = libsvm_pairs(order_);
    weights_only_ = needs_weights();
    if (weights_only_) vectors_ = model_.expansion()->weights(model_.machines());
    std::vector<std::vector<Term>> groups(order_.size());
    for (const LibsvmPair& pair : pairs_) add_pair(pair, groups);
    for (std::vector<Term>& group : groups) add_lines(group);
  }

  void write(std::ostream& out, int threads) const {
    write_header(out);
    // Pieces are formatted side by side, a few at a time, so that the text is never held at once.
    const Index size = std::ssize(lines_);
    const Index step = 1 + std::min<Index>(vectors_.rows_per_chunk(), 65536 / slots()) / 8;
    std::vector<std::string> pieces(32);
    for (Index top = 0; top < size; top += step * std::ssize(pieces)) {
      parallel_for(std::ssize(pieces), size > step ? threads : 1, [&](Index k) {
        std::string text = std::move(pieces[k]);
        text.clear();
        const Index first = top + k * step;
        for (Index j = first; j < std::min(first + step, size); ++j) append_line(text, j);
        pieces[k] = std::move(text);
      });
      for (const std::string& piece : pieces) out << piece;
    }
  }

 private:
  struct Term {
    Index vector;
    int slot;
    double coefficient;
  };

  Index slots() const { return std::max<Index>(1, std::ssize(order_) - 1); }

  bool one_versus_all() const {
    return order_.size() > 2 && model_.recipe().multiclass == Multiclass::OneVsAll;
  }

  /// A model without classes is laid out as one pair whose first group has all the vectors.
  void order_classes() {
    std::vector<int> classes(file_.labels.size());
    std::ranges::iota(classes, 0);
    order_ = !file_.classifies() ? std::vector{1, 0} : file_.order.empty() ? classes : file_.order;
    const Index count = std::ssize(order_);
    require(
        count > 0 && model_.machine_count() == machines_needed(count, model_.recipe().multiclass),
        {"a LIBSVM model needs a label for each class, and has ", classes.size()});
    if (!file_.classifies()) return;
    require(std::is_permutation(order_.begin(), order_.end(), classes.begin(), classes.end()),
            {"a LIBSVM model's order must list each class once"});
    std::vector<int> labels = file_.labels;
    std::ranges::sort(labels);
    const auto twin = std::ranges::adjacent_find(labels);
    if (twin != labels.end()) fail({"two classes would have the LIBSVM label ", *twin});
    require(file_.sigmoids.empty() || !one_versus_all(),
            {"LIBSVM's probabilities need a model trained one-against-one"});
    require(file_.sigmoids.empty() || std::ssize(file_.sigmoids) == model_.machine_count(),
            {"a LIBSVM model needs a sigmoid for each machine, or none"});
  }

  /// Whether support vectors cannot stand for a linear model's w: a perceptron has none, and far
  /// from the origin, as with timestamps, their terms cancel to rounding error.
  bool needs_weights() const {
    double largest = 0;
    for (Index j = 0; j < vectors_.rows(); ++j) {
      largest = std::max(largest, vectors_.row(j).sum([](double x) { return x * x; }));
    }
    return model_.expansion()->table().keeps_weights() &&
           std::ranges::any_of(model_.machines(), [&](const Machine& machine) {
             double total = 0;
             for (const double coefficient : machine.coefficients) total += std::abs(coefficient);
             const bool has_w = !machine.weights.empty();
             return has_w && (model_.recipe().method == Method::Perceptron ||
                              1e-15 * total * largest > 1e-3);
           });
  }

  /// One-versus-all is written as g(first) - g(second): the greatest g then wins all its votes.
  void add_pair(const LibsvmPair& pair, std::vector<std::vector<Term>>& groups) {
    double bias = 0;
    const auto add = [&](Index m, double sign) {
      const auto add_term = [&](Index vector, double coefficient) {
        const bool first = !file_.classifies() || sign * (one_versus_all() ? 1 : coefficient) > 0;
        const int own = first ? pair.first : pair.second;
        // A support vector's line has a coefficient for each class but its own.
        const int slot = first ? pair.second - 1 : pair.first;
        groups[own].push_back({vector, slot, sign * coefficient});
      };
      const Machine machine = model_.expansion()->table()[m];
      weights_only_ ? add_term(m, 1) : for_each_support(machine, model_.support_rows(), add_term);
      require(machine.self_weight == 0 || model_.kernel().type == KernelType::Rbf,
              {"LIBSVM can express SVDD only with the RBF kernel, whose K(x, x) is constant"});
      bias += sign * (machine.bias + machine.self_weight);
    };
    if (one_versus_all()) {
      add(order_[pair.first], 1);
      add(order_[pair.second], -1);
    } else {
      add(pair.machine, pair.sign);
    }
    rho_.push_back(0 - bias);
  }

  void add_lines(std::vector<Term>& group) {
    std::ranges::sort(group, [](auto& a, auto& b) { return a.vector < b.vector; });
    const Index before = std::ssize(lines_);
    for (const Term& term : group) {
      if (std::ssize(lines_) == before || lines_.back() != term.vector) {
        lines_.push_back(term.vector);
        coefficients_.resize(lines_.size() * slots());
      }
      coefficients_[(lines_.size() - 1) * slots() + term.slot] = term.coefficient;
    }
    counts_.push_back(std::ssize(lines_) - before);
  }

  void write_header(std::ostream& out) const {
    const auto put = [&](auto value) { out << ' ' << number_text(value); };
    const auto list = [&](std::string_view key, const auto& values) {
      out << key;
      for (const auto value : values) put(value);
      out << '\n';
    };
    const BuiltinKernel& kernel = model_.kernel();
    out << "svm_type " << libsvm_type_names[static_cast<int>(file_.type())] << "\nkernel_type "
        << libsvm_kernel_names[static_cast<int>(kernel.type)] << '\n';
    if (kernel.uses_degree()) out << "degree " << kernel.degree << '\n';
    if (kernel.uses_gamma()) list("gamma", std::array{kernel.gamma.value()});
    if (kernel.uses_coef0()) list("coef0", std::array{kernel.coef0});
    out << "nr_class " << order_.size() << "\ntotal_sv " << lines_.size() << '\n';
    list("rho", rho_);
    if (file_.classifies()) {
      list("label", gather(file_.labels, std::vector<Index>(order_.begin(), order_.end())));
    }
    if (!file_.sigmoids.empty()) {
      // Swapping a sigmoid's classes negates both g and the exponent: a stays, and b changes sign.
      out << "probA";
      for (const auto& pair : pairs_) put(file_.sigmoids[pair.machine].a);
      out << "\nprobB";
      for (const auto& pair : pairs_) put(file_.sigmoids[pair.machine].b * pair.sign);
      out << '\n';
    }
    if (file_.error_scale) list("probA", std::array{*file_.error_scale});
    if (!file_.density_marks.empty()) list("prob_density_marks", file_.density_marks);
    if (file_.classifies()) list("nr_sv", counts_);
    out << "SV\n";
  }

  void append_line(std::string& text, Index line) const {
    for (Index slot = 0; slot < slots(); ++slot) {
      append_number(text, coefficients_[line * slots() + slot]);
      text += ' ';
    }
    if (model_.kernel().type == KernelType::Precomputed) {
      const Index row = model_.support_rows()[lines_[line]];
      text += "0:" + number_text(file_.serials.empty() ? row + 1 : file_.serials.at(row)) + ' ';
    } else {
      vectors_.row(lines_[line]).for_each([&](Index column, double value) {
        if (value == 0) return;
        append_number(text, file_index(column, file_.first_index));
        text += ':';
        append_number(text, value);
        text += ' ';
      });
    }
    text += '\n';
  }

  const LibsvmModel& file_;
  const Model<>& model_;
  Samples vectors_;
  bool weights_only_ = false;  ///< Whether each machine's w stands as its one support vector.
  std::vector<int> order_;
  std::vector<LibsvmPair> pairs_;
  std::vector<double> rho_;
  std::vector<Index> counts_;         ///< The lines of each class,
  std::vector<Index> lines_;          ///< the vector on each line,
  std::vector<double> coefficients_;  ///< and slots() coefficients for each.
};

}  // namespace hinge::detail
