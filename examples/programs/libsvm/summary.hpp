#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

#include "hinge/io/libsvm_model.hpp"
#include "probabilities.hpp"
#include "training_set.hpp"

namespace svm {

/// One problem's lines, word for word as scripts expect them. `sign` turns the machine to face the
/// file's way, and `total_bound` is the sum of its multipliers' bounds.
inline void print_machine(const hinge::Machine& machine, LibsvmType type, double sign,
                          double total_bound) {
  std::printf("optimization finished, #iter = %td\n", machine.report.iterations);
  if (type == LibsvmType::NuSvc) std::printf("C = %f\n", machine.c);
  if (type == LibsvmType::NuSvr) std::printf("epsilon = %f\n", machine.epsilon.value_or(0));
  if (total_bound > 0) {
    double total = 0;
    for (const double coefficient : machine.coefficients) total += std::abs(coefficient);
    std::printf("nu = %f\n", total / total_bound);
  }
  std::printf("obj = %f, rho = %f\n", machine.report.objective, 0 - sign * machine.bias);
  std::printf("nSV = %zu, nBSV = %td\n", machine.rows.size(), machine.at_bound);
}

inline void print_summary(const hinge::LibsvmModel& file, const TrainingSet& data,
                          const TrainFlags& flags) {
  if (!flags.classifies()) {
    const double rows = flags.type == LibsvmType::EpsilonSvr ? double(data.y.size()) : 0;
    print_machine(file.model.machine(), flags.type, 1, flags.c * rows);
    if (file.error_scale) print_error_scale(*file.error_scale, " ");
    return;
  }
  std::vector<double> sizes;
  std::vector<double> weights;
  for (const int label : data.labels) {
    sizes.push_back(static_cast<double>((data.y.array() == label).count()));
    weights.push_back(flags.weights.contains(label) ? flags.weights.at(label) : 1);
  }
  for (const auto& [first, second, machine, sign] : hinge::libsvm_pairs(file.order)) {
    const bool has_nu = flags.type == LibsvmType::CSvc && weights[first] == weights[second];
    print_machine(file.model.machine(machine), flags.type, sign,
                  has_nu ? flags.c * weights[first] * (sizes[first] + sizes[second]) : 0);
  }
  std::printf("Total nSV = %zu\n", file.model.support_rows().size());
}

/// Prints the lines of -v: the accuracy, or for regression the other two.
inline void print_validation(const TrainFlags& flags, double percent_correct,
                             double mean_squared_error, double squared_correlation) {
  if (flags.regresses()) {
    std::printf("Cross Validation Mean squared error = %g\n", mean_squared_error);
    std::printf("Cross Validation Squared correlation coefficient = %g\n", squared_correlation);
  } else {
    std::printf("Cross Validation Accuracy = %g%%\n", percent_correct);
  }
}

}  // namespace svm
