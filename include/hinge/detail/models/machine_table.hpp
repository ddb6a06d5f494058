#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "hinge/detail/core/indices.hpp"
#include "hinge/models/machine.hpp"

namespace hinge::detail {

/// The classes on a machine's two sides; the negative one is -1 for all the rest.
struct Sides {
  int positive;
  int negative;

  bool operator==(const Sides&) const = default;
};

/// A model's machines, packed. A few thousand classes make millions of small machines, and as
/// Machines they would take over twice the memory.
class MachineTable {
 public:
  /// A machine's support vectors, as training rows, and their coefficients.
  struct Terms {
    std::span<const int> rows;
    std::span<const double> coefficients;
  };

  explicit MachineTable(Index size = 0) : records_(size) {}

  // NOLINTNEXTLINE(google-explicit-constructor): it is the same machines in another form.
  MachineTable(const std::vector<Machine>& machines) {
    for (const Machine& machine : machines) push_back(machine);
  }

  Index size() const { return std::ssize(records_); }
  Index count_terms() const { return terms_; }
  double bias(Index m) const { return records_[m].bias; }
  double self_weight(Index m) const { return rare(m).self_weight; }
  const std::vector<double>& weights(Index m) const { return rare(m).weights; }
  const std::vector<int>& weight_columns(Index m) const { return rare(m).weight_columns; }
  Sides sides(Index m) const { return {records_[m].positive, records_[m].negative}; }
  const Report& report(Index m) const { return records_[m].report; }

  /// Whether training kept w, so that the support vectors are not needed to predict.
  bool keeps_weights() const { return keeps_weights_; }
  /// Whether a decision value has a term in K(x, x).
  bool uses_self() const { return uses_self_; }
  bool allows_single() const { return allows_single_; }

  Terms terms(Index m) const {
    const Record& record = records_[m];
    const Page& page = pages_[record.page];
    return {std::span(page.rows).subspan(record.first, record.size),
            std::span(page.coefficients).subspan(record.first, record.size)};
  }

  Machine operator[](Index m) const {
    const Record& record = records_[m];
    Machine machine = rare(m);
    machine.rows.assign(terms(m).rows.begin(), terms(m).rows.end());
    machine.coefficients.assign(terms(m).coefficients.begin(), terms(m).coefficients.end());
    copy_common(record, machine);
    if (record.has_rho) machine.rho = record.rho;
    return machine;
  }

  /// Each machine is set once.
  void set(Index m, const Machine& machine) {
    const auto fits = [](Index value) { return value >= 0 && value <= max_rows; };
    require(machine.rows.size() == machine.coefficients.size() && fits(machine.at_bound) &&
                std::ranges::all_of(machine.rows, fits),
            {"machine ", m, " has invalid rows or coefficients"});
    Record& record = records_[m];
    copy_common(machine, record);
    record.rho = machine.rho.value_or(0);
    record.has_rho = machine.rho.has_value();
    add_terms(machine, record);
    keeps_weights_ |= !machine.weights.empty();
    uses_self_ |= !is_zero(machine.self_weight);
    allows_single_ &= machine.single_precision;
    if (!keeps_weights_ && !uses_self_ && machine.weight_columns.empty() && !machine.epsilon &&
        !machine.radius && !machine.passes && !machine.training_error)
      return;
    record.rare = static_cast<int>(rare_.size());
    Machine& rest = rare_.emplace_back(machine);
    rest.rows = std::vector<Index>();
    rest.coefficients = std::vector<double>();
  }

  void set_status(Status status) {
    for (Record& record : records_) record.report.status = status;
  }

  /// The gravest reason for any machine to have stopped.
  Status status() const {
    Status gravest = Status::Converged;
    for (const Record& record : records_) gravest = std::max(gravest, record.report.status);
    return gravest;
  }

  void push_back(const Machine& machine) {
    records_.emplace_back();
    set(size() - 1, machine);
  }

 private:
  /// What a classifier's machines have.
  struct Record {
    Report report;
    double bias = 0, squared_norm = 0, c = 0, rho = 0;
    int at_bound = 0, positive = -1, negative = -1;
    int page = 0, first = 0, size = 0;
    int rare = 0;
    bool single_precision = false, has_rho = false;
  };

  /// Terms are kept in pages, since one growing array would need its memory twice over.
  struct Page {
    std::vector<int> rows;
    std::vector<double> coefficients;
  };

  template <class From, class To>
  static void copy_common(const From& from, To& to) {
    to.report = from.report;
    to.bias = from.bias;
    to.squared_norm = from.squared_norm;
    to.c = from.c;
    to.at_bound = static_cast<int>(from.at_bound);
    to.positive = from.positive;
    to.negative = from.negative;
    to.single_precision = from.single_precision;
  }

  void add_terms(const Machine& machine, Record& record) {
    const Index count = std::ssize(machine.rows);
    if (pages_.back().rows.size() + count > pages_.back().rows.capacity()) {
      const Index capacity = std::max(count, std::min(terms_, Index{1} << 18U));
      pages_.emplace_back().rows.reserve(capacity);
      pages_.back().coefficients.reserve(capacity);
    }
    Page& page = pages_.back();
    record.page = static_cast<int>(pages_.size() - 1);
    record.first = static_cast<int>(page.rows.size());
    record.size = static_cast<int>(count);
    for (const Index row : machine.rows) page.rows.push_back(static_cast<int>(row));
    page.coefficients.append_range(machine.coefficients);
    terms_ += count;
  }

  const Machine& rare(Index m) const { return rare_[records_[m].rare]; }

  std::vector<Record> records_;
  std::vector<Page> pages_ = std::vector<Page>(1);
  std::vector<Machine> rare_ = std::vector<Machine>(1);  ///< The other fields; none in the first.
  Index terms_ = 0;
  bool keeps_weights_ = false;
  bool uses_self_ = false;
  bool allows_single_ = true;
};

}  // namespace hinge::detail
