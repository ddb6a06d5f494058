#include <algorithm>
#include <limits>

#include "fit.hpp"
#include "hinge/io/libsvm_model_writer.hpp"
#include "programs.hpp"
#include "score.hpp"
#include "summary.hpp"

namespace svm {
namespace {

/// Completes the flags whose meaning depends on the data.
void settle(TrainFlags& flags, const TrainingSet& data, const Arguments& arguments) {
  if (flags.kernel.gamma.value_or(0) == 0) {
    flags.kernel.gamma = 1 / static_cast<double>(std::max<Index>(1, data.x.cols() - 1));
  }
  for (const auto& [label, weight] : flags.weights) {
    if (flags.allows_no_errors()) {
      arguments.warn({"-w", label, " has no effect: a hard margin allows no errors"});
    } else if (std::ranges::contains(data.labels, label)) {
      flags.options.class_weights.given.emplace_back(label, weight);
    } else {
      arguments.warn({"-w", label, " has no effect: ", flags.data_file, " has no such label"});
    }
  }
}

void validate(const TrainingSet& data, const TrainFlags& flags, const Arguments& arguments) try {
  if (flags.folds > data.x.rows()) {
    arguments.warn({"-v ", flags.folds, " becomes leave-one-out, on ", data.x.rows(), " rows"});
  }
  const Eigen::VectorXd predictions = held_out_predictions(data, flags, flags.folds);
  Score score;
  for (Index i = 0; i < predictions.size(); ++i) score.add(data.y[i], predictions[i]);
  print_validation(flags, score.percent_correct(), score.mean_squared_error(),
                   score.squared_correlation());
} catch (const hinge::NoSolution&) {
  // LIBSVM's grid script waits for ever on a point with no score, and cannot start from a NaN or
  // read an infinity. So this one gets the worst finite score, as well as the error.
  print_validation(flags, 0, std::numeric_limits<double>::max(), 0);
  throw;
}

void svm_train(Arguments& arguments) {
  TrainFlags flags(arguments);
  if (flags.folds == 0) check_output(flags.model_file, flags.data_file);
  const TrainingSet data(flags);
  settle(flags, data, arguments);
  if (flags.folds > 0) return validate(data, flags, arguments);
  hinge::LibsvmModel file = fit(data, flags);
  if (flags.probabilities && flags.regresses()) {
    file.error_scale = error_scale(held_out_predictions(data, flags, 5) - data.y);
  } else if (flags.probabilities && !flags.classifies()) {
    file.density_marks = density_marks(file.model.decision_function(data.x));
    if (file.density_marks.empty()) {
      arguments.warn({"the model gets no probabilities: they need five rows on each side"});
    }
  }
  if (!flags.quiet) print_summary(file, data, flags);
  hinge::write_libsvm_model(flags.model_file, file);
}

}  // namespace

const Program train_program{"svm-train", train_usage, svm_train};

}  // namespace svm
