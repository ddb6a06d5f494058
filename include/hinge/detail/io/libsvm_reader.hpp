#pragma once

#include <algorithm>
#include <cmath>
#include <istream>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/detail/io/libsvm_header.hpp"
#include "hinge/detail/io/libsvm_rows.hpp"

// Reads a LIBSVM model file, and works out what fast prediction needs but the file lacks.
namespace hinge::detail {

/// Gives linear machines their w, unless so many pairs of classes would dwarf the support vectors.
inline void collapse_to_weights(std::vector<Machine>& machines, const Samples& vectors) {
  const ColumnMap map = ColumnMap::of(vectors);
  if (!weights_are_compact(std::ssize(machines), vectors, map)) return;
  const std::vector<Index> rows = all_indices(vectors.rows());
  for (Machine& machine : machines) {
    machine.weight_columns = map.columns();
    machine.weights = sum_weights(machine, vectors, rows, map);
    for (const double weight : machine.weights) machine.squared_norm += weight * weight;
  }
}

/// Whether two expansions agree, at a spread of support vectors, to a tenth of the usual tolerance.
inline bool predict_alike(const Expansion& exact, const Expansion& fast, int threads) {
  std::vector<Index> rows;
  const Index size = exact.support().rows();
  for (Index row = 0; row < size; row += ceil_div(size, 32)) rows.push_back(row);
  const Samples probes = exact.support().select(rows);
  const auto values_of = [&](const Expansion& expansion) {
    Eigen::ArrayXXd values(exact.table().size(), probes.rows());
    expansion.evaluate(probes, threads, [&](Index i, DecisionValues outputs) {
      for (Index m = 0; m < values.rows(); ++m) values(m, i) = outputs[m];
    });
    return values;
  };
  const Eigen::ArrayXXd values = values_of(exact);
  return (values - values_of(fast)).abs().maxCoeff() <=
         1e-4 * std::min(1.0, values.abs().maxCoeff());
}

/// Single precision is tried only if `signs_only` are wanted, and on models large enough to gain by
/// it. Whether it is enough is then measured.
inline std::shared_ptr<const Expansion> fastest_expansion(std::vector<Machine> machines,
                                                          const BuiltinKernel& kernel,
                                                          const Samples& vectors,
                                                          const Layout& layout, bool signs_only,
                                                          int threads) {
  const auto build = [&] {
    return std::make_shared<const Expansion>(machines, erase_builtin(kernel), vectors, layout,
                                             Scaling(), threads);
  };
  if (kernel.type == KernelType::Linear) collapse_to_weights(machines, vectors);
  if (kernel.type != KernelType::Rbf || !signs_only || vectors.rows() < 1000) return build();
  const auto exact = build();
  for (Machine& machine : machines) machine.single_precision = true;
  const auto fast = build();
  return predict_alike(*exact, *fast, threads) ? fast : exact;
}

/// Renumbers a machine's rows by their serial numbers, which may repeat and come in any order.
inline void use_serials(Machine& machine, const std::vector<Index>& serials) {
  std::vector<std::pair<Index, double>> terms(machine.rows.size());
  for (std::size_t j = 0; j < terms.size(); ++j) {
    terms[j] = {serials[machine.rows[j]] - 1, machine.coefficients[j]};
  }
  std::ranges::sort(terms);
  machine.rows.clear();
  machine.coefficients.clear();
  for (const auto& [row, coefficient] : terms) {
    if (machine.rows.empty() || machine.rows.back() != row) {
      machine.rows.push_back(row);
      machine.coefficients.push_back(0);
    }
    machine.coefficients.back() += coefficient;
  }
}

class LibsvmReader {
 public:
  LibsvmReader(std::istream& stream, std::string_view name, FirstIndex first)
      : lines_(stream, name), header_(lines_), first_index_(first) {
    labels_ = header_.labels;
    std::ranges::sort(labels_);
    for (const int label : header_.labels) {
      const auto at = std::ranges::lower_bound(labels_, label);
      order_.push_back(static_cast<int>(at - labels_.begin()));
    }
    pairs_ = libsvm_pairs(header_.classifies() ? order_ : std::vector{1, 0});
    make_machines();
    read_vectors();
  }

  LibsvmModel model(Index features, int threads) && {
    const Recipe recipe{method_for(header_.type)};
    LibsvmModel file{{expansion(features, threads), recipe}, labels_, order_};
    file.sigmoids.resize(header_.prob_b.size());
    for (std::size_t p = 0; p < header_.prob_b.size(); ++p) {
      file.sigmoids[pairs_[p].machine] = {header_.prob_a[p], header_.prob_b[p] * pairs_[p].sign};
    }
    if (file.regresses() && !header_.prob_a.empty()) file.error_scale = header_.prob_a[0];
    file.density_marks = header_.density_marks;
    file.first_index = first_index_;
    return file;
  }

 private:
  bool precomputed() const { return header_.kernel.type == KernelType::Precomputed; }

  void make_machines() {
    machines_.resize(pairs_.size());
    for (std::size_t p = 0; p < pairs_.size(); ++p) {
      const LibsvmPair& pair = pairs_[p];
      Machine& machine = machines_[pair.machine];
      machine.bias = -pair.sign * header_.rho[p];
      if (header_.type == LibsvmType::OneClass) machine.rho = header_.rho[p];
      if (!header_.classifies()) continue;
      machine.positive = std::max(order_[pair.first], order_[pair.second]);
      machine.negative = std::min(order_[pair.first], order_[pair.second]);
    }
  }

  void read_vectors() {
    const std::vector counts = header_.classifies() ? header_.counts : std::vector{header_.vectors};
    // For each class, the pair that each of its coefficients belongs to.
    std::vector<std::vector<const LibsvmPair*>> slots(header_.classes);
    for (const LibsvmPair& pair : pairs_) {
      slots[pair.first].push_back(&pair);
      slots[pair.second].push_back(&pair);
    }
    Index found = 0;
    for (std::size_t group = 0; group < counts.size(); ++group) {
      for (Index j = 0; j < counts[group]; ++j, ++found) {
        require(lines_.next(), {lines_.name(), " is cut short: it has ", found, " of its ",
                                header_.vectors, " support vectors"});
        read_vector(slots[group]);
      }
    }
    if (lines_.next()) lines_.refuse({"there are more support vectors than total_sv says"});
  }

  void read_vector(const std::vector<const LibsvmPair*>& slots) {
    if (slots.empty()) lines_.refuse({"a model of one class has no support vectors"});
    std::string_view row;  // With the last coefficient as its label, it is a row of a data file.
    bool used = false;
    for (const LibsvmPair* pair : slots) {
      row = lines_.rest_of_line();
      const double coefficient = lines_.number("a coefficient");
      if (coefficient == 0) continue;
      machines_[pair->machine].rows.push_back(kept_);
      machines_[pair->machine].coefficients.push_back(pair->sign * coefficient);
      used = true;
    }
    const FirstIndex first = precomputed() ? FirstIndex::Zero : first_index_;
    RowParser(lines_.name(), lines_.line(), first).parse(row, parsed_);
    if (!used) return;
    ++kept_;
    if (precomputed()) return keep_serial();
    for (Index k = 0; k < parsed_.entries(); ++k) {
      const double value = parsed_.values[k];
      if (!is_usable(value)) lines_.refuse({value, " is over the limit of ", max_value});
      vectors_.add(parsed_.indices[k], value);
    }
    vectors_.end_row();
    width_ = std::max(width_, parsed_.width);
  }

  void keep_serial() {
    constexpr Index most = Index{1} << 24U;  // A kernel matrix of this side fills petabytes.
    const double serial = parsed_.entries() > 0 && parsed_.indices[0] == 0 ? parsed_.values[0] : 0;
    if (serial < 1 || serial > most || serial != std::trunc(serial)) {
      lines_.refuse({"expected 0:serial, with a whole number from 1 to ", most});
    }
    serials_.push_back(static_cast<Index>(serial));
    width_ = std::max(width_, serials_.back());
  }

  std::shared_ptr<const Expansion> expansion(Index features, int threads) {
    Samples vectors;
    const Layout layout{std::max(width_, features), true};
    if (precomputed()) {
      for (Machine& machine : machines_) use_serials(machine, serials_);
    } else {
      vectors = Samples(std::move(vectors_), width_);
    }
    const bool signs_only = header_.classifies() && header_.prob_a.empty();
    return fastest_expansion(std::move(machines_), header_.kernel, vectors, layout, signs_only,
                             threads);
  }

  TextLines lines_;
  LibsvmHeader header_;
  FirstIndex first_index_;
  std::vector<int> labels_;
  std::vector<int> order_;
  std::vector<LibsvmPair> pairs_;
  std::vector<Machine> machines_;
  DatasetRows parsed_;
  SparseRows vectors_;
  std::vector<Index> serials_;
  Index kept_ = 0;
  Index width_ = 0;
};

}  // namespace hinge::detail
