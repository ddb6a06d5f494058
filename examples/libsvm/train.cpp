#include <algorithm>
#include <cstdio>

#include "hinge/hinge.hpp"
#include "hinge/io/libsvm_model_writer.hpp"
#include "programs.hpp"
#include "summary.hpp"

namespace svm {
namespace {

/// Completes the flags whose meaning depends on the data.
void settle(TrainFlags& flags, const TrainingSet& data, const Arguments& arguments) {
  if (flags.kernel.gamma.value_or(0) == 0) {
    flags.kernel.gamma = 1 / static_cast<double>(std::max<Index>(1, data.x.cols() - 1));
  }
  for (const auto& [label, weight] : flags.weights) {
    if (std::count(data.labels.begin(), data.labels.end(), label) > 0) {
      flags.options.class_weights.given.emplace_back(label, weight);
    } else {
      arguments.warn({"-w", label, " has no effect: ", flags.data_file, " has no such label"});
    }
  }
}

template <hinge::Formulation F>
hinge::LibsvmModel fit(const F& formulation, const TrainingSet& data, const TrainFlags& flags) {
  if constexpr (F::goal == hinge::Goal::Novelty) {
    return hinge::to_libsvm(hinge::train(formulation, flags.kernel, data.x, flags.options));
  } else {
    return hinge::to_libsvm(hinge::train(formulation, flags.kernel, data.x, data.y, flags.options));
  }
}

void train_with(const hinge::Formulation auto& formulation, const TrainingSet& data,
                const TrainFlags& flags) {
  hinge::LibsvmModel file = fit(formulation, data, flags);
  file.serials = data.serials;
  for (const int label : data.labels) {
    const auto at = std::lower_bound(file.labels.begin(), file.labels.end(), label);
    file.order.push_back(static_cast<int>(at - file.labels.begin()));
  }
  if (!flags.quiet) print_summary(file, data, flags);
  hinge::write_libsvm_model(flags.model_file, file);
}

void svm_train(Arguments& arguments) {
  TrainFlags flags(arguments);
  require(flags.folds == 0 && !flags.probabilities, {"-v and -b 1 are not supported"});
  if (flags.folds == 0) check_output(flags.model_file, flags.data_file);
  const TrainingSet data(flags);
  settle(flags, data, arguments);
  switch (flags.type) {
    case LibsvmType::CSvc:
      return train_with(hinge::SoftMargin{flags.c}, data, flags);
    case LibsvmType::NuSvc:
      return train_with(hinge::NuSvm{flags.nu}, data, flags);
    case LibsvmType::OneClass:
      return train_with(hinge::OneClass{flags.nu}, data, flags);
    case LibsvmType::EpsilonSvr:
      return train_with(hinge::EpsilonSvr{flags.c, flags.epsilon}, data, flags);
    case LibsvmType::NuSvr:
      return train_with(hinge::NuSvr{flags.c, flags.nu}, data, flags);
  }
}

}  // namespace

const Program train_program{"svm-train", train_usage, svm_train};

}  // namespace svm
